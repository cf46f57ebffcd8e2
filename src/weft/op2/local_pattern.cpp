#include <weft/op2/local_pattern.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/threads.hpp>

#include <algorithm>
#include <array>
#include <cstring>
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

// Sorts distinct numbers. A short list is placed by counting, in vectors, what is smaller than each entry: that has no
// branch to mispredict, and is several times faster than std::sort.
void sort_distinct(std::int32_t* numbers, std::int32_t count) {
  using Lanes = std::int32_t __attribute__((vector_size(16)));
  constexpr int width = 4, most = 96;
  if (count > most) return std::sort(numbers, numbers + count);
  std::array<std::int32_t, most + width> copy;
  std::copy_n(numbers, count, copy.begin());
  std::fill_n(copy.begin() + count, width, 0);
  for (int first = 0; first < count; first += width) {
    Lanes entries, smaller{};
    std::memcpy(&entries, &copy[first], sizeof entries);
    for (int k = 0; k < count; ++k) smaller -= copy[k] < entries;
    for (int lane = 0; lane < std::min(width, count - first); ++lane) numbers[smaller[lane]] = entries[lane];
  }
}

// Finds the columns of some rows and writes their offsets. Rows that are too long for an Offset get wrong ones.
template <class Offset>
Buffer fill_rows(const std::vector<MapPair>& couplings, const std::vector<Incidence>& incidences, std::int32_t begin,
                 std::int32_t end, LocalPattern& pattern) {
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
  // At least 0 while a column is in the current row: first as a mark, and then as its position.
  constexpr std::int32_t absent = -1;
  auto place_in_row = large_vector(couplings[0].columns.to().size_with_ghosts(), absent);
  std::int32_t* const place = place_in_row.data();

  // Room for every visit. Only the pages that distinct columns fill are ever touched.
  std::size_t visits = 1;
  for (std::size_t c = 0; c < couplings.size(); ++c) {
    visits += (incidences[c].offsets[end] - incidences[c].offsets[begin]) * couplings[c].columns.arity();
  }
  Buffer all_columns(visits * sizeof(std::int32_t));
  auto* found = all_columns.data<std::int32_t>();
  for (std::int32_t row = begin; row < end; ++row) {
    std::int32_t length = 0;
    for_each_element(row, [&length, found, place](std::span<const std::int32_t> columns, Offset*) {
      std::ptrdiff_t count = length;
      for (const std::int32_t column : columns) {  // without a branch, which would be mispredicted
        found[count] = column;
        count += place[column] == absent ? 1 : 0;
        place[column] = 0;
      }
      length = static_cast<std::int32_t>(count);
    });
    sort_distinct(found, length);
    for (std::int32_t k = 0; k < length; ++k) place[found[k]] = k;
    for_each_element(row, [place](std::span<const std::int32_t> columns, Offset* offsets) {
      for (const std::int32_t column : columns) *offsets++ = static_cast<Offset>(place[column]);
    });
    for (std::int32_t k = 0; k < length; ++k) place[found[k]] = absent;
    pattern.row_lengths[row] = length;
    found += length;
  }
  return all_columns;
}

template <class Offset>
LocalPattern pattern_with(const std::vector<MapPair>& couplings, const std::vector<Incidence>& incidences) {
  const std::int64_t rows = couplings[0].rows.to().size_with_ghosts();
  LocalPattern pattern{.row_lengths = large_vector<std::int32_t>(rows), .offset_bytes = sizeof(Offset)};
  for (const MapPair& pair : couplings) {
    pattern.offsets.emplace_back(pair.rows.values().size() * pair.columns.arity() * sizeof(Offset));
  }
  const int parts = std::clamp<int>(rows / min_rows_per_thread, 1, threading().threads);
  const auto first_row = [&](int part) { return static_cast<std::int32_t>(rows * part / parts); };
  std::vector<Buffer> columns(parts);
#pragma omp parallel for num_threads(parts)
  for (int part = 0; part < parts; ++part) {
    columns[part] = fill_rows<Offset>(couplings, incidences, first_row(part), first_row(part + 1), pattern);
  }
  auto& [values, starts] = pattern.columns;
  starts = large_vector<std::int64_t>(rows + 1);
  std::inclusive_scan(pattern.row_lengths.begin(), pattern.row_lengths.end(), starts.begin() + 1, std::plus(),
                      std::int64_t{0});
  values = large_vector<std::int32_t>(starts.back());
  for (int part = 0; part < parts; ++part) {
    const std::int64_t start = starts[first_row(part)];
    std::copy_n(columns[part].data<std::int32_t>(), starts[first_row(part + 1)] - start, values.begin() + start);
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
