#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/passes/sampling.hpp>

#include <map>
#include <optional>

namespace weft::kernels {
namespace {

// A coefficient as `scale` times the sum over `index` of `basis` times `values`.
struct Evaluation {
  Node scale, basis, values;
  Index index;
};

std::optional<Evaluation> as_evaluation(const Node& coefficient, Index point) {
  constexpr int max_products = 16;  // a DAG of powers can hide exponentially many
  int products = 0;
  Node scale = literal(1);
  std::optional<Node> inner;
  for (std::vector<Node> pending{coefficient}; !pending.empty();) {
    const Node factor = pending.back();
    pending.pop_back();
    if (factor->op == Op::multiply && factor.depends_on(point) && ++products < max_products) {
      pending.insert(pending.end(), factor->operands.begin(), factor->operands.end());
    } else if (factor->op == Op::sum && factor.depends_on(point) && !inner) {
      inner = factor;
    } else {
      scale = scale * factor;
    }
  }
  if (!inner || inner->operand(0)->op != Op::multiply) return std::nullopt;
  Node basis = inner->operand(0).operand(0), values = inner->operand(0).operand(1);
  if (values.depends_on(point)) std::swap(basis, values);
  if (values.depends_on(point)) return std::nullopt;
  return Evaluation{scale, basis, values, inner->summed_index()};
}

std::optional<Node> swapped(Monomial term, Index point, Subspaces& subspaces) {
  if (term.factors.size() != 1) return std::nullopt;
  const auto evaluation = as_evaluation(term.coefficient, point);
  if (!evaluation) return std::nullopt;
  term = {{term.factors[0], evaluation->basis}, evaluation->scale};
  const Subspaces::Id subspace = subspaces.of(term.coefficient);
  if (!has_known_factors(term) || subspaces.dimension(subspace) != 1) return std::nullopt;

  const Sampling sampling(point, subspaces.interpolation(subspace));
  if (!sampling.can_afford(sampling.table_entries({&term, 1}))) return std::nullopt;
  const Monomial matrix = sampling.integrated({term}).front();
  return matrix.coefficient * sum(evaluation->index, matrix.factors[0] * evaluation->values);
}

}  // namespace

Kernel swap_sums(const Kernel& kernel) {
  std::vector<Expansion> expansions = expand(kernel.values());
  std::map<Index, Subspaces> along;
  for (Expansion& expansion : expansions) {
    for (Contraction& contraction : expansion.contractions) {
      Subspaces& subspaces = along.try_emplace(contraction.index, contraction.index).first->second;
      std::erase_if(contraction.monomials, [&](const Monomial& term) {
        const auto product = swapped(term, contraction.index, subspaces);
        if (product) expansion.rest += *product;
        return product.has_value();
      });
    }
  }
  const std::vector<Node> values = factorised(expansions);
  return count_flops(values) < count_flops(kernel.values()) ? kernel.with_values(values) : kernel;
}

}  // namespace weft::kernels
