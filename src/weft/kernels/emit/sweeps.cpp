#include <weft/kernels/emit/sweeps.hpp>

#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/emit/prelude.hpp>
#include <weft/kernels/emit/values.hpp>
#include <weft/kernels/passes/stencil_passes.hpp>

#include <tuple>

namespace weft::kernels {
namespace {

constexpr const char* sweep_types = R"(typedef REAL vloose __attribute__((vector_size(sizeof(vreal)), aligned(4)));
typedef unsigned char vpacked8 __attribute__((vector_size(LANES), aligned(1)));
typedef unsigned short vpacked16 __attribute__((vector_size(2 * LANES), aligned(2)));
#define CONVERT __builtin_convertvector
typedef struct { int row, column, point; double weight; } corner;
INLINE vmask lanes_between(int lo, int hi) {
  vmask lane;
  _Pragma("GCC unroll 16") for (int l = 0; l < LANES; ++l) lane[l] = l;
  return (lane >= lo) & (lane < hi);
})";

// Other threads may be writing the lanes outside [lo, hi), so those must not even be stored unchanged.
void define_partial_store(Code& code, const Target& target, char precision) {
  code.open("INLINE void store_part(REAL* to, vreal value, int lo, int hi)");
  if (target.name == "avx512") {
    code.line(
        "const unsigned short lanes = (hi >= LANES ? ~0u : hi > 0 ? ~(~0u << hi) : 0) & (lo > 0 ? ~0u << lo : ~0u);");
    code.line(R"(__asm__("vmovup{} %1, %0%{{%2%}}" : "+m"(*(vreal*)to) : "v"(value), "Yk"(lanes));)", precision);
  } else if (target.name == "avx2") {
    code.line(R"(__asm__("vmaskmovp{} %1, %2, %0" : "+m"(*(vreal*)to) : "x"(value), "x"(lanes_between(lo, hi)));)",
              precision);
  } else {
    code.line("for (int l = lo > 0 ? lo : 0; l < hi && l < LANES; ++l) to[l] = value[l];");
  }
  code.close();
}

/// Writes the values of nodes at the point (x, y, z): as vectors along z, or as scalars if there is one lane.
class PointWriter {
 public:
  PointWriter(Frame& frame, const SweepArrays& arrays, bool shuffles = false)
      : frame_(frame), arrays_(arrays), shuffles_(shuffles) {}

  void define(const Node& node, Value value) { values_.emplace(node, std::move(value)); }

  /// Leaves are written when they are first used, which keeps them in registers no longer than need be.
  const Value& write(Code& code, const Node& node) {
    if (const auto known = values_.find(node); known != values_.end()) return known->second;
    const auto entry = table_.find(node);
    const bool is_literal = node->op == Op::literal && entry == table_.end();
    Value value = is_literal ? Value{c_literal(node->value, node->type), node->type, false}
                  : entry != table_.end()
                      ? Value{fmt::format("w[{}] - (vreal){{0}}", entry->second), arrays_.real, true}
                  : node->op == Op::load ? loaded(code, node)
                                         : computed(code, node);
    if (!is_literal) {
      const std::string name = frame_.new_name();
      code.line("const {} {} = {};", c_type(value.type, value.varies), name, value.text);
      value.text = name;
    }
    return values_.emplace(node, std::move(value)).first->second;
  }

  /// Makes weights come from the table `w` when they are needed. The compiler would load them all before the loop, and
  /// then, for want of registers, again from the stack for every single product.
  void tabulate(Code& code, const std::vector<Node>& weights) {
    std::string numbers;
    for (const Node& weight : weights) {
      values_.erase(weight);
      table_.emplace(weight, table_.size());
      numbers += c_literal(weight->value, weight->type) + ", ";
    }
    code.line("static const REAL weights[] = {{{}}};", numbers);
  }

  void open_table(Code& code) const {
    if (!table_.empty()) code.line(R"(const REAL* w = weights; __asm__ volatile("" : "+r"(w));)");
  }

  std::string address(int array, const Shift& shift) {
    const ArrayLayout& layout = arrays_.layouts[array];
    const int plane = layout.planes != 0 ? shift[0] : 0;
    const std::string& row = rows_.emplace(std::pair(array, plane), fmt::format("r{}", rows_.size())).first->second;
    return fmt::format("{} + {}{}", row, layout.strides[2] != 0 ? "z + " : "",
                       layout.offset({shift[0] - plane, shift[1], shift[2]}));
  }

  /// The starts of the rows that address() has used.
  void declare_rows(Code& code) {
    for (const auto& [key, name] : rows_) {
      const auto [array, plane] = key;
      const ArrayLayout& layout = arrays_.layouts[array];
      const std::string x =
          layout.planes == 0
              ? "x"
              : fmt::format("(unsigned)(x + {}) % {}", plane + layout.planes * 2 * max_stencil_reach, layout.planes);
      code.line("{}* const {} = {} + {} * {}L + y * {}L;", element_type(array), name, pointer(array), x,
                layout.strides[0], layout.strides[1]);
    }
  }

  std::string pointer(int array) { return frame_.pointer(sweep_pointer::first_array + array, element_type(array)); }

  std::string fault(int array) {
    return fmt::format("{}[{}] = 1;", frame_.pointer(sweep_pointer::faults, "int"), array);
  }

 private:
  const char* element_type(int array) const {
    const GridArray& kind = arrays_.arrays[array];
    if (kind.packed_bits != 0) return kind.packed_bits == 8 ? "unsigned char" : "unsigned short";
    return kind.axes == 0 ? "double" : c_name(arrays_.real);
  }

  Value loaded(Code& code, const Node& node) {
    const auto array = static_cast<int>(node->number);
    const GridArray& kind = arrays_.arrays[array];
    const Shift shift = shift_of(node);
    const int lanes = frame_.lanes(), beyond = (shift[2] % lanes + lanes) % lanes;
    if (kind.axes == 0) return {"*" + pointer(array), ScalarType::float64, false};
    if (lanes == 1 || !has_axis(kind.axes, 2))
      return {fmt::format("*({})", address(array, shift)), arrays_.real, false};
    if (kind.packed_bits != 0) {
      return {fmt::format("CONVERT(CONVERT(CONVERT(*(vpacked{}*)({}), vpacked16), vint), vreal)", kind.packed_bits,
                          address(array, shift)),
              arrays_.real, true};
    }
    if (beyond == 0 || !shuffles_) {
      return {fmt::format("*({}*)({})", beyond == 0 ? "vreal" : "vloose", address(array, shift)), arrays_.real, true};
    }
    const auto aligned = [&](int move) { return write(code, neighbour(array, plus(shift, {0, 0, move}))).text; };
    const std::string low = aligned(-beyond), high = aligned(lanes - beyond);
    return {fmt::format("ALIGN({}, {}, {})", low, high, beyond), arrays_.real, true};
  }

  // What is the same in all lanes is computed in double precision.
  Value computed(Code& code, const Node& node) {
    std::vector<Value> operands;
    operands.reserve(node->operands.size());
    for (const Node& operand : node->operands) operands.push_back(write(code, operand));
    const bool varies = std::ranges::any_of(operands, &Value::varies);
    const ScalarType type = yields_boolean(node->op) ? ScalarType::boolean
                            : varies                 ? arrays_.real
                                                     : ScalarType::float64;
    return {applied(node->op, operands, type, arrays_.real), type, varies};
  }

  Frame& frame_;
  const SweepArrays& arrays_;
  bool shuffles_;
  NodeMap<Value> values_;
  NodeMap<std::size_t> table_;
  std::map<std::pair<int, int>, std::string> rows_;
};

/// Writes the loop along some rows.
class RowWriter {
 public:
  RowWriter(PointWriter points, const Sweep& sweep, const SweepArrays& arrays, const Shift& copies, int lanes)
      : points_(std::move(points)), sweep_(sweep), arrays_(arrays), lanes_(lanes), width_(copies[2] * lanes) {
    for (int i = 0; i < copies[0]; ++i) {
      for (int j = 0; j < copies[1]; ++j) {
        for (int k = 0; k < copies[2]; ++k) copies_.push_back({i, j, k * lanes});
      }
    }
  }

  void write(Code& code, int depth, bool prefetch) {
    Code body(depth + 1);
    points_.open_table(body);
    if (prefetch) write_prefetches(body);
    write_values(body);
    body.open("if (__builtin_expect(z >= z0 && z + {} <= z1, 1))", width_);
    write_stores(body, false);
    body.close();
    body.open("else");
    write_stores(body, true);
    body.close();
    points_.declare_rows(code);
    code.open("for (long z = z0 & -LANES; z < z1; z += {})", width_);
    code.append(body);
    code.close();
  }

 private:
  // Gathering takes each operation through all copies, and scattering each input.
  void write_values(Code& code) {
    const std::vector<Node> roots = values_of(sweep_.stores), order = post_order(roots);
    const NodeMap<Shift> ranks = scatter_ranks(roots, arrays_.arrays);
    std::vector<std::vector<Node>> nodes;
    std::vector<std::tuple<Shift, std::size_t, std::size_t>> steps;
    nodes.reserve(copies_.size());
    for (const Shift& copy : copies_) {
      nodes.push_back(shifted(order, copy, arrays_.arrays));
      for (std::size_t k = 0; k < order.size(); ++k) {
        const Shift rank = sweep_.scatters ? plus(ranks.at(order[k]), scatter_rank({copy[0], copy[1], 0})) : Shift{};
        if (!is_leaf(order[k])) steps.emplace_back(rank, k, nodes.size() - 1);
      }
    }
    std::ranges::sort(steps);
    // A product waits for the addition that uses it, with which it becomes one instruction.
    for (const auto& [rank, k, copy] : steps) {
      if (order[k]->op != Op::multiply || order[k].operand(0)->op == Op::multiply) points_.write(code, nodes[copy][k]);
    }
    for (const Shift& copy : copies_) {
      for (const Node& root : shifted(roots, copy, arrays_.arrays)) {
        results_.push_back(converted(points_.write(code, root), arrays_.real, true));
      }
    }
  }

  void write_stores(Code& code, bool is_partial) {
    auto result = results_.begin();
    for (const Shift& copy : copies_) {
      for (const Assignment& store : sweep_.stores) {
        const std::string to = points_.address(store.array, copy), &value = *result++;
        const std::string range = fmt::format("z0 - z - {0}, z1 - z - {0}", copy[2]);
        if (const int bits = arrays_.arrays[store.array].packed_bits; bits != 0) {
          write_packed_store(code, store.array, bits, to, value, is_partial ? range : "");
        } else if (is_partial) {
          code.line("store_part({}, {}, {});", to, value, range);
        } else {
          code.line("*(vreal*)({}) = {};", to, value);
        }
      }
    }
  }

  void write_packed_store(Code& code, int array, int bits, const std::string& to, const std::string& value,
                          const std::string& range) {
    code.open("");
    code.line("const vint codes = CONVERT({}, vint);", value);
    if (range.empty()) {
      code.line("signs{} |= codes;", array);
      code.line("*(vpacked{0}*)({1}) = CONVERT(CONVERT(codes, vpacked16), vpacked{0});", bits, to);
    } else {
      code.line("const vmask wanted = lanes_between({});", range);
      code.line("signs{} |= codes & CONVERT(wanted, vint);", array);
      code.line("for (int l = 0; l < LANES; ++l) if (wanted[l]) ({})[l] = codes[l];", to);
    }
    code.close();
  }

  // The rows that the next pass of this loop will need, and this one does not.
  void write_prefetches(Code& code) {
    Footprints used = footprints(values_of(sweep_.stores));
    for (const Assignment& store : sweep_.stores) used[store.array].insert(Shift{});
    const Shift onwards{0, copies_.back()[1] + 1, 0};
    for (const auto& [array, shifts] : used) {
      if (arrays_.arrays[array].axes != all_axes || arrays_.layouts[array].planes != 0) continue;
      std::set<Shift> rows;
      for (const Shift& copy : copies_) {
        if (copy[2] * byte_size(arrays_.real) % 64 != 0) continue;
        for (const Shift& shift : shifts) rows.insert(plus(copy, {shift[0], shift[1], 0}));
      }
      for (const Shift& row : rows) {
        const Shift next = plus(row, onwards);
        if (!rows.contains(next)) code.line("__builtin_prefetch({});", points_.address(array, next));
      }
    }
  }

  PointWriter points_;
  const Sweep& sweep_;
  const SweepArrays& arrays_;
  int lanes_, width_;
  std::vector<Shift> copies_;
  std::vector<std::string> results_;
};

void declare_box(Code& code, Frame& frame) {
  code.line("const long y0 = {0}[1], row_begin = {0}[2], y1 = {0}[4], row_end = {0}[5];",
            frame.pointer(sweep_pointer::box, "const int"));
}

}  // namespace

std::string emit_sweep_prelude(const Target& target, ScalarType real) {
  const bool is_single = real == ScalarType::float32;
  Code code;
  code.line("{}", sweep_types);
  define_partial_store(code, target, is_single ? 's' : 'd');
  code.line("#define ALIGN(low, high, count) \\");
  code.line(R"(  ({{ vreal v; __asm__("valign{} %3, %1, %2, %0" : "=v"(v) : "v"(low), "v"(high), "n"(count)); v; }}))",
            is_single ? 'd' : 'q');
  return emit_vector_prelude(target, real) + code.text();
}

std::string emit_sweep(const std::string& name, const Sweep& sweep, const SweepArrays& arrays,
                       const Unrolling& unrolling, const Target& target) {
  const int lanes = lanes_of(target, arrays.real);
  Frame frame(lanes);
  Code code(1);
  declare_box(code, frame);
  PointWriter points(frame, arrays, unrolling.shuffles && target.name == "avx512");
  const std::vector<Node> roots = values_of(sweep.stores);
  const NodeMap<Variation> varies = variations(roots, arrays.arrays);
  std::vector<Node> weights;
  for (const Node& node : post_order(roots)) {
    if (varies.at(node).axes == 0) points.write(code, node);
    if (node->op == Op::literal && node->type != ScalarType::boolean) weights.push_back(node);
  }
  if (std::ssize(weights) > vector_registers(target) / 2) points.tabulate(code, weights);
  const auto is_packed = [&](const Assignment& store) { return arrays.arrays[store.array].packed_bits != 0; };
  for (const Assignment& store : sweep.stores) {
    if (is_packed(store)) code.line("vint signs{} = {{0}};", store.array);
  }

  const auto [planes, rows, vectors] = unrolling.copies;
  const int piece = unrolling.piece != 0 ? unrolling.piece : 1 << 30;
  code.open("for (long x = begin; x < end; x += {})", planes);
  code.open("for (long piece = row_begin & -LANES; piece < row_end; piece += {})", piece);
  code.line(
      "const long z0 = piece > row_begin ? piece : row_begin, z1 = piece + {0} < row_end ? piece + {0} : row_end;",
      piece);
  code.open("for (long y = y0; y < y1; y += {})", rows);
  if (planes * rows > 1) {
    code.open("if (x + {} > end || y + {} > y1)", planes, rows);
    code.line("const long x2 = x, x3 = x + {0} < end ? x + {0} : end, y2 = y, y3 = y + {1} < y1 ? y + {1} : y1;",
              planes, rows);
    code.open("for (long x = x2; x < x3; ++x) for (long y = y2; y < y3; ++y)");
    RowWriter(points, sweep, arrays, {1, 1, vectors}, lanes).write(code, 6, false);
    code.close();
    code.line("continue;");
    code.close();
  }
  RowWriter(points, sweep, arrays, unrolling.copies, lanes).write(code, 4, unrolling.prefetch);
  code.close();
  code.close();
  code.close();

  for (const Assignment& store : sweep.stores) {
    if (is_packed(store))
      code.line("for (int l = 0; l < LANES; ++l) if (signs{}[l] < 0) {}", store.array, points.fault(store.array));
  }
  return frame.function(name, code);
}

std::string emit_corners(const std::string& name, const CornerKernel& kernel, const SweepArrays& arrays,
                         int rows_per_plane) {
  Frame frame(1);
  PointWriter points(frame, arrays);
  points.define(neighbour(kernel.weight), {"at.weight", ScalarType::float64, false});
  if (kernel.series) {
    points.define(neighbour(*kernel.series),
                  {points.pointer(*kernel.series) + "[at.point]", ScalarType::float64, false});
  }
  Code body(2);
  for (const Node& node : post_order({&kernel.value, 1})) points.write(body, node);
  const std::string& value = points.write(body, kernel.value).text;
  if (!kernel.target) {
    body.line("{}[k] = {};", frame.pointer(sweep_pointer::samples, "double"), value);
  } else {
    if (arrays.arrays[*kernel.target].packed_bits != 0)
      body.line("if ({} < 0) {} else", value, points.fault(*kernel.target));
    body.line("*({}) = {};", points.address(*kernel.target, {}), value);
  }

  Code code(1);
  declare_box(code, frame);
  code.open("for (long x = begin; x < end; ++x) for (int k = {0}[x * {1} + y0]; k < {0}[x * {1} + y1]; ++k)",
            frame.pointer(sweep_pointer::rows, "const int"), rows_per_plane);
  code.line("const corner at = {}[k];", frame.pointer(sweep_pointer::corners, "const corner"));
  code.line("const long y = at.row, z = at.column;");
  code.line("if (z < row_begin || z >= row_end) continue;");
  points.declare_rows(code);
  code.append(body);
  code.close();
  return frame.function(name, code);
}

}  // namespace weft::kernels
