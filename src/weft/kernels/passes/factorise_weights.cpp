#include <weft/kernels/passes/stencil_passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>

#include <cmath>
#include <limits>

namespace weft::kernels {
namespace {

constexpr int max_expanded_terms = 100'000;
// Weights that are equal as fractions differ by this much once they have been multiplied and added up.
constexpr double weight_rounding = 4 * std::numeric_limits<double>::epsilon();

/// Writes an expression as a sum of weights times coefficients times atoms, where a coefficient is a product of what
/// changes less often than the expression does, and builds it up again with the fewest products.
class WeightFactoriser {
 public:
  WeightFactoriser(std::span<const Node> roots, std::span<const GridArray> arrays, bool opens_shared)
      : varies_(variations(roots, arrays)), uses_(use_counts(roots)), opens_shared_(opens_shared) {}

  Node operator()(const Node& node) {
    if (is_leaf(node) || pace(node) == Pace::uniform) return node;
    if (const auto known = done_.find(node); known != done_.end()) return known->second;
    return done_.emplace(node, is_linear(node) ? nested(expanded(node)) : with_factorised_operands(node)).first->second;
  }

 private:
  enum class Pace : std::uint8_t { uniform, steady, stepping };
  using Coefficient = std::map<int, int>;  // the power of each factor
  struct Term {
    Node atom;
    long double weight = 0, magnitude = 0;
  };
  struct Group {
    Coefficient coefficient;
    std::vector<Term> terms;
    NodeMap<std::size_t> positions;
  };
  struct Scaled {
    Node node;
    long double weight = 1;
    Coefficient coefficient;
  };

  Pace pace(const Node& node) const {
    const Variation& variation = varies_.at(node);
    return !variation.is_steady ? Pace::stepping : variation.axes != 0 ? Pace::steady : Pace::uniform;
  }

  bool is_linear(const Node& node) const {
    const auto is_slower = [&](int operand) { return pace(node.operand(operand)) < pace(node); };
    return node->op == Op::add || node->op == Op::subtract || node->op == Op::negate ||
           (node->op == Op::multiply && (is_slower(0) || is_slower(1))) || (node->op == Op::divide && is_slower(1));
  }

  Node with_factorised_operands(const Node& node) {
    std::vector<Node> operands = node->operands;
    for (Node& operand : operands) operand = (*this)(operand);
    return rebuilt(node, std::move(operands));
  }

  static void raise(Coefficient& coefficient, int factor, int power) {
    coefficient[factor] += power;
    if (coefficient[factor] == 0) coefficient.erase(factor);
  }

  void scale(Scaled& scaled, const Node& factor, int power) {
    if (factor->op == Op::literal) {
      scaled.weight = power > 0 ? scaled.weight * factor->value : scaled.weight / factor->value;
    } else if (factor->op == Op::negate) {
      scaled.weight = -scaled.weight;
      scale(scaled, factor.operand(0), power);
    } else if ((factor->op == Op::multiply || factor->op == Op::divide) && ++visits_ < max_expanded_terms) {
      scale(scaled, factor.operand(0), power);
      scale(scaled, factor.operand(1), factor->op == Op::divide ? -power : power);
    } else {
      const auto [entry, is_new] = factor_numbers_.emplace(factor, factors_.size());
      if (is_new) factors_.push_back(factor);
      raise(scaled.coefficient, entry->second, power);
    }
  }

  std::vector<Group> expanded(const Node& root) {
    std::vector<Group> groups;
    std::map<Coefficient, std::size_t> group_of;
    const auto add = [&](const Scaled& scaled, const Node& atom) {
      const auto [number, is_new] = group_of.emplace(scaled.coefficient, groups.size());
      if (is_new) groups.push_back({scaled.coefficient});
      Group& group = groups[number->second];
      const auto [position, is_first] = group.positions.emplace(atom, group.terms.size());
      if (is_first) group.terms.push_back({atom});
      group.terms[position->second].weight += scaled.weight;
      group.terms[position->second].magnitude += std::abs(scaled.weight);
    };
    for (std::vector<Scaled> pending{{root}}; !pending.empty();) {
      Scaled next = std::move(pending.back());
      pending.pop_back();
      const Node node = next.node;
      const bool may_open = node == root || uses_.at(node) == 1 || (opens_shared_ && ++visits_ < max_expanded_terms);
      if (pace(node) < pace(root)) {
        scale(next, node, 1);
        add(next, literal(1));
      } else if (!is_linear(node) || !may_open) {
        add(next, (*this)(node));
      } else if (node->op == Op::multiply || node->op == Op::divide) {
        const int slower = pace(node.operand(1)) < pace(node) ? 1 : 0;
        scale(next, node.operand(slower), node->op == Op::divide ? -1 : 1);
        pending.push_back({node.operand(1 - slower), next.weight, std::move(next.coefficient)});
      } else {
        pending.push_back({node->operands.back(), node->op == Op::add ? next.weight : -next.weight, next.coefficient});
        if (node->op != Op::negate) pending.push_back({node.operand(0), next.weight, std::move(next.coefficient)});
      }
    }
    return groups;
  }

  bool is_uniform(int factor) const { return pace(factors_[factor]) == Pace::uniform; }

  // What is the same at all points comes first, where it costs nothing.
  Node product(double weight, const Coefficient& coefficient) {
    Node result = literal(weight);
    for (const bool uniform : {true, false}) {
      Node below = literal(1);
      for (const auto& [factor, power] : coefficient) {
        if (is_uniform(factor) != uniform) continue;
        const Node base = factors_[factor];  // a copy, since factorising it may add factors
        Node& side = power > 0 ? result : below;
        side = side * pointwise(Op::power, {(*this)(base), literal(std::abs(power))});
      }
      result = result / below;
    }
    return result;
  }

  // What needs no product comes first, so that every product can be fused with an addition.
  static Node total(std::vector<Node> parts) {
    std::ranges::stable_partition(
        parts, [](const Node& part) { return (part->op == Op::negate ? part.operand(0) : part)->op != Op::multiply; });
    Node sum = literal(0);
    for (const Node& part : parts) sum += part;
    return sum;
  }

  Node weighted(const Group& group) {
    std::vector<std::pair<double, Node>> sums;  // of the atoms that have each weight, or its negative
    for (const Term& term : group.terms) {
      const auto weight = static_cast<double>(term.weight);
      if (std::isfinite(weight) && std::abs(weight) <= weight_rounding * term.magnitude) continue;
      const auto same = std::ranges::find_if(
          sums, [&](const auto& sum) { return std::abs(std::abs(weight / sum.first) - 1) <= weight_rounding; });
      if (same == sums.end()) {
        sums.emplace_back(weight, term.atom);
      } else {
        same->second += (weight > 0) == (same->first > 0) ? term.atom : -term.atom;
      }
    }
    const bool joins_weights = sums.size() == 1 || std::ranges::all_of(group.coefficient, [&](const auto& factor) {
                                 return is_uniform(factor.first);
                               });
    std::vector<Node> parts;
    parts.reserve(sums.size());
    for (const auto& [weight, atoms] : sums) {
      const Node factor = joins_weights ? product(std::abs(weight), group.coefficient) : literal(std::abs(weight));
      parts.push_back(weight < 0 ? -(factor * atoms) : factor * atoms);
    }
    return joins_weights ? total(parts) : product(1, group.coefficient) * total(parts);
  }

  static int shared_power(const Coefficient& coefficient, int factor, int power) {
    const auto own = coefficient.find(factor);
    if (own == coefficient.end()) return 0;
    return power > 0 ? std::clamp(own->second, 0, power) : std::clamp(own->second, power, 0);
  }

  // Horner's scheme, on the factor that most groups share.
  Node nested(std::vector<Group> groups) {
    std::vector<Node> parts;
    while (!groups.empty()) {
      std::map<std::pair<int, int>, int> counts;
      for (const Group& group : groups) {
        for (const auto& [factor, power] : group.coefficient)
          counts[{factor, power > 0 ? 1 : -1}] += is_uniform(factor) ? 0 : 1;
      }
      const auto best = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
      if (best == counts.end() || best->second < 2) break;
      const auto sharers = std::ranges::stable_partition(groups, [&](const Group& group) {
        return shared_power(group.coefficient, best->first.first, best->first.second) == 0;
      });
      std::vector<Group> inner(std::make_move_iterator(sharers.begin()), std::make_move_iterator(sharers.end()));
      groups.erase(sharers.begin(), sharers.end());

      Coefficient common;
      for (auto [factor, power] : inner[0].coefficient) {
        for (const Group& group : inner) power = shared_power(group.coefficient, factor, power);
        if (power != 0 && !is_uniform(factor)) common.emplace(factor, power);
      }
      for (Group& group : inner) {
        for (const auto& [factor, power] : common) raise(group.coefficient, factor, -power);
      }
      const Node shared = product(1, common);
      parts.push_back(shared * nested(std::move(inner)));
    }
    parts.reserve(parts.size() + groups.size());
    for (const Group& group : groups) parts.push_back(weighted(group));
    return total(parts);
  }

  NodeMap<Variation> varies_;
  NodeMap<int> uses_;
  bool opens_shared_;
  int visits_ = 0;
  NodeMap<Node> done_;
  std::vector<Node> factors_;
  NodeMap<int> factor_numbers_;
};

}  // namespace

std::int64_t stepping_cost(std::span<const Node> roots, std::span<const GridArray> arrays) {
  std::vector<Node> slow;
  for (const auto& [node, variation] : variations(roots, arrays)) {
    if (variation.is_steady || variation.axes == 0) slow.push_back(node);
  }
  return flops_per_point(roots, arrays) + count_flops(roots) - count_flops(slow);
}

std::vector<Node> factorise_weights(std::span<const Node> roots, std::span<const GridArray> arrays) {
  std::vector<Node> best(roots.begin(), roots.end());
  std::int64_t least = stepping_cost(best, arrays);
  for (const bool opens_shared : {false, true}) {
    WeightFactoriser factorise(roots, arrays, opens_shared);
    std::vector<Node> trial(roots.begin(), roots.end());
    for (Node& root : trial) root = factorise(root);
    if (const std::int64_t cost = stepping_cost(trial, arrays); cost <= least) {
      least = cost;
      best = std::move(trial);
    }
  }
  return best;
}

void factorise_weights(Stencils& stencils) {
  for (Sweep& sweep : stencils.sweeps) {
    std::vector<Node> values;
    values.reserve(sweep.temporaries.size() + sweep.stores.size());
    for (const Assignment& temporary : sweep.temporaries) {
      values.push_back(factorise_weights({&temporary.value, 1}, stencils.arrays)[0]);
    }
    std::ranges::move(factorise_weights(values_of(sweep.stores), stencils.arrays), std::back_inserter(values));
    sweep.set_values(values);
  }
}

}  // namespace weft::kernels
