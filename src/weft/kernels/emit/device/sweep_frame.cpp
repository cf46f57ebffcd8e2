#include <weft/kernels/emit/device/sweep_frame.hpp>

#include <weft/kernels/algebra.hpp>

#include <fmt/format.h>

#include <limits>

namespace weft::kernels {

Sweep SweepFrame::with_uniforms(Sweep sweep) {
  const std::vector<Node> roots = sweep.values();
  const NodeMap<Variation> varies = variations(roots, arrays_.arrays);
  NodeMap<Node> loads;
  for (const Node& node : post_order(roots, [&](const Node& node) { return varies.at(node).axes != 0; })) {
    const Axes axes = varies.at(node).axes;
    if (is_leaf(node) || has_axis(axes, 2)) continue;
    if (axes != 0) {
      uniform_type_ = ScalarType::float64;
      continue;
    }
    const auto array = static_cast<int>(arrays_.arrays.size());
    arrays_.arrays.push_back({.axes = 0});
    meanings_.emplace(array, node);
    const bool is_boolean = node->type == ScalarType::boolean;
    loads.emplace(node, is_boolean ? pointwise(Op::not_equal, {neighbour(array), literal(0)}) : neighbour(array));
  }
  sweep.set_values(substitute(roots, loads));
  return sweep;
}

// All fields have one layout, and 32 bits suffice within all but a huge plane.
void SweepFrame::declare_point(Code& code, const std::string& x, const std::string& y, const std::string& z) const {
  const auto field = std::ranges::find(arrays_.arrays, all_axes, &GridArray::axes) - arrays_.arrays.begin();
  const auto strides = field < std::ssize(arrays_.layouts) ? arrays_.layouts[field].strides : ArrayLayout{}.strides;
  code.line("const int x = {}, y = {}, z = {};", x, y, z);
  code.line("const int64 at = (int64)x * {} + ({}y * {} + z);", strides[0],
            strides[0] > std::numeric_limits<std::int32_t>::max() / 2 ? "(int64)" : "", strides[1]);
}

void SweepFrame::declare_tile(Code& code) const {
  const auto [planes, rows, cells] = shape_.threads;
  code.line("const int y_tile = y_begin + BLOCK_Y * {}, z_tile = (z_begin & -{}) + BLOCK_X * {};", rows, tile_alignment,
            cells * shape_.lanes);
  code.line("const int row = (unsigned)THREAD_X / {0} % {1}, cell = (unsigned)THREAD_X % {0};", cells, rows);
}

std::string SweepFrame::is_reached(const Box& shifts) const {
  const int lanes = shape_.lanes;
  return fmt::format("y >= y_begin + {} && y < y_end + {} && z > z_begin + {} && z < z_end + {}", shifts.lo[1],
                     shifts.hi[1] - 1, (shifts.lo[2] - 1) * lanes, (shifts.hi[2] - 1) * lanes);
}

std::string SweepFrame::cell_type(int array) const {
  const int bits = arrays_.arrays[array].packed_bits;
  if (shape_.lanes == 1) return element_type(arrays_, array);
  return fmt::format("{}{}", bits == 0 ? c_name(arrays_.real) : bits == 8 ? "uchar" : "ushort", shape_.lanes);
}

std::string SweepFrame::zero_cell() const {
  return shape_.lanes == 1 ? "0" : fmt::format("{{{}}}", fmt::join(std::vector(shape_.lanes, 0), ", "));
}

std::string SweepFrame::lane(const std::string& cell, int lane) const {
  return shape_.lanes == 1 ? cell : cell + '.' + "xyzw"[lane];
}

std::string SweepFrame::address(int array, const Shift& shift) {
  used_.insert(array);
  const Axes axes = arrays_.arrays[array].axes;
  const std::string own = axes == all_axes ? "at" : has_axis(axes, 0) ? "x" : has_axis(axes, 1) ? "y" : "z";
  return fmt::format("p{0} + (origin{0} + {1}) + {2}", array, own, arrays_.layouts[array].offset(shift));
}

std::string SweepFrame::loaded(int array, const Shift& cell) {
  return fmt::format("*(GLOBAL const {}*)({})", cell_type(array),
                     address(array, {cell[0], cell[1], cell[2] * shape_.lanes}));
}

// Given the address of a number, NVIDIA's compiler would store the lanes one by one.
std::string SweepFrame::stored(int array) {
  note_written(array);
  return fmt::format("((GLOBAL {0}*)(p{1} + origin{1}))[at >> {2}]", cell_type(array), array, shape_.lanes / 2);
}

Value SweepFrame::uniform(int array) {
  used_.insert(array);
  return {fmt::format("c{}", array), uniform_type_, false};
}

DeviceSweep SweepFrame::kernel(const std::string& name, const std::string& own_parameters, const Code& body) const {
  DeviceSweep result{{}, shape_, {}, {}, uniform_type_};
  std::string pointers, numbers;
  for (const int array : used_) {
    if (arrays_.arrays[array].axes == 0) {
      result.uniforms.push_back(meanings_.contains(array) ? meanings_.at(array) : neighbour(array));
      numbers += fmt::format(", {} c{}", c_name(uniform_type_), array);
    } else {
      result.arrays.push_back(array);
      pointers += fmt::format(",\n    GLOBAL {0}{1}* restrict p{2}, int64 origin{2}",
                              written_.contains(array) ? "" : "const ", element_type(arrays_, array), array);
    }
  }
  Code code;
  code.open("KERNEL({}) {}(int x_begin, int y_begin, int z_begin, int x_end, int y_end, int z_end, GLOBAL int* flags{}",
            shape_.size(), name, own_parameters + pointers + numbers + ")");
  code.append(body);
  code.close();
  result.text = code.text();
  return result;
}

std::optional<Value> CellWriter::fetched(Code& code, const Node& leaf) {
  if (leaf->op != Op::load) return std::nullopt;
  const auto array = static_cast<int>(leaf->number);
  const Axes axes = arrays_.arrays[array].axes;
  const Shift shift = shift_of(leaf), cell = kernel_.shape().cell_of(shift);
  if (axes == 0) return kernel_.uniform(array);
  if (!has_axis(axes, 2)) return Value{fmt::format("*({})", address(array, shift)), kernel_.real(), false};
  along_rows_.insert(leaf);
  std::string& name = cells_[{array, cell}];
  if (name.empty()) {
    const std::optional<std::string> kept = kept_ ? kept_(array, cell) : std::nullopt;
    name = frame_.new_name();
    code.line("const {} {} = {};", kernel_.cell_type(array), name, kept ? *kept : kernel_.loaded(array, cell));
  }
  return Value{kernel_.lane(name, shift[2] - cell[2] * kernel_.shape().lanes), kernel_.real(), false};
}

// The host's choice, or a condition on a coordinate could come out the other way.
ScalarType CellWriter::precision(const Node& node, bool) {
  if (std::ranges::none_of(node->operands, [&](const Node& operand) { return along_rows_.contains(operand); }))
    return ScalarType::float64;
  along_rows_.insert(node);
  return kernel_.real();
}

// For each store, its value in each lane.
std::vector<std::vector<std::string>> CellWriter::write_lanes(Code& code, const Sweep& sweep) {
  std::vector<Shift> copies(kernel_.shape().lanes);
  for (int lane = 0; Shift & copy : copies) copy[2] = lane++;
  std::vector<std::vector<std::string>> lanes(sweep.stores.size());
  for (std::size_t k = 0; const Value& value : write_copies(code, sweep, copies))
    lanes[k++ % lanes.size()].push_back(converted(value, kernel_.real(), false));
  return lanes;
}

std::string CellWriter::write_cell(Code& code, int array, const std::vector<std::string>& lanes) {
  std::string name = frame_.new_name();
  code.line("{} {};", kernel_.cell_type(array), name);
  for (int lane = 0; lane < std::ssize(lanes); ++lane) code.line("{} = {};", kernel_.lane(name, lane), lanes[lane]);
  return name;
}

std::string CellWriter::write_temporary(Code& code, const Assignment& temporary, bool scatters) {
  return write_cell(code, temporary.array, write_lanes(code, {{temporary}, {}, scatters})[0]);
}

// As on the host, no denormal number is stored.
void CellWriter::write_stores(Code& code, const Sweep& sweep) {
  const int lanes = kernel_.shape().lanes;
  const bool is_single = kernel_.real() == ScalarType::float32;
  const std::string least =
      c_literal(is_single ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min(), kernel_.real());
  const auto is_inside = [&](int lane) { return fmt::format("z + {0} >= z_begin && z + {0} < z_end", lane); };
  std::vector<std::vector<std::string>> values = write_lanes(code, sweep);
  std::vector<std::string> cells(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    const int array = sweep.stores[k].array;
    const bool is_packed = arrays_.arrays[array].packed_bits != 0;
    for (int lane = 0; std::string & value : values[k]) {
      if (is_packed) code.line("if ({} < 0 && {}) {}", value, is_inside(lane++), fault(array));
      value = is_packed ? fmt::format("(int){}", value) : fmt::format("fabs({0}) < {1} ? 0 : {0}", value, least);
    }
    cells[k] = write_cell(code, array, values[k]);
  }
  code.open("if (z >= z_begin && z + {} <= z_end)", lanes);
  for (std::size_t k = 0; const Assignment& store : sweep.stores)
    code.line("{} = {};", kernel_.stored(store.array), cells[k++]);
  code.close();
  if (lanes == 1) return;
  code.open("else");
  for (std::size_t k = 0; k < cells.size(); ++k) {
    for (int lane = 0; lane < lanes; ++lane) {
      code.line("if ({}) *({}) = {};", is_inside(lane), address(sweep.stores[k].array, {0, 0, lane}),
                kernel_.lane(cells[k], lane));
    }
  }
  code.close();
}

}  // namespace weft::kernels
