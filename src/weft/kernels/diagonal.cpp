#include <weft/kernels/diagonal.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/passes/monomials.hpp>
#include <weft/kernels/passes/sampling.hpp>
#include <weft/kernels/traversal.hpp>

#include <numeric>

namespace weft::kernels {
namespace {

std::vector<double> entrywise_product(std::vector<double> a, const std::vector<double>& b) {
  std::ranges::transform(a, b, a.begin(), std::multiplies());
  return a;
}

Node product_table(const Node& a, const Node& b, const std::vector<Index>& axes) {
  std::vector<TableFactor> factors = a->table->factors;
  if (factors.size() != b->table->factors.size()) factors.clear();
  for (std::size_t k = 0; k < factors.size(); ++k)
    factors[k] = {factors[k].rows, factors[k].columns,
                  entrywise_product(factors[k].values, b->table->factors[k].values)};
  return table(entrywise_product(table_values(a, axes), table_values(b, axes)), axes, std::move(factors));
}

}  // namespace

Node diagonal(const Node& matrix, Index row, Index column) {
  const Expansion expansion = expand({matrix}).front();
  Node result = renamed(expansion.rest, column, row);
  for (const auto& [point, monomials] : expansion.contractions) {
    Node term = literal(0);
    for (const Monomial& monomial : monomials) {
      std::vector<Node> factors = monomial.factors;
      for (Node& factor : factors) factor = renamed(factor, column, row);
      if (factors.size() == 2 && has_known_factors(monomial))
        factors = {product_table(factors[0], factors[1], {point, row})};
      term += std::accumulate(factors.begin(), factors.end(), monomial.coefficient, std::multiplies());
    }
    result += sum(point, term);
  }
  return result;
}

}  // namespace weft::kernels
