#include <weft/kernels/emit/column_lines.hpp>

#include <algorithm>
#include <optional>
#include <tuple>

namespace weft::kernels {
namespace {

// Sorting n interleaved values takes n (n - 1) shuffles, so longer rows are better transposed lane by lane.
constexpr int max_interleaved = 4;

int successor_of(const DatBinding& dat, int entry) {
  return dat.map && !dat.map->entry ? dat.map->offsets->successors[entry] : -1;
}

// A target's own values, or the components of a field in a mixed space, each of which is a target.
std::optional<ColumnLines> line_from(const DatBinding& dat, int k) {
  const int offset = dat.map ? dat.map->offsets->values[dat.map->entry.value_or(k)] : 1;
  if (offset < 1 || (offset > 1 && dat.dim > 1) || offset * std::int64_t{dat.dim} > max_interleaved)
    return std::nullopt;
  if (offset == 1) return ColumnLines{k, k + 1, dat.dim, 1};
  const int step = successor_of(dat, k) - k;
  for (int j = 1; j < offset; ++j) {
    if (step <= 0 || successor_of(dat, k + (j - 1) * step) != k + j * step) return std::nullopt;
  }
  return ColumnLines{k, k + 1, offset, step};
}

// A line comes again where an entry's target follows its last one's.
void pair_repetitions(const DatBinding& dat, std::vector<ColumnLines>& lines) {
  for (ColumnLines& line : lines) {
    const int last = line.begin + (dat.dim > 1 ? 0 : (line.width - 1) * line.step);
    const auto above = std::ranges::find(lines, successor_of(dat, last), &ColumnLines::begin);
    if (line.is_above || above == lines.end() || above->is_above || above->begin <= line.begin ||
        above->step != line.step)
      continue;
    line.above = above->begin - line.begin;
    above->is_above = true;
  }
}

std::vector<ColumnLines> joined_where_alike(const std::vector<ColumnLines>& singles) {
  const auto form = [](const ColumnLines& line) {
    return std::tie(line.width, line.step, line.used, line.above, line.is_above);
  };
  std::vector<ColumnLines> lines;
  for (const ColumnLines& line : singles) {
    if (lines.empty() || lines.back().end != line.begin || form(lines.back()) != form(line)) lines.push_back(line);
    lines.back().end = line.end;
  }
  return lines;
}

}  // namespace

std::vector<ColumnLines> take_column_lines(const DatBinding& dat, Usage& usage, bool must_be_whole) {
  if (dat.map && !dat.map->offsets) return {};
  std::vector<ColumnLines> singles;
  std::vector<char> is_claimed(usage.size());
  for (int k = 0; k < std::ssize(usage) / dat.dim; ++k) {
    std::optional<ColumnLines> line = line_from(dat, k);
    if (!line) continue;
    std::vector<int> places(line->width);
    for (int j = 0; j < line->width; ++j) places[j] = k * dat.dim + j * line->step;
    if (std::ranges::any_of(places, [&](int place) { return is_claimed[place] != 0; })) continue;
    for (const int place : places) {
      is_claimed[place] = 1;
      line->used.push_back(usage[place]);
    }
    if (used_count(line->used) < (must_be_whole ? line->width : 1)) continue;
    for (const int place : places) usage[place] = 0;
    singles.push_back(*line);
  }
  pair_repetitions(dat, singles);
  return joined_where_alike(singles);
}

}  // namespace weft::kernels
