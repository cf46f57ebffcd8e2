#include <weft/kernels/split_invariants.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/differentiate.hpp>
#include <weft/kernels/passes/fingerprint.hpp>
#include <weft/kernels/passes/monomials.hpp>
#include <weft/kernels/passes/passes.hpp>

#include <map>

namespace weft::kernels {
namespace {

// The nodes that depend on the loads which `counts`.
NodeSet dependants(std::span<const Node> roots, const Predicate& counts) {
  NodeSet found;
  for (const Node& node : post_order(roots)) {
    const auto is_found = [&](const Node& operand) { return found.contains(operand); };
    if (node->op == Op::load ? counts(node) : std::ranges::any_of(node->operands, is_found)) found.insert(node);
  }
  return found;
}

NodeSet following(std::span<const Node> roots, int factor) {
  return dependants(roots, [&](const Node& load) { return load->number == factor; });
}

// Each coefficient as a sum of the factor's values at the point, times what multiplies them.
std::vector<Node> with_collected_terms(const std::vector<Node>& coefficients, int factor) {
  const NodeSet follows = following(coefficients, factor);
  const auto is_open = [&](const Node& node) { return follows.contains(node) && is_pointwise(node->op); };
  const auto referent = std::make_shared<const Referent>();
  std::vector<Node> values;
  NodeMap<Node> symbols;
  for (const Node& node : post_order(coefficients, is_open)) {
    if (!follows.contains(node) || is_open(node)) continue;
    symbols.emplace(node, symbol(referent, std::ssize(values)));
    values.push_back(node);
  }
  const std::vector<Node> in_symbols = substitute(coefficients, symbols);

  Fingerprints fingerprints;  // so a symmetric tensor is stored by half
  std::vector<Node> collected(coefficients.size(), literal(0));
  for (const Node& value : values) {
    const auto seed = [&](const Node& node) {
      return node == symbols.at(value) ? std::optional(literal(1)) : std::nullopt;
    };
    for (std::size_t k = 0; const Node& entry : differentiate(in_symbols, seed))
      collected[k++] += fingerprints.first_equal(entry) * value;
  }
  return collected;
}

Kernel with_tensors_at_points(const Kernel& kernel, int factor) {
  std::vector<Expansion> expansions = expand(kernel.values());
  std::vector<Node*> places;
  std::vector<Node> coefficients;
  for (Expansion& expansion : expansions) {
    for (Contraction& contraction : expansion.contractions) {
      for (Monomial& term : contraction.monomials) {
        // Otherwise the factor may be hidden in the term's other part.
        if (!following(term.factors, factor).empty()) continue;
        places.push_back(&term.coefficient);
        coefficients.push_back(term.coefficient);
      }
    }
  }
  for (std::size_t k = 0; const Node& collected : with_collected_terms(coefficients, factor)) *places[k++] = collected;
  return kernel.with_values(factorised(expansions));
}

// The largest parts that do not follow the factor, by their free indices.
std::map<Indices, std::vector<Node>> invariant_parts(const Kernel& kernel, int factor, const std::vector<int>& shared) {
  const std::vector<Node> roots = kernel.values();
  const NodeSet follows = following(roots, factor),
                varies =
                    dependants(roots, [&](const Node& load) { return std::ranges::count(shared, load->number) == 0; });
  Indices tested;
  for (const Store& store : kernel.stores) tested = united(tested, store.offset.indices());
  // As with the weights of a rule on an affine cell.
  const auto only_spreads = [&](const Node& node) {
    return node->op == Op::multiply && std::ranges::all_of(node->operands, [&](const Node& operand) {
             return !varies.contains(operand) || volume(operand.free_indices()) < volume(node.free_indices());
           });
  };
  const auto stays = [&](const Node& node) {
    return follows.contains(node) || without(node.free_indices(), tested) != node.free_indices() ||
           node->op == Op::negate || only_spreads(node);
  };
  std::map<Indices, std::vector<Node>> parts;
  for (const Node& node : post_order(roots, stays)) {
    if (varies.contains(node) && !stays(node)) parts[node.free_indices()].push_back(node);
  }
  return parts;
}

SplitKernel halves_of(const Kernel& whole, int factor, const std::vector<int>& shared) {
  Kernel prepare{whole.parameters};
  NodeMap<Node> loads;
  int size = 0;
  for (const auto& [indices, parts] : invariant_parts(whole, factor, shared)) {
    // Point by point, which is the order of their use.
    Offset offset = Offset::row_major(indices);
    for (Offset::Term& term : offset.terms) term.stride *= static_cast<int>(parts.size());
    for (offset.constant = size; const Node& part : parts) {
      const Node stored = load(static_cast<int>(whole.parameters.size()), offset);
      const bool is_condition = part->type == ScalarType::boolean;
      prepare.stores.push_back({0, offset, is_condition ? select(part, literal(1), literal(0)) : part});
      loads.emplace(part, is_condition ? pointwise(Op::not_equal, {stored, literal(0)}) : stored);
      ++offset.constant;
    }
    size += static_cast<int>(volume(indices) * std::ssize(parts));
  }
  Kernel apply = whole.with_values(substitute(whole.values(), loads));
  prepare.parameters[0] = {.access = Access::write, .size = size, .is_interleaved = true};
  apply.parameters.push_back({.access = Access::read, .size = size, .is_interleaved = true});
  return {std::move(prepare), std::move(apply)};
}

}  // namespace

SplitKernel split_invariants(const Kernel& kernel, int factor, const std::vector<int>& shared, StoredValues values) {
  const Kernel folded = share_subexpressions(fold_tables(kernel));
  const Kernel whole =
      values == StoredValues::tensors ? with_tensors_at_points(folded, factor) : factorise_arguments(folded);
  return halves_of(whole, factor, shared);
}

SplitKernel split_at_tensor(const Kernel& kernel, const std::vector<int>& shared) {
  constexpr int no_factor = -1;
  return halves_of(kernel, no_factor, shared);
}

}  // namespace weft::kernels
