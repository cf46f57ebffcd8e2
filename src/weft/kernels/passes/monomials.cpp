#include <weft/kernels/passes/monomials.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

#include <map>

namespace weft::kernels {
namespace {

using Monomials = std::vector<Monomial>;

Node coefficient_of(const Monomials& monomials, const std::vector<Node>& factors) {
  const auto found = std::ranges::find(monomials, factors, &Monomial::factors);
  return found == monomials.end() ? literal(0) : found->coefficient;
}

// Applies a linear operation to the coefficients that two sums have for the same factors.
template <class Operation>
Monomials combined(const Monomials& a, const Monomials& b, const Operation& operation) {
  Monomials result;
  for (const Monomial& term : a) {
    result.push_back({term.factors, operation(term.coefficient, coefficient_of(b, term.factors))});
  }
  for (const Monomial& term : b) {
    if (coefficient_of(a, term.factors).is(0))
      result.push_back({term.factors, operation(literal(0), term.coefficient)});
  }
  std::erase_if(result, [](const Monomial& term) { return term.coefficient.is(0); });
  return result;
}

class Expander {
 public:
  explicit Expander(Indices arguments) : arguments_(std::move(arguments)) {}

  Expansion expansion(const Node& value) {
    Expansion result{.rest = literal(0)};
    for (std::vector<Node> pending{value}; !pending.empty();) {
      const Node term = pending.back();
      pending.pop_back();
      if (term->op == Op::add) {
        pending.insert(pending.end(), term->operands.rbegin(), term->operands.rend());
      } else if (term->op == Op::sum) {
        result.contractions.push_back({term.summed_index(), monomials(term.operand(0))});
      } else {
        result.rest += term;
      }
    }
    return result;
  }

  const Monomials& monomials(const Node& root) {
    const auto children = [&](const Node& node) {
      return multiplies_out(node) ? std::span(node->operands) : std::span<const Node>();
    };
    for (const Node& node : post_order({&root, 1}, children, visited_)) known_.emplace(node, from_operands(node));
    return known_.at(root);
  }

 private:
  Indices arguments_of(const Node& node) const { return without(arguments_, without(arguments_, node.free_indices())); }

  bool multiplies_out(const Node& node) const {
    if (arguments_of(node).empty()) return false;
    switch (node->op) {
      case Op::add:
      case Op::subtract:
      case Op::negate:
        return true;
      case Op::multiply: {
        const Indices left = arguments_of(node.operand(0));
        return without(left, node.operand(1).free_indices()) == left;
      }
      case Op::divide:
        return arguments_of(node.operand(1)).empty();
      case Op::select:
        return arguments_of(node.operand(0)).empty();
      default:
        return false;
    }
  }

  Monomials from_operands(const Node& node) const {
    if (node.is(0)) return {};
    if (arguments_of(node).empty()) return {{{}, node}};
    if (!multiplies_out(node)) return {{{node}, literal(1)}};
    const auto of = [&](int position) -> const Monomials& { return known_.at(node.operand(position)); };
    switch (node->op) {
      case Op::negate:
        return combined({}, of(0), std::minus());
      case Op::multiply:
        return product(of(0), of(1));
      case Op::divide:
        return combined(of(0), {}, [&](const Node& a, const Node&) { return a / node.operand(1); });
      case Op::select:
        return combined(of(1), of(2), [&](const Node& a, const Node& b) { return select(node.operand(0), a, b); });
      default:
        return combined(of(0), of(1), [&](const Node& a, const Node& b) { return pointwise(node->op, {a, b}); });
    }
  }

  Monomials product(const Monomials& a, const Monomials& b) const {
    Monomials result;
    for (const Monomial& left : a) {
      for (const Monomial& right : b) {
        Monomial term{left.factors, left.coefficient * right.coefficient};
        term.factors.insert(term.factors.end(), right.factors.begin(), right.factors.end());
        std::ranges::sort(term.factors, {}, [&](const Node& factor) { return arguments_of(factor); });
        if (!term.coefficient.is(0)) result.push_back(std::move(term));
      }
    }
    return result;
  }

  Indices arguments_;
  NodeSet visited_;
  NodeMap<Monomials> known_;
};

// Takes out the factor that most monomials share, again and again. Ties go to first factors, so that a bilinear
// form becomes a sum of test factors times sums over the trial factors.
Node with_common_factors_out(Monomials monomials) {
  Node total = literal(0);
  while (!monomials.empty()) {
    const auto has = [](const Monomial& term, const Node& factor) { return std::ranges::count(term.factors, factor); };
    const auto sharing = [&](const Node& factor) {
      return std::ranges::count_if(monomials, [&](const Monomial& term) { return has(term, factor) > 0; });
    };
    if (monomials.front().factors.empty()) {
      total += monomials.front().coefficient;
      monomials.erase(monomials.begin());
      continue;
    }
    const Node factor = std::ranges::max(monomials.front().factors, {}, sharing);
    Monomials cofactor;
    std::erase_if(monomials, [&](Monomial term) {
      if (std::erase(term.factors, factor) == 0) return false;
      cofactor.push_back(std::move(term));
      return true;
    });
    total += factor * with_common_factors_out(std::move(cofactor));
  }
  return total;
}

Node factorised(const Contraction& contraction) {
  // Where no factor varies along the sum, as with the gradients of P1, only the coefficient needs summing.
  Monomials inside, outside;
  for (const Monomial& term : contraction.monomials) {
    if (std::ranges::any_of(term.factors, [&](const Node& factor) { return factor.depends_on(contraction.index); })) {
      inside.push_back(term);
    } else {
      outside.push_back({term.factors, sum(contraction.index, term.coefficient)});
    }
  }
  return sum(contraction.index, with_common_factors_out(inside)) + with_common_factors_out(outside);
}

}  // namespace

std::vector<Expansion> expand(const std::vector<Node>& values) {
  std::map<Indices, Expander> expanders;
  std::vector<Expansion> expansions;
  expansions.reserve(values.size());
  for (const Node& value : values) {
    Expander& expander = expanders.try_emplace(value.free_indices(), value.free_indices()).first->second;
    expansions.push_back(expander.expansion(value));
  }
  return expansions;
}

std::vector<Monomial> multiplied_out(const Node& expression, const Indices& arguments) {
  return Expander(arguments).monomials(expression);
}

std::vector<Node> factorised(const std::vector<Expansion>& expansions) {
  std::vector<Node> values;
  for (const Expansion& expansion : expansions) {
    Node& value = values.emplace_back(literal(0));
    for (const Contraction& contraction : expansion.contractions) value += factorised(contraction);
    value += expansion.rest;
  }
  return values;
}

}  // namespace weft::kernels
