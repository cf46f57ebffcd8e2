#include <weft/kernels/emit/sweep_points.hpp>

#include <weft/kernels/passes/stencil_passes.hpp>

#include <tuple>

namespace weft::kernels {

const char* element_type(const SweepArrays& arrays, int array) {
  const GridArray& kind = arrays.arrays[array];
  if (kind.packed_bits != 0) return kind.packed_bits == 8 ? "unsigned char" : "unsigned short";
  return kind.axes == 0 ? "double" : c_name(arrays.real);
}

const Value& PointWriter::write(Code& code, const Node& node) {
  if (const auto known = values_.find(node); known != values_.end()) return known->second;
  const std::optional<Value> value = is_leaf(node) ? fetched(code, node) : computed(code, node);
  const std::string name = value ? frame_.new_name() : c_literal(node->value, node->type);
  if (value) code.line("const {} {} = {};", c_type(value->type, value->varies), name, value->text);
  return values_.emplace(node, Value{name, value ? value->type : node->type, value && value->varies}).first->second;
}

Value PointWriter::computed(Code& code, const Node& node) {
  std::vector<Value> operands;
  operands.reserve(node->operands.size());
  for (const Node& operand : node->operands) operands.push_back(write(code, operand));
  const bool varies = std::ranges::any_of(operands, &Value::varies);
  const ScalarType real = precision(node, varies);
  const ScalarType type = yields_boolean(node->op) ? ScalarType::boolean : real;
  return {applied(node->op, operands, type, real), type, varies};
}

// Gathering takes each operation through all copies, and scattering each input.
std::vector<Value> PointWriter::write_copies(Code& code, const Sweep& sweep, const std::vector<Shift>& copies) {
  const std::vector<Node> roots = values_of(sweep.stores), order = post_order(roots);
  const NodeMap<Shift> ranks = scatter_ranks(roots, arrays_.arrays);
  std::vector<std::vector<Node>> nodes;
  std::vector<std::tuple<Shift, std::size_t, std::size_t>> steps;
  nodes.reserve(copies.size());
  for (const Shift& copy : copies) {
    nodes.push_back(shifted(order, copy, arrays_.arrays));
    for (std::size_t k = 0; k < order.size(); ++k) {
      const Shift rank = sweep.scatters ? plus(ranks.at(order[k]), scatter_rank({copy[0], copy[1], 0})) : Shift{};
      if (!is_leaf(order[k])) steps.emplace_back(rank, k, nodes.size() - 1);
    }
  }
  std::ranges::sort(steps);
  // A product waits for the addition that uses it, with which it becomes one instruction.
  for (const auto& [rank, k, copy] : steps) {
    if (order[k]->op != Op::multiply || order[k].operand(0)->op == Op::multiply) write(code, nodes[copy][k]);
  }
  std::vector<Value> results;
  results.reserve(copies.size() * roots.size());
  for (const Shift& copy : copies) {
    for (const Node& root : shifted(roots, copy, arrays_.arrays)) results.push_back(write(code, root));
  }
  return results;
}

void PointWriter::write_corner(Code& code, const CornerKernel& kernel, const std::string& sample) {
  for (const Node& node : post_order({&kernel.value, 1})) write(code, node);
  const std::string& value = write(code, kernel.value).text;
  if (!kernel.target) return code.line("{} {};", sample, value);
  if (arrays_.arrays[*kernel.target].packed_bits != 0) code.line("if ({} < 0) {} else", value, fault(*kernel.target));
  code.line("*({}) = {};", address(*kernel.target, {}), value);
}

void HostPointWriter::tabulate(Code& code, const std::vector<Node>& weights) {
  std::string numbers;
  for (const Node& weight : weights) {
    values_.erase(weight);
    table_.emplace(weight, table_.size());
    numbers += c_literal(weight->value, weight->type) + ", ";
  }
  code.line("static const REAL weights[] = {{{}}};", numbers);
}

void HostPointWriter::open_table(Code& code) const {
  if (!table_.empty()) code.line(R"(const REAL* w = weights; __asm__ volatile("" : "+r"(w));)");
}

void HostPointWriter::declare_box(Code& code) {
  code.line("const long y0 = {0}[1], row_begin = {0}[2], y1 = {0}[4], row_end = {0}[5];",
            frame_.pointer(sweep_pointer::box, "const int"));
}

void HostPointWriter::declare_rows(Code& code) {
  for (const auto& [key, name] : rows_) {
    const auto [array, plane] = key;
    const ArrayLayout& layout = arrays_.layouts[array];
    const std::string x =
        layout.planes == 0
            ? "x"
            : fmt::format("(unsigned)(x + {}) % {}", plane + layout.planes * 2 * max_stencil_reach, layout.planes);
    code.line("{}* const {} = {} + {} * {}L + y * {}L;", element_type(arrays_, array), name, pointer(array), x,
              layout.strides[0], layout.strides[1]);
  }
}

std::string HostPointWriter::address(int array, const Shift& shift) {
  const ArrayLayout& layout = arrays_.layouts[array];
  const int plane = layout.planes != 0 ? shift[0] : 0;
  const std::string& row = rows_.emplace(std::pair(array, plane), fmt::format("r{}", rows_.size())).first->second;
  return fmt::format("{} + {}{}", row, layout.strides[2] != 0 ? "z + " : "",
                     layout.offset({shift[0] - plane, shift[1], shift[2]}));
}

std::string HostPointWriter::fault(int array) {
  return fmt::format("{}[{}] = 1;", frame_.pointer(sweep_pointer::faults, "int"), array);
}

std::string HostPointWriter::pointer(int array) {
  return frame_.pointer(sweep_pointer::first_array + array, element_type(arrays_, array));
}

std::optional<Value> HostPointWriter::fetched(Code& code, const Node& leaf) {
  if (leaf->op == Op::load) return loaded(code, leaf);
  const auto entry = table_.find(leaf);
  if (entry == table_.end()) return std::nullopt;
  return Value{fmt::format("w[{}] - (vreal){{0}}", entry->second), arrays_.real, true};
}

Value HostPointWriter::loaded(Code& code, const Node& node) {
  const auto array = static_cast<int>(node->number);
  const GridArray& kind = arrays_.arrays[array];
  const Shift shift = shift_of(node);
  const int lanes = frame_.lanes(), beyond = (shift[2] % lanes + lanes) % lanes;
  if (kind.axes == 0) return {"*" + pointer(array), ScalarType::float64, false};
  if (lanes == 1 || !has_axis(kind.axes, 2)) return {fmt::format("*({})", address(array, shift)), arrays_.real, false};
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

}  // namespace weft::kernels
