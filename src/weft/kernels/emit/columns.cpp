#include <weft/kernels/emit/columns.hpp>

#include <weft/kernels/emit/column_lines.hpp>
#include <weft/kernels/emit/prelude.hpp>
#include <weft/kernels/emit/values.hpp>

#include <fmt/ranges.h>

#include <numeric>

namespace weft::kernels {
namespace {

constexpr int vectors_ahead = 4;  // of prefetches

// Run r fills the lanes from lane[r] up to lane[r + 1], and lane l is in layer[r] + l. Spare lanes repeat the first
// element in runs of their own, so they compute nothing harmful; those come after the `used` ones. `goes_on` marks the
// lanes that are not the first of a run.
constexpr const char* runs_prelude =
    R"(typedef struct { long used, count, column[LANES], layer[LANES], lane[LANES + 1]; vmask goes_on; } Runs;
INLINE unsigned element_at(unsigned position, const int* firsts, unsigned length) {
  return firsts ? firsts[position / length] + position % length : position;
}
static inline void find_runs(Runs* runs, unsigned first, long count, const int* firsts, unsigned length, unsigned layers) {
  long r = 0, firsts_of_runs = 0;
  for (long l = 0; l < LANES; ++r) {
    const unsigned position = l < count ? first + l : first, element = element_at(position, firsts, length);
    const long end = l + length - position % length;
    runs->column[r] = element / layers;
    runs->layer[r] = element % layers - l;
    runs->lane[r] = l;
    firsts_of_runs |= 1l << l;
    if (l < count) runs->used = r + 1;
    l = l >= count ? l + 1 : end < count ? end : count;
  }
  runs->lane[runs->count = r] = LANES;
  runs->goes_on = ~mask_of(firsts_of_runs);
}
PARTS(float) PARTS(int)
)";

// Writes the code for the lines of one parameter.
class LineWriter {
 public:
  LineWriter(const Transfers& to, int argument, const DatBinding& dat, const char* array)
      : to_(to),
        code_(to.code),
        dat_(dat),
        type_(to.kernel.parameters[argument].type),
        array_(fmt::format("{}{}", array, argument)) {}

  void gather(const std::vector<ColumnLines>& lines) const {
    code_.open("if (is_one_run)");
    for_each_vector(lines, "column", "layer",
                    [&](const std::string& value, int first) { code_.line("{} = {};", value, whole_vector(first)); });
    code_.close();
    code_.open("else");
    for_each(lines, [&](const ColumnLines& line) {
      for (int j = 0; j < line.width; ++j) code_.line("{} = {};", entry(line, j), zero());
    });
    code_.open("for (long s = 0; s < runs.count; ++s)");
    for_each_part(
        lines, [&](const std::string& value, int first) { code_.line("{} = {};", value, part("load", value, first)); });
    code_.close();
    code_.close();
    rearrange(lines, true);
  }

  void scatter(std::vector<ColumnLines> lines, bool adds) const {
    // A node between two layers gets both their shares at once. Added in turn, the second would wait for the first.
    std::vector<ColumnLines> joined;
    if (adds && type_ == ScalarType::float64) {
      std::erase_if(lines, [](const ColumnLines& line) { return line.is_above; });
      std::ranges::copy_if(lines, std::back_inserter(joined), [](const ColumnLines& line) { return line.above > 0; });
    }
    add_layer_below(joined);
    rearrange(lines, false);
    code_.open("if (is_one_run)");
    for_each_vector(lines, "column", "layer", [&](const std::string& value, int first) {
      code_.line("{} {} {};", whole_vector(first), adds ? "+=" : "=", value);
    });
    add_tops(joined, "column", "layer", "LANES");
    code_.close();
    code_.open("else for (long s = 0; s < runs.used; ++s)");
    for_each_part(lines, [&](const std::string& value, int first) {
      code_.line("{};", part("store", adds ? part("load", zero(), first) + " + " + value : value, first));
    });
    add_tops(joined, "runs.column[s]", "runs.layer[s]", "runs.lane[s + 1]");
    code_.close();
  }

  void prefetch(std::vector<ColumnLines> lines, const std::string& column, const std::string& layer) const {
    std::erase_if(lines, [](const ColumnLines& line) { return line.is_above; });
    for_each_vector(lines, column, layer,
                    [&](const std::string&, int first) { code_.line("__builtin_prefetch(r + {});", first); });
  }

 private:
  template <class Body>
  void for_each(const std::vector<ColumnLines>& lines, const Body& body) const {
    for (const ColumnLines& line : lines) {
      open_loop(code_, "k", {line.begin, line.end, line.used});
      body(line);
      code_.close();
    }
  }

  // Makes `r` point at the values of a layer.
  void point_at(const ColumnLines& line, const std::string& column, const std::string& layer) const {
    const std::string bottom =
        dat_.map ? to_.stored_target_of(*dat_.map, column) : fmt::format("{} * {}", column, to_.layer_count());
    code_.line("{}* r = {} + {} * {} + {} * {};", c_name(type_), to_.frame.pointer(dat_.pointer, c_name(type_)), bottom,
               dat_.dim, layer, line.width);
  }

  // Calls `move(value, first)` for the vector of each line that belongs at `r + first`.
  template <class Move>
  void for_each_vector(const std::vector<ColumnLines>& lines, const std::string& column, const std::string& layer,
                       const Move& move) const {
    for_each(lines, [&](const ColumnLines& line) {
      point_at(line, column, layer);
      for (int j = 0; j < line.width; ++j) move(entry(line, j), j * to_.frame.lanes());
    });
  }

  // The same for run s, with `bits` marking its values.
  template <class Move>
  void for_each_part(const std::vector<ColumnLines>& lines, const Move& move) const {
    for (const ColumnLines& line : lines) {
      code_.open("");
      code_.line("const unsigned long bits = (1ul << runs.lane[s + 1] * {0}) - (1ul << runs.lane[s] * {0});",
                 line.width);
      for_each_vector({line}, "runs.column[s]", "runs.layer[s]", move);
      code_.close();
    }
  }

  // Each lane takes the share that the one before it has for its top. That leaves the top of each run.
  void add_layer_below(const std::vector<ColumnLines>& lines) const {
    std::vector<int> before(to_.frame.lanes());
    std::iota(before.begin() + 1, before.end(), 0);
    for_each(lines, [&](const ColumnLines& line) {
      for (int j = 0; j < line.width; ++j) {
        code_.line("{0} += (vdouble)((vmask)SHUFFLE({1}, {1}, {2}) & goes_on);", entry(line, j),
                   entry(line, j, line.above), fmt::join(before, ", "));
      }
    });
  }

  void add_tops(const std::vector<ColumnLines>& lines, const std::string& column, const std::string& layer,
                const std::string& end) const {
    for_each(lines, [&](const ColumnLines& line) {
      point_at(line, column, fmt::format("({} + {})", layer, end));
      for (int j = 0; j < line.width; ++j) code_.line("r[{}] += {}[{} - 1];", j, entry(line, j, line.above), end);
    });
  }

  // Between the order of memory and a vector for each value of a layer, in place.
  void rearrange(std::vector<ColumnLines> lines, bool from_memory) const {
    std::erase_if(lines, [](const ColumnLines& line) { return line.width == 1; });
    for_each(lines, [&, lanes = to_.frame.lanes()](const ColumnLines& line) {
      for (int j = 0; j < line.width; ++j) code_.line("const {} a{} = {};", c_type(type_, true), j, entry(line, j));
      for (int j = 0; j < line.width; ++j) {
        const auto source = [&](int lane) {
          const int place = j * lanes + lane;
          return from_memory ? lane * line.width + j : place % line.width * lanes + place / line.width;
        };
        if (line.used[j] != 0) code_.line("{} = {};", entry(line, j), picked(line.width, source));
      }
    });
  }

  // Lane l of the result is lane `source(l)` of the vectors a0, a1, ... laid end to end.
  template <class Source>
  std::string picked(int vectors, const Source& source) const {
    const int lanes = to_.frame.lanes();
    std::string text = "a0";
    std::vector<int> places(lanes);
    for (int j = 1; j < vectors; ++j) {
      for (int l = 0; l < lanes; ++l)
        places[l] = source(l) / lanes == j ? lanes + source(l) % lanes : j == 1 ? source(l) % lanes : l;
      text = fmt::format("SHUFFLE({}, a{}, {})", text, j, fmt::join(places, ", "));
    }
    return text;
  }

  std::string entry(const ColumnLines& line, int j, int later = 0) const {
    return fmt::format("{}[k * {} + {}]", array_, dat_.dim, later * dat_.dim + j * line.step);
  }
  std::string whole_vector(int first) const {
    return fmt::format("*({}{}*)(r + {})", c_name(type_), to_.frame.lanes(), first);
  }
  std::string part(const char* action, const std::string& value, int first) const {
    return fmt::format("{0}_{1}({2}, r + {3}, bits >> {3})", action, c_name(type_), value, first);
  }
  std::string zero() const { return fmt::format("({}){{0}}", c_type(type_, true)); }

  const Transfers& to_;
  Code& code_;
  const DatBinding& dat_;
  ScalarType type_;
  std::string array_;
};

}  // namespace

std::string column_prelude() {
  return "#ifndef PARTS\n" + emit_mask_prelude(ScalarType::float64) + runs_prelude + "#endif\n";
}

void emit_runs(const Transfers& to, const std::string& first) {
  if (!to.bindings.layers) return;
  const std::string layers = to.layer_count(), length = to.bindings.subset ? to.run_length() : layers,
                    firsts = to.bindings.subset ? to.frame.pointer(*to.bindings.subset, "const int") : "0";
  to.code.line("const long column = (unsigned)e0 / {0}, layer = (unsigned)e0 % {0};", layers);
  to.code.line("const int is_one_run = count == LANES && (unsigned){0} % {1} + LANES <= {1};", first, length);
  to.code.line("Runs runs;");
  to.code.line("if (!is_one_run) find_runs(&runs, {}, count, {}, {}, {});", first, firsts, length, layers);
  to.code.line("const vmask goes_on = is_one_run ? ~mask_of(1) : runs.goes_on;");
}

void emit_run_prefetches(const Transfers& to) {
  if (!to.bindings.layers) return;
  to.code.open("if (end - first > {} * LANES)", vectors_ahead);
  to.code.line("const unsigned next = {};", to.element_at(fmt::format("first + {} * LANES", vectors_ahead)));
  to.code.line("const long next_column = next / {0}, next_layer = next % {0};", to.layer_count());
  const std::vector<Usage> loaded = loaded_entries(to.kernel), stored = stored_entries(to.kernel);
  for (int argument = 0; argument < std::ssize(loaded); ++argument) {
    const auto* dat = std::get_if<DatBinding>(&to.bindings.parameters[argument]);
    if (dat == nullptr || !dat->map) continue;
    Usage usage = used_count(loaded[argument]) > 0 ? loaded[argument] : stored[argument];
    LineWriter(to, argument, *dat, "").prefetch(take_column_lines(*dat, usage, false), "next_column", "next_layer");
  }
  to.code.close();
}

Usage gather_runs(const Transfers& to, int argument, const DatBinding& dat, Usage usage) {
  if (!to.bindings.layers) return usage;
  if (const auto lines = take_column_lines(dat, usage, false); !lines.empty())
    LineWriter(to, argument, dat, "in").gather(lines);
  return usage;
}

Usage scatter_runs(const Transfers& to, int argument, const DatBinding& dat, Usage usage) {
  const Access access = to.kernel.parameters[argument].access;
  if (!to.bindings.layers || access == Access::min || access == Access::max) return usage;
  if (const auto lines = take_column_lines(dat, usage, true); !lines.empty())
    LineWriter(to, argument, dat, "out").scatter(lines, access == Access::inc);
  return usage;
}

}  // namespace weft::kernels
