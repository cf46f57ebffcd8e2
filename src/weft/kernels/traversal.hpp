#pragma once

#include <weft/kernels/node.hpp>

#include <functional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

// Walks over a DAG that visit each node once, in an order that follows from the DAG alone, and without recursion.
namespace weft::kernels {

template <class T>
using NodeMap = std::unordered_map<Node, T>;
using NodeSet = std::unordered_set<Node>;

using Children = std::function<std::span<const Node>(const Node&)>;
using Predicate = std::function<bool(const Node&)>;

/// The nodes below and including `roots` that are not in `visited` yet, each after its children. Adds them to it.
std::vector<Node> post_order(std::span<const Node> roots, const Children& children, NodeSet& visited);

/// The same through operands. A node that `enter` rejects is listed, but its operands are not.
std::vector<Node> post_order(std::span<const Node> roots, const Predicate& enter = {});

/// Gives a node's replacement from the node and the replacements of its operands.
using Rule = std::function<Node(const Node& node, std::vector<Node> operands)>;

/// Applies a rule from the leaves up. Nodes that `enter` rejects stay as they are.
std::vector<Node> rewrite(std::span<const Node> roots, const Rule& rule, const Predicate& enter = {});

/// Replaces some nodes, wherever they occur.
std::vector<Node> substitute(std::span<const Node> roots, const NodeMap<Node>& replacements);

/// Changes the offset of each table and load that uses `index`.
std::vector<Node> rewrite_offsets(std::span<const Node> roots, Index index,
                                  const std::function<Offset(const Offset&)>& change);

/// The expression with one free index in place of another.
Node renamed(const Node& root, Index from, Index to);

/// How many operations and roots use each node.
NodeMap<int> use_counts(std::span<const Node> roots);

inline bool is_leaf(const Node& node) { return node->op <= Op::load; }

}  // namespace weft::kernels
