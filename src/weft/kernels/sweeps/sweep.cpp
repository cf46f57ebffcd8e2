#include <weft/kernels/sweeps/sweep.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/interpreter.hpp>

#include <cstdlib>

namespace weft::kernels {
namespace {
constexpr int window_bits = 10, window_middle = 1 << (window_bits - 1);
static_assert(max_stencil_reach < window_middle);
}  // namespace

std::vector<Node> values_of(std::span<const Assignment> assignments) {
  std::vector<Node> values;
  values.reserve(assignments.size());
  for (const Assignment& assignment : assignments) values.push_back(assignment.value);
  return values;
}

std::vector<Node> Sweep::values() const {
  std::vector<Node> all = values_of(temporaries);
  all.reserve(all.size() + stores.size());
  for (const Assignment& store : stores) all.push_back(store.value);
  return all;
}

void Sweep::set_values(std::span<const Node> values) {
  auto value = values.begin();
  for (Assignment& temporary : temporaries) temporary.value = *value++;
  for (Assignment& store : stores) store.value = *value++;
}

Node neighbour(int array, const Shift& shift) {
  int position = 0;
  for (const int distance : shift) {
    if (std::abs(distance) > max_stencil_reach) {
      fail("a stencil reaches {} points away, but {} is the most", std::abs(distance), max_stencil_reach);
    }
    position = position << window_bits | (distance + window_middle);
  }
  return load(array, {position, {}});
}

Shift shift_of(const Node& load) {
  const auto along = [&](int axis) {
    return (load->offset.constant >> (2 - axis) * window_bits) % (1 << window_bits) - window_middle;
  };
  return {along(0), along(1), along(2)};
}

std::vector<Node> replace_loads(std::span<const Node> roots,
                                const std::function<std::optional<Node>(const Node&)>& replacement) {
  return rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    return node->op == Op::load ? replacement(node).value_or(node) : rebuilt(node, std::move(operands));
  });
}

std::vector<Node> shifted(std::span<const Node> roots, const Shift& by, std::span<const GridArray> arrays) {
  return replace_loads(roots, [&](const Node& load) {
    Shift shift = shift_of(load);
    for (int axis = 0; axis < 3; ++axis) shift[axis] += has_axis(arrays[load->number].axes, axis) ? by[axis] : 0;
    return neighbour(static_cast<int>(load->number), shift);
  });
}

Sweep without_temporaries(const Sweep& sweep, std::span<const GridArray> arrays) {
  std::map<std::int64_t, Node> temporaries;
  const auto recomputed = [&](const Node& load) -> std::optional<Node> {
    const auto temporary = temporaries.find(load->number);
    if (temporary == temporaries.end()) return std::nullopt;
    return shifted({&temporary->second, 1}, shift_of(load), arrays)[0];
  };
  for (const auto& [array, value] : sweep.temporaries)
    temporaries.emplace(array, replace_loads({&value, 1}, recomputed)[0]);
  Sweep plain{sweep.stores, {}, sweep.scatters};
  plain.set_values(replace_loads(values_of(sweep.stores), recomputed));
  return plain;
}

Footprints footprints(std::span<const Node> roots) {
  Footprints result;
  for (const Node& node : post_order(roots)) {
    if (node->op == Op::load) result[static_cast<int>(node->number)].insert(shift_of(node));
  }
  return result;
}

Footprints footprints(const Sweep& sweep) {
  Footprints result = footprints(values_of(sweep.stores));
  for (auto temporary = sweep.temporaries.rbegin(); temporary != sweep.temporaries.rend(); ++temporary) {
    for (const auto& [array, shifts] : footprints({&temporary->value, 1})) {
      for (const Shift& use : result[temporary->array]) {
        for (const Shift& shift : shifts) result[array].insert(plus(use, shift));
      }
    }
  }
  return result;
}

Box hull_of(const std::set<Shift>& shifts) {
  Box hull;
  for (const Shift& shift : shifts) hull = hull | Box::at(shift);
  return hull;
}

std::vector<Box> cover(const std::set<Shift>& shifts) {
  // One box for each set of axes that shifts go along. Those that lengthen rows come first, so that rows stay whole.
  std::array<Box, all_axes + 1> arms{};
  for (const Shift& shift : shifts) {
    Box& arm = arms[(shift[0] == 0 ? 1 : 0) + (shift[1] == 0 ? 2 : 0) + (shift[2] == 0 ? 4 : 0)];
    arm = arm | Box::at(shift);
  }
  std::vector<Box> boxes;
  std::ranges::remove_copy_if(arms, std::back_inserter(boxes), &Box::empty);
  return boxes;
}

Shift Variation::centre() const {
  Shift middle{};
  for (int axis = 0; axis < 3; ++axis) {
    if (has_axis(axes, axis)) middle[axis] = (loads.lo[axis] + loads.hi[axis] - 1) >> 1;
  }
  return middle;
}

NodeMap<Variation> variations(std::span<const Node> roots, std::span<const GridArray> arrays) {
  NodeMap<Variation> result;
  for (const Node& node : post_order(roots)) {
    Variation own;
    if (node->op == Op::load)
      own = {arrays[node->number].axes, arrays[node->number].is_steady, Box::at(shift_of(node))};
    for (const Node& operand : node->operands) {
      const Variation& part = result.at(operand);
      for (int axis = 0; axis < 3; ++axis) {
        if (!has_axis(part.axes, axis)) continue;
        const bool is_first = !has_axis(own.axes, axis);
        own.loads.lo[axis] = is_first ? part.loads.lo[axis] : std::min(own.loads.lo[axis], part.loads.lo[axis]);
        own.loads.hi[axis] = is_first ? part.loads.hi[axis] : std::max(own.loads.hi[axis], part.loads.hi[axis]);
      }
      own.axes |= part.axes;
      own.is_steady = own.is_steady && part.is_steady;
    }
    result.emplace(node, own);
  }
  return result;
}

std::vector<double> evaluate_uniforms(std::span<const Node> roots, std::span<const double> numbers) {
  NodeMap<double> values;
  for (const Node& node : post_order(roots)) {
    std::array<double, 3> operands{};
    for (std::size_t k = 0; const Node& operand : node->operands) operands[k++] = values.at(operand);
    values.emplace(node, node->op == Op::literal ? node->value
                         : node->op == Op::load  ? numbers[node->number]
                                                : evaluate(node->op, std::span(operands).first(node->operands.size())));
  }
  std::vector<double> results(roots.size());
  std::ranges::transform(roots, results.begin(), [&](const Node& root) { return values.at(root); });
  return results;
}

std::int64_t flops_per_point(std::span<const Node> roots, std::span<const GridArray> arrays) {
  std::vector<Node> uniform;
  for (const auto& [node, variation] : variations(roots, arrays)) {
    if (variation.axes == 0) uniform.push_back(node);
  }
  return count_flops(roots) - count_flops(uniform);
}

std::int64_t flops_per_point(const Stencils& stencils) {
  std::int64_t flops = 0;
  for (const Sweep& sweep : stencils.sweeps) {
    for (const Assignment& temporary : sweep.temporaries)
      flops += flops_per_point({&temporary.value, 1}, stencils.arrays);
    flops += flops_per_point(values_of(sweep.stores), stencils.arrays);
  }
  return flops;
}

// The box becomes the free indices of one kernel.
void interpret(std::span<const Assignment> stores, const Box& box, std::span<const PlainArray> arrays,
               std::vector<std::vector<double>>& values) {
  if (box.empty()) return;
  const std::array indices{Index(box.extents()[0]), Index(box.extents()[1]), Index(box.extents()[2])};
  const auto offset_in = [&](const PlainArray& array, const Shift& shift) {
    Offset offset{array.origin + static_cast<int>(array.layout.offset(plus(box.lo, shift))), {}};
    for (int axis = 0; axis < 3; ++axis) {
      const auto stride = static_cast<int>(array.layout.strides[axis]);
      if (stride != 0) offset.terms.push_back({indices[axis], stride});
    }
    return offset;
  };
  const std::vector<Node> results = replace_loads(values_of(stores), [&](const Node& node) {
    return load(static_cast<int>(node->number), offset_in(arrays[node->number], shift_of(node)));
  });
  Kernel kernel{std::vector(arrays.size(), Parameter{Access::rw, 0}), {}};
  kernel.stores.reserve(stores.size());
  for (std::size_t k = 0; k < stores.size(); ++k) {
    kernel.stores.push_back({stores[k].array, offset_in(arrays[stores[k].array], {}), results[k]});
  }
  interpret(kernel, values);
}

}  // namespace weft::kernels
