#include <weft/kernels/emit/columns.hpp>

#include <weft/kernels/emit/values.hpp>

#include <fmt/format.h>

namespace weft::kernels {
namespace {

// Sorting n interleaved components takes n (n - 1) shuffles, so longer rows are better transposed lane by lane.
constexpr int max_interleaved = 4;

// Run r fills the lanes from lane[r] up to lane[r + 1], and lane l is in layer[r] + l. Spare lanes repeat the first
// element in runs of their own, so they compute nothing harmful; those come after the `used` ones.
constexpr const char* runs_prelude = R"(#ifndef PARTS
typedef struct { long used, count, column[LANES], layer[LANES], lane[LANES + 1]; } Runs;
INLINE unsigned element_at(unsigned position, const int* firsts, unsigned length) {
  return firsts ? firsts[position / length] + position % length : position;
}
static inline void find_runs(Runs* runs, unsigned first, long count, const int* firsts, unsigned length, unsigned layers) {
  long r = 0;
  for (long l = 0; l < LANES; ++r) {
    const unsigned position = l < count ? first + l : first, element = element_at(position, firsts, length);
    const long end = l + length - position % length;
    runs->column[r] = element / layers;
    runs->layer[r] = element % layers - l;
    runs->lane[r] = l;
    if (l < count) runs->used = r + 1;
    l = l >= count ? l + 1 : end < count ? end : count;
  }
  runs->lane[runs->count = r] = LANES;
}
#define PARTS(type) \
  INLINE v##type load_##type(v##type v, const type* p, unsigned long bits) { \
    for (int l = 0; l < LANES; ++l) if (bits >> l & 1) v[l] = p[l]; \
    return v; \
  } \
  INLINE void store_##type(v##type v, type* p, unsigned long bits) { \
    for (int l = 0; l < LANES; ++l) if (bits >> l & 1) p[l] = v[l]; \
  }
PARTS(float) PARTS(int)
#if defined(__AVX512F__) && LANES == 8
INLINE vdouble load_double(vdouble v, const double* p, unsigned long bits) { return __builtin_ia32_loadupd512_mask(p, v, bits); }
INLINE void store_double(vdouble v, double* p, unsigned long bits) { __builtin_ia32_storeupd512_mask(p, v, bits); }
#elif defined(__AVX2__) && LANES == 4
INLINE vmask mask_of(unsigned long bits) { return ((vmask){1, 2, 4, 8} & (long long)bits) != 0; }
INLINE vdouble load_double(vdouble v, const double* p, unsigned long bits) {
  return vselect(mask_of(bits), __builtin_ia32_maskloadpd256((const vdouble*)p, mask_of(bits)), v);
}
INLINE void store_double(vdouble v, double* p, unsigned long bits) { __builtin_ia32_maskstorepd256((vdouble*)p, mask_of(bits), v); }
#else
PARTS(double)
#endif
#endif
)";

// The rows of one parameter whose values lie side by side up a column.
class ColumnRows {
 public:
  ColumnRows(const Transfers& to, int argument, const DatBinding& dat, const Usage& usage)
      : to_(to), dat_(dat), type_(to.kernel.parameters[argument].type), rest_(usage), taken_(usage.size()) {}

  // Takes the rows that qualify and whose usage passes a test.
  template <class Test>
  bool take(const Test& admits) {
    if (!to_.bindings.layers || dat_.dim > max_interleaved || (dat_.map && !dat_.map->offsets)) return false;
    for (std::size_t k = 0; k < rest_.size() / dat_.dim; ++k) {
      const auto row = std::span(rest_).subspan(k * dat_.dim, dat_.dim);
      if (dat_.map && dat_.map->offsets->values[dat_.map->entry.value_or(k)] != 1) continue;
      if (admits(row)) std::ranges::swap_ranges(row, std::span(taken_).subspan(k * dat_.dim, dat_.dim));
    }
    return used_count(taken_) > 0;
  }
  const Usage& rest() const { return rest_; }

  // Calls `line(j)` for each vector of each row k, with `r` pointing at the values of lane 0.
  template <class Line>
  void for_each_vector(const std::string& column, const std::string& layer, const Line& line) const {
    const std::string bottom =
        dat_.map ? to_.stored_target_of(*dat_.map, column) : fmt::format("{} * {}", column, to_.layer_count());
    for_each_row([&](std::span<const char>) {
      to_.code.line("{}* r = {} + ({} + {}) * {};", c_name(type_), to_.frame.pointer(dat_.pointer, c_name(type_)),
                    bottom, layer, dat_.dim);
      for (int j = 0; j < dat_.dim; ++j) line(j);
    });
  }

  // The same for each run, with `bits` marking its values.
  template <class Line>
  void for_each_part(const char* count, const Line& line) const {
    to_.code.open("for (long s = 0; s < runs.{}; ++s)", count);
    to_.code.line("const unsigned long bits = (1ul << runs.lane[s + 1] * {0}) - (1ul << runs.lane[s] * {0});",
                  dat_.dim);
    for_each_vector("runs.column[s]", "runs.layer[s]", line);
    to_.code.close();
  }

  template <class Body>
  void for_each_row(const Body& body) const {
    for (const Run& run : runs_of(taken_, dat_.dim)) {
      open_loop(to_.code, "k", run);
      body(run.row);
      to_.code.close();
    }
  }

  // Between the order of memory and a vector for each component, in place.
  void rearrange(const std::string& array, bool to_components) const {
    const int dim = dat_.dim, lanes = to_.frame.lanes();
    if (dim == 1) return;
    for_each_row([&](std::span<const char> row) {
      for (int j = 0; j < dim; ++j) to_.code.line("const {} a{} = {};", c_type(type_, true), j, entry(array, j));
      for (int j = 0; j < dim; ++j) {
        if (row[j] == 0 && to_components) continue;
        const auto source = [&](int lane) {
          const int place = j * lanes + lane;
          return to_components ? lane * dim + j : place % dim * lanes + place / dim;
        };
        to_.code.line("{} = {};", entry(array, j), picked(source));
      }
    });
  }

  std::string entry(const std::string& array, int j) const {
    return fmt::format("{}[k * {} + {}]", array, dat_.dim, j);
  }
  std::string whole_vector(int j) const {
    return fmt::format("*({}{}*)(r + {})", c_name(type_), to_.frame.lanes(), j * to_.frame.lanes());
  }
  std::string part(const char* action, const std::string& value, int j) const {
    return fmt::format("{0}_{1}({2}, r + {3}, bits >> {3})", action, c_name(type_), value, j * to_.frame.lanes());
  }
  std::string zero() const { return fmt::format("({}){{0}}", c_type(type_, true)); }

 private:
  // Lane l of the result is lane `source(l)` of the vectors a0, a1, ... laid end to end.
  template <class Source>
  std::string picked(const Source& source) const {
    const int lanes = to_.frame.lanes();
    std::string text = "a0";
    std::vector<int> places(lanes);
    for (int j = 1; j < dat_.dim; ++j) {
      for (int l = 0; l < lanes; ++l)
        places[l] = source(l) / lanes == j ? lanes + source(l) % lanes : j == 1 ? source(l) % lanes : l;
      text = fmt::format("SHUFFLE({}, a{}, {})", text, j, fmt::join(places, ", "));
    }
    return text;
  }

  const Transfers& to_;
  const DatBinding& dat_;
  ScalarType type_;
  Usage rest_, taken_;
};

}  // namespace

std::string column_prelude() { return runs_prelude; }

void emit_runs(const Transfers& to, const std::string& first) {
  if (!to.bindings.layers) return;
  const std::string layers = to.layer_count(), length = to.bindings.subset ? to.run_length() : layers,
                    firsts = to.bindings.subset ? to.frame.pointer(*to.bindings.subset, "const int") : "0";
  to.code.line("const long column = (unsigned)e0 / {0}, layer = (unsigned)e0 % {0};", layers);
  to.code.line("const int is_one_run = count == LANES && (unsigned){0} % {1} + LANES <= {1};", first, length);
  to.code.line("Runs runs;");
  to.code.line("if (!is_one_run) find_runs(&runs, {}, count, {}, {}, {});", first, firsts, length, layers);
}

Usage gather_runs(const Transfers& to, int argument, const DatBinding& dat, const Usage& usage) {
  ColumnRows rows(to, argument, dat, usage);
  if (!rows.take([](std::span<const char>) { return true; })) return usage;
  const std::string in = fmt::format("in{}", argument);
  to.code.open("if (is_one_run)");
  rows.for_each_vector("column", "layer",
                       [&](int j) { to.code.line("{} = {};", rows.entry(in, j), rows.whole_vector(j)); });
  to.code.close();
  to.code.open("else");
  rows.for_each_row([&](std::span<const char>) {
    for (int j = 0; j < dat.dim; ++j) to.code.line("{} = {};", rows.entry(in, j), rows.zero());
  });
  rows.for_each_part(
      "count", [&](int j) { to.code.line("{} = {};", rows.entry(in, j), rows.part("load", rows.entry(in, j), j)); });
  to.code.close();
  rows.rearrange(in, true);
  return rows.rest();
}

Usage scatter_runs(const Transfers& to, int argument, const DatBinding& dat, const Usage& usage) {
  const Access access = to.kernel.parameters[argument].access;
  const auto is_whole = [](std::span<const char> row) { return used_count(row) == std::ssize(row); };
  ColumnRows rows(to, argument, dat, usage);
  if (access == Access::min || access == Access::max || !rows.take(is_whole)) return usage;
  const std::string out = fmt::format("out{}", argument);
  const bool adds = access == Access::inc;
  rows.rearrange(out, false);
  to.code.open("if (is_one_run)");
  rows.for_each_vector("column", "layer", [&](int j) {
    to.code.line("{} {} {};", rows.whole_vector(j), adds ? "+=" : "=", rows.entry(out, j));
  });
  to.code.close();
  to.code.open("else");
  rows.for_each_part("used", [&](int j) {
    const std::string old = adds ? rows.part("load", rows.zero(), j) + " + " : "";
    to.code.line("{};", rows.part("store", old + rows.entry(out, j), j));
  });
  to.code.close();
  return rows.rest();
}

}  // namespace weft::kernels
