#include <weft/kernels/passes/stencil_passes.hpp>

#include <weft/kernels/algebra.hpp>

namespace weft::kernels {
namespace {

// Below this many, and in a star, gathering keeps the inputs in registers just as well.
constexpr int min_scattered_terms = 9;

bool is_addition(const Node& node) { return node->op == Op::add || node->op == Op::subtract; }

std::vector<Node> signed_terms(const Node& sum, const NodeMap<int>& uses) {
  std::vector<Node> terms;
  for (std::vector<std::pair<Node, bool>> pending{{sum, false}}; !pending.empty();) {
    const auto [node, is_negative] = pending.back();
    pending.pop_back();
    if (is_addition(node) && (node == sum || uses.at(node) == 1)) {
      pending.emplace_back(node.operand(1), is_negative != (node->op == Op::subtract));
      pending.emplace_back(node.operand(0), is_negative);
    } else {
      terms.push_back(is_negative ? -node : node);
    }
  }
  return terms;
}

// Whether enough terms read one neighbour each, and the neighbours fill most of a box.
bool is_dense(const std::vector<Node>& terms, std::span<const GridArray> arrays) {
  const NodeMap<Variation> varies = variations(terms, arrays);
  std::set<Shift> neighbours;
  for (const Node& term : terms) {
    const Variation& variation = varies.at(term);
    if (variation.axes == all_axes && variation.loads.volume() == 1) neighbours.insert(variation.loads.lo);
  }
  return std::ssize(neighbours) >= min_scattered_terms && 2 * std::ssize(neighbours) > hull_of(neighbours).volume();
}

}  // namespace

NodeMap<Shift> scatter_ranks(std::span<const Node> roots, std::span<const GridArray> arrays) {
  NodeMap<Shift> ranks;
  for (const Node& node : post_order(roots)) {
    const bool is_input = node->op == Op::load && arrays[node->number].axes == all_axes;
    Shift rank = is_input ? scatter_rank(shift_of(node)) : Shift{-2 * max_stencil_reach, 0, 0};
    for (const Node& operand : node->operands) rank = std::max(rank, ranks.at(operand));
    ranks.emplace(node, rank);
  }
  return ranks;
}

void reorder_sums(Stencils& stencils) {
  for (Sweep& sweep : stencils.sweeps) {
    const std::vector<Node> roots = sweep.values();
    const NodeMap<int> uses = use_counts(roots);
    const std::vector<Node> order = post_order(roots);
    NodeSet inner_sums;
    for (const Node& node : order) {
      for (const Node& operand : node->operands) {
        if (is_addition(node) && is_addition(operand) && uses.at(operand) == 1) inner_sums.insert(operand);
      }
    }
    NodeMap<Node> sorted;
    for (const Node& node : order) {
      if (!is_addition(node) || inner_sums.contains(node)) continue;
      std::vector<Node> terms = signed_terms(node, uses);
      if (std::ssize(terms) < min_scattered_terms || !is_dense(terms, stencils.arrays)) continue;
      terms = substitute(terms, sorted);
      const NodeMap<Shift> ranks = scatter_ranks(terms, stencils.arrays);
      std::ranges::stable_sort(terms, {}, [&](const Node& term) { return ranks.at(term); });
      Node sum = literal(0);
      for (const Node& term : terms) sum += term;
      sorted.emplace(node, sum);
    }
    sweep.scatters = !sorted.empty();
    sweep.set_values(substitute(roots, sorted));
  }
}

}  // namespace weft::kernels
