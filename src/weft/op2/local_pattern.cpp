#include <weft/op2/local_pattern.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/threads.hpp>

#include <algorithm>
#include <limits>

namespace weft::op2 {
namespace {

constexpr std::int32_t min_rows_per_thread = 20'000;

// For each row, the positions in the row map's values that refer to it.
using Incidence = AdjacencyList<std::uint32_t>;

Incidence incidence_of(const Map& rows) {
  const auto values = rows.values();
  if (values.size() > std::numeric_limits<std::uint32_t>::max()) {
    fail("map '{}' has {} entries on one rank, too many for a matrix; use more ranks", rows.name(), values.size());
  }
  return bucket<std::uint32_t>(rows.to().size_with_ghosts(), [&](auto add) {
    for (std::size_t position = 0; position < values.size(); ++position) add(values[position], position);
  });
}

// Finds the columns of some rows and writes their offsets. Rows that are too long for an Offset get wrong ones.
template <class Offset>
std::vector<std::int32_t> fill_rows(const std::vector<MapPair>& couplings, const std::vector<Incidence>& incidences,
                                    std::int32_t begin, std::int32_t end, LocalPattern& pattern) {
  const auto for_each_element = [&](std::int32_t row, const auto& visit) {
    for (std::size_t c = 0; c < couplings.size(); ++c) {
      const std::uint32_t row_arity = couplings[c].rows.arity();
      const std::size_t arity = couplings[c].columns.arity();
      const std::int32_t* columns = couplings[c].columns.values().data();
      Offset* offsets = pattern.offsets[c].data<Offset>();
      for (const std::uint32_t position : incidences[c][row]) {
        visit(std::span(columns + position / row_arity * arity, arity), offsets + position * arity);
      }
    }
  };
  constexpr std::int32_t absent = -1;
  std::vector<std::int32_t> place_in_row(couplings[0].columns.to().size_with_ghosts(), absent);
  std::vector<std::int32_t> all_columns, found(place_in_row.size() + 1);
  std::int32_t* const place = place_in_row.data();
  for (std::int32_t row = begin; row < end; ++row) {
    std::int32_t length = 0;
    for_each_element(row, [&, found = found.data()](std::span<const std::int32_t> columns, Offset*) {
      for (const std::int32_t column : columns) {  // without a branch, which would be mispredicted
        found[length] = column;
        length += place[column] == absent ? 1 : 0;
        place[column] = 0;
      }
    });
    std::sort(found.begin(), found.begin() + length);
    for (std::int32_t k = 0; k < length; ++k) place[found[k]] = k;
    for_each_element(row, [place](std::span<const std::int32_t> columns, Offset* offsets) {
      for (const std::int32_t column : columns) *offsets++ = static_cast<Offset>(place[column]);
    });
    for (std::int32_t k = 0; k < length; ++k) place[found[k]] = absent;
    all_columns.insert(all_columns.end(), found.begin(), found.begin() + length);
    pattern.row_lengths[row] = length;
  }
  return all_columns;
}

template <class Offset>
LocalPattern pattern_with(const std::vector<MapPair>& couplings, const std::vector<Incidence>& incidences) {
  const std::int64_t rows = couplings[0].rows.to().size_with_ghosts();
  LocalPattern pattern{.row_lengths = std::vector<std::int32_t>(rows), .offset_bytes = sizeof(Offset)};
  for (const MapPair& pair : couplings) {
    pattern.offsets.emplace_back(pair.rows.values().size() * pair.columns.arity() * sizeof(Offset));
  }
  const int parts = std::clamp<int>(rows / min_rows_per_thread, 1, threading().threads);
  std::vector<std::vector<std::int32_t>> columns(parts);
#pragma omp parallel for num_threads(parts)
  for (int part = 0; part < parts; ++part) {
    columns[part] = fill_rows<Offset>(couplings, incidences, rows * part / parts, rows * (part + 1) / parts, pattern);
  }
  std::vector<std::int32_t>& values = pattern.columns.values = std::move(columns[0]);
  for (int part = 1; part < parts; ++part) values.insert(values.end(), columns[part].begin(), columns[part].end());
  pattern.columns.offsets.reserve(rows + 1);
  for (const std::int32_t length : pattern.row_lengths) {
    pattern.columns.offsets.push_back(pattern.columns.offsets.back() + length);
  }
  return pattern;
}

}  // namespace

LocalPattern make_local_pattern(const std::vector<MapPair>& couplings) {
  std::vector<Incidence> incidences;
  incidences.reserve(couplings.size());
  for (const MapPair& pair : couplings) incidences.push_back(incidence_of(pair.rows));

  // The longest row is known only afterwards, and a byte is nearly always enough.
  LocalPattern pattern = pattern_with<std::uint8_t>(couplings, incidences);
  const std::int32_t longest = pattern.row_lengths.empty() ? 0 : std::ranges::max(pattern.row_lengths);
  if (longest <= 1 << 8) return pattern;
  pattern = {};
  return longest <= 1 << 16 ? pattern_with<std::uint16_t>(couplings, incidences)
                            : pattern_with<std::int32_t>(couplings, incidences);
}

}  // namespace weft::op2
