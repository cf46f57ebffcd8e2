#include <weft/kernels/cost.hpp>

#include <weft/kernels/emit/usage.hpp>
#include <weft/kernels/line_product.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft::kernels {
namespace {

template <class Repeats>
std::int64_t count_operations(std::span<const Node> roots, const Repeats& repeats) {
  std::int64_t count = 0;
  for (const Node& node : post_order(roots)) {
    if (is_leaf(node) || node->op == Op::negate) continue;
    if (node->op == Op::matrix_product) {
      count += std::ssize(node->operands) * repeats(united(node.free_indices(), {node.summed_index()})) *
               (node->number != 0 ? 1 : 2);
      continue;
    }
    if (node->op == Op::transform) {
      const LineProduct product(node);
      count += product.flops() * repeats(product.others);
      continue;
    }
    count += repeats((node->op == Op::sum ? node.operand(0) : node).free_indices());
  }
  return count;
}

}  // namespace

std::int64_t count_flops(std::span<const Node> roots) { return count_operations(roots, volume); }

std::int64_t code_size(std::span<const Node> roots, const Indices& unrolled) {
  return count_operations(roots, [&](const Indices& free) { return volume(free) / volume(without(free, unrolled)); });
}

double estimated_cost(const Kernel& optimised, const std::vector<int>& shared) {
  // As many flops take as long as gathering a value, and as scattering one or reading it from memory.
  constexpr int per_gathered = 8, per_scattered = 16, per_streamed = 16;
  std::int64_t cost = count_flops(optimised.values()) + std::int64_t{per_scattered} * optimised.parameters[0].size;
  for (int k = 0; const Usage& usage : loaded_entries(optimised)) {
    const std::int64_t price = optimised.parameters[k].is_interleaved ? per_streamed : per_gathered;
    if (std::ranges::count(shared, k++) == 0) cost += price * used_count(usage);
  }
  return static_cast<double>(cost);
}

}  // namespace weft::kernels
