#include <weft/kernels/traversal.hpp>

#include <weft/kernels/algebra.hpp>

namespace weft::kernels {

std::vector<Node> post_order(std::span<const Node> roots, const Children& children, NodeSet& visited) {
  struct Frame {
    const Node* node;
    std::span<const Node> pending;
  };
  std::vector<Node> order;
  std::vector<Frame> stack{{nullptr, roots}};
  while (!stack.empty()) {
    Frame& frame = stack.back();
    if (frame.pending.empty()) {
      if (frame.node != nullptr) order.push_back(*frame.node);
      stack.pop_back();
      continue;
    }
    const Node& next = frame.pending.front();
    frame.pending = frame.pending.subspan(1);
    if (visited.insert(next).second) stack.push_back({&next, children(next)});
  }
  return order;
}

std::vector<Node> post_order(std::span<const Node> roots, const Predicate& enter) {
  NodeSet visited;
  const auto operands = [&](const Node& node) {
    return !enter || enter(node) ? std::span(node->operands) : std::span<const Node>();
  };
  return post_order(roots, operands, visited);
}

std::vector<Node> rewrite(std::span<const Node> roots, const Rule& rule, const Predicate& enter) {
  NodeMap<Node> replacements;
  const auto replaced = [&](std::span<const Node> nodes) {
    std::vector<Node> result;
    result.reserve(nodes.size());
    for (const Node& node : nodes) result.push_back(replacements.at(node));
    return result;
  };
  for (const Node& node : post_order(roots, enter)) {
    replacements.emplace(node, !enter || enter(node) ? rule(node, replaced(node->operands)) : node);
  }
  return replaced(roots);
}

std::vector<Node> substitute(std::span<const Node> roots, const NodeMap<Node>& replacements) {
  return rewrite(roots, [&](const Node& node, std::vector<Node> operands) {
    const auto replacement = replacements.find(node);
    return replacement != replacements.end() ? replacement->second : rebuilt(node, std::move(operands));
  });
}

std::vector<Node> rewrite_offsets(std::span<const Node> roots, Index index,
                                  const std::function<Offset(const Offset&)>& change) {
  const auto rule = [&](const Node& node, std::vector<Node> operands) {
    return is_leaf(node) ? with_offset(node, change(node->offset)) : rebuilt(node, std::move(operands));
  };
  return rewrite(roots, rule, [&](const Node& node) { return node.depends_on(index); });
}

Node renamed(const Node& root, Index from, Index to) {
  return rewrite_offsets({&root, 1}, from, [&](const Offset& offset) { return offset.renamed(from, to); }).front();
}

NodeMap<int> use_counts(std::span<const Node> roots) {
  NodeMap<int> counts;
  for (const Node& root : roots) ++counts[root];
  for (const Node& node : post_order(roots)) {
    for (const Node& operand : node->operands) ++counts[operand];
  }
  return counts;
}

}  // namespace weft::kernels
