#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft::kernels {
namespace {

// In operations. The C compiler takes about a second for 8,000.
constexpr std::int64_t straight_line_budget = 1500;
constexpr std::int64_t least_budget = 1500, budget_per_store = 400;
constexpr std::int64_t free_growth = 400;
// Beyond that, unrolling has to save this share of the time, in which scattering a result counts as so many flops.
constexpr double least_saving = 0.05;
constexpr std::int64_t flops_per_result = 40;
// Zeros and symmetries typically remove this share of what is written out, so it pays to try.
constexpr std::int64_t shrinkage = 3;

std::vector<Node> at_value(const std::vector<Node>& roots, Index index, int value) {
  return rewrite_offsets(roots, index, [&](const Offset& offset) { return offset.with_value(index, value); });
}

Kernel with_sums_unrolled(const Kernel& kernel, Index index) {
  return kernel.with_values(rewrite(kernel.values(), [&](const Node& node, std::vector<Node> operands) {
    if (node->op != Op::sum || node.summed_index() != index) return rebuilt(node, std::move(operands));
    Node total = literal(0, node->type);
    for (int value = 0; value < index.extent(); ++value) total += at_value(operands, index, value).front();
    return total;
  }));
}

Kernel with_stores_unrolled(const Kernel& kernel, Index index) {
  Kernel result{kernel.parameters}, looped;
  for (const Store& store : kernel.stores) {
    (contains(store.offset.indices(), index) ? looped : result).stores.push_back(store);
  }
  for (int value = 0; value < index.extent(); ++value) {
    for (Store& store : looped.with_values(at_value(looped.values(), index, value)).stores) {
      result.stores.push_back({store.argument, store.offset.with_value(index, value), store.value});
    }
  }
  return result;
}

Kernel unrolled(Kernel kernel, const Indices& indices) {
  for (const Index index : indices) kernel = with_stores_unrolled(with_sums_unrolled(kernel, index), index);
  return share_subexpressions(fold_tables(kernel));
}

std::int64_t size_if_unrolled(const Kernel& kernel, const Indices& indices) {
  std::int64_t size = code_size(kernel.values(), indices);
  for (const Store& store : kernel.stores) {
    size += volume(store.offset.indices()) / volume(without(store.offset.indices(), indices));
  }
  return size;
}

bool saves_time(const Kernel& before, const Kernel& after) {
  const std::int64_t flops = count_flops(before.values());
  std::int64_t results = 0;
  for (const Store& store : before.stores) results += volume(store.offset.indices());
  return static_cast<double>(flops - count_flops(after.values())) >=
         least_saving * static_cast<double>(flops + flops_per_result * results);
}

// The budget covers growth, so that a kernel that is large in itself still gets its small loops unrolled.
class Unroller {
 public:
  explicit Unroller(const Kernel& kernel)
      : base_size_(size_if_unrolled(kernel, {})),
        budget_(least_budget + budget_per_store * std::ssize(kernel.stores)) {}

  // Sums over gathered values gain registers by it, and other loops only what they expose.
  Kernel operator()(const Kernel& kernel, const Indices& indices, bool must_save) const {
    if (indices.empty() || size_if_unrolled(kernel, indices) > base_size_ + shrinkage * budget_) return kernel;
    Kernel result = unrolled(kernel, indices);
    const std::int64_t growth = size_if_unrolled(result, {}) - base_size_;
    return growth <= budget_ && (!must_save || growth <= free_growth || saves_time(kernel, result)) ? result : kernel;
  }

 private:
  std::int64_t base_size_, budget_;
};

Indices indices_of_leaves(const Kernel& kernel, Op kind) {
  Indices indices;
  for (const Node& node : post_order(kernel.values())) {
    if (node->op == kind) indices = united(indices, node.free_indices());
  }
  return indices;
}

Indices innermost_store_indices(const Kernel& kernel) {
  Indices indices;
  for (const Store& store : kernel.stores) {
    if (!store.offset.terms.empty()) indices = united(indices, {store.offset.terms.back().index});
  }
  return indices;
}

// Long sums at each quadrature point run faster as one fused loop, whose chains of additions overlap.
Indices long_inner_sum_indices(const Kernel& kernel) {
  constexpr int long_sum = 10;
  Indices stored, indices;
  for (const Node& value : kernel.values()) stored = united(stored, value.free_indices());
  for (const Node& node : post_order(kernel.values())) {
    if (node->op != Op::sum || node.summed_index().extent() < long_sum) continue;
    if (!without(node.free_indices(), stored).empty()) indices = united(indices, {node.summed_index()});
  }
  return indices;
}

// Unrolling round a sum that stays a loop would need more accumulators than there are registers.
Indices store_indices_outside_sums(const Kernel& kernel) {
  Indices indices = innermost_store_indices(kernel);
  for (const Node& node : post_order(kernel.values())) {
    if (node->op == Op::sum) indices = without(indices, node.free_indices());
  }
  return indices;
}

}  // namespace

Kernel unroll_loops(const Kernel& kernel) {
  const Indices gathered = indices_of_leaves(kernel, Op::load);
  Indices all = united(gathered, indices_of_leaves(kernel, Op::table));
  for (const Store& store : kernel.stores) all = united(all, store.offset.indices());
  if (size_if_unrolled(kernel, all) <= straight_line_budget) return unrolled(kernel, all);

  const Unroller unroll(kernel);
  Kernel result = kernel;
  for (const Index index : without(gathered, long_inner_sum_indices(kernel))) result = unroll(result, {index}, false);
  result = unroll(result, innermost_store_indices(result), true);
  return unroll(result, store_indices_outside_sums(result), true);
}

}  // namespace weft::kernels
