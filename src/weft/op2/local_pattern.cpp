#include <weft/op2/local_pattern.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/threads.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <optional>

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

// How many columns some rows have at most.
std::size_t visits(const std::vector<MapPair>& couplings, const std::vector<Incidence>& incidences, std::int32_t begin,
                   std::int32_t end) {
  std::size_t count = 0;
  for (std::size_t c = 0; c < couplings.size(); ++c)
    count += (incidences[c].offsets[end] - incidences[c].offsets[begin]) * couplings[c].columns.arity();
  return count;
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

// Finds the columns of a range of rows, and writes their offsets.
template <class Offset>
class RowFiller {
 public:
  RowFiller(const std::vector<MapPair>& couplings, const std::vector<Incidence>& incidences, LocalPattern& pattern)
      : couplings_(couplings),
        incidences_(incidences),
        pattern_(pattern),
        places_(large_vector(couplings[0].columns.to().size_with_ghosts(), absent)) {}

  // Appends the rows' columns, unless a row is too long for an Offset.
  bool fill(std::int32_t begin, std::int32_t end, std::vector<std::int32_t>& all_columns) {
    std::vector<std::int32_t> room;
    std::span<const std::int32_t> columns;
    for (std::int32_t row = begin; row < end; ++row) {
      if (row == begin || !repeats_previous(row)) {
        for (const std::int32_t column : columns) places_[column] = absent;
        room.resize(std::max(room.size(), visits(couplings_, incidences_, row, row + 1) + 1));
        columns = {room.data(), find_columns(row, room.data())};
        if (std::ssize(columns) - 1 > std::numeric_limits<Offset>::max()) return false;
      }
      all_columns.insert(all_columns.end(), columns.begin(), columns.end());
      for_each_element(row, [places = places_.data()](std::span<const std::int32_t> reached, Offset* offsets) {
        for (const std::int32_t column : reached) *offsets++ = static_cast<Offset>(places[column]);
      });
      pattern_.row_lengths[row] = static_cast<std::int32_t>(columns.size());
    }
    return true;
  }

 private:
  static constexpr std::int32_t absent = -1;

  template <class Visit>
  void for_each_element(std::int32_t row, const Visit& visit) const {
    for (std::size_t c = 0; c < couplings_.size(); ++c) {
      const std::uint32_t row_arity = couplings_[c].rows.arity();
      const std::size_t arity = couplings_[c].columns.arity();
      const std::int32_t* columns = couplings_[c].columns.values().data();
      Offset* offsets = pattern_.offsets[c].template data<Offset>();
      for (const std::uint32_t position : incidences_[c][row]) {
        visit(std::span(columns + position / row_arity * arity, arity), offsets + position * arity);
      }
    }
  }

  // As the unknowns of one mesh entity do, in mixed spaces and at high degree.
  bool repeats_previous(std::int32_t row) const {
    for (std::size_t c = 0; c < couplings_.size(); ++c) {
      const auto element = [arity = couplings_[c].rows.arity()](std::uint32_t position) { return position / arity; };
      if (!std::ranges::equal(incidences_[c][row], incidences_[c][row - 1], {}, element, element)) return false;
    }
    return true;
  }

  // Writes a row's columns in order, notes their places, and returns how many there are.
  std::size_t find_columns(std::int32_t row, std::int32_t* found) {
    std::size_t count = 0;
    std::int32_t* const places = places_.data();
    for_each_element(row, [&count, found, places](std::span<const std::int32_t> reached, Offset*) {
      for (const std::int32_t column : reached) {  // without a branch, which would be mispredicted
        found[count] = column;
        count += places[column] == absent ? 1 : 0;
        places[column] = 0;
      }
    });
    sort_distinct(found, static_cast<std::int32_t>(count));
    for (std::size_t k = 0; k < count; ++k) places[found[k]] = static_cast<std::int32_t>(k);
    return count;
  }

  const std::vector<MapPair>& couplings_;
  const std::vector<Incidence>& incidences_;
  LocalPattern& pattern_;
  std::vector<std::int32_t> places_;  // of each column in the current row
};

template <class Offset>
std::optional<LocalPattern> pattern_with(const std::vector<MapPair>& couplings,
                                         const std::vector<Incidence>& incidences) {
  const std::int64_t rows = couplings[0].rows.to().size_with_ghosts();
  LocalPattern pattern{.row_lengths = large_vector<std::int32_t>(rows), .offset_bytes = sizeof(Offset)};
  for (const MapPair& pair : couplings) {
    pattern.offsets.emplace_back(pair.rows.values().size() * pair.columns.arity() * sizeof(Offset));
  }
  const int parts = std::clamp<int>(rows / min_rows_per_thread, 1, threading().threads);
  const auto first_row = [&](int part) { return static_cast<std::int32_t>(rows * part / parts); };
  // Only the pages that distinct columns fill are ever touched. The first part has room for the others too.
  std::vector<std::vector<std::int32_t>> columns(parts);
  std::vector<char> fits(parts);
  on_threads(parts, [&](int part) {
    columns[part].reserve(visits(couplings, incidences, first_row(part), first_row(part == 0 ? parts : part + 1)));
    prefer_huge_pages(columns[part].data(), columns[part].capacity() * sizeof(std::int32_t));
    fits[part] =
        RowFiller<Offset>(couplings, incidences, pattern).fill(first_row(part), first_row(part + 1), columns[part]);
  });
  if (std::ranges::count(fits, 0) > 0) return std::nullopt;

  auto& [values, starts] = pattern.columns;
  starts = large_vector<std::int64_t>(rows + 1);
  std::inclusive_scan(pattern.row_lengths.begin(), pattern.row_lengths.end(), starts.begin() + 1, std::plus(),
                      std::int64_t{0});
  values = std::move(columns[0]);
  for (int part = 1; part < parts; ++part) values.insert(values.end(), columns[part].begin(), columns[part].end());
  return pattern;
}

}  // namespace

LocalPattern make_local_pattern(const std::vector<MapPair>& couplings) {
  std::vector<Incidence> incidences;
  incidences.reserve(couplings.size());
  for (const MapPair& pair : couplings) incidences.push_back(incidence_of(pair.rows));

  // The longest row is not known beforehand, but one that is too long nearly always comes early.
  std::optional<LocalPattern> pattern = pattern_with<std::uint8_t>(couplings, incidences);
  if (!pattern) pattern = pattern_with<std::uint16_t>(couplings, incidences);
  if (!pattern) pattern = pattern_with<std::int32_t>(couplings, incidences);
  return std::move(*pattern);
}

}  // namespace weft::op2
