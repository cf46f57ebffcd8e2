#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/passes/monomials.hpp>
#include <weft/kernels/passes/sampling.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft::kernels {
namespace {

// A smaller product does better with its loops written out.
constexpr int least_side = 10;
constexpr std::int64_t least_multiplications = 4000;

bool is_same_table(const Node& a, const Node& b) { return a->table->values == b->table->values; }

bool is_symmetric(const std::vector<Monomial>& terms) {
  return std::ranges::all_of(terms, [&](const Monomial& term) {
    return std::ranges::any_of(terms, [&](const Monomial& other) {
      return term.coefficient == other.coefficient && is_same_table(term.factors[0], other.factors[1]) &&
             is_same_table(term.factors[1], other.factors[0]);
    });
  });
}

// Takes the monomials that have a whole table for the rows and one for the columns.
Node take_product(Contraction& contraction, Index row, Index column) {
  const Index point = contraction.index;
  const auto stays = [&](const Monomial& term) {
    return term.factors.size() != 2 || !has_known_factors(term) ||
           term.factors[0]->offset != Offset::row_major({point, row}) ||
           term.factors[1]->offset != Offset::row_major({point, column});
  };
  std::vector<Monomial> terms;
  std::ranges::remove_copy_if(contraction.monomials, std::back_inserter(terms), stays);
  std::vector<Node> tables, operands;
  for (const auto& [factors, coefficient] : terms) {
    const auto place = std::ranges::find(tables, factors[0]) - tables.begin();
    if (place == std::ssize(tables)) {
      tables.push_back(factors[0]);
      operands.push_back(literal(0));
    }
    operands[place] += coefficient * factors[1];
  }
  if (std::ssize(tables) * volume({point, row, column}) < least_multiplications) return literal(0);
  std::erase_if(contraction.monomials, std::not_fn(stays));
  std::vector<double> matrices;
  for (const Node& left : tables) std::ranges::copy(table_values(left, {row, point}), std::back_inserter(matrices));
  return matrix_product(std::move(matrices), row, point, std::move(operands),
                        row.extent() == column.extent() && is_symmetric(terms));
}

}  // namespace

Kernel form_matrix_products(const Kernel& kernel) {
  std::vector<Node> values = kernel.values();
  std::vector<Expansion> expansions = expand(values);
  for (std::size_t s = 0; s < values.size(); ++s) {
    const Indices axes = values[s].free_indices();
    if (axes.size() != 2 || std::min(axes[0].extent(), axes[1].extent()) < least_side) continue;
    Node products = literal(0);
    for (Contraction& contraction : expansions[s].contractions) products += take_product(contraction, axes[0], axes[1]);
    if (!products.is(0)) values[s] = products + factorised({expansions[s]}).front();
  }
  return kernel.with_values(values);
}

}  // namespace weft::kernels
