#include <weft/kernels/passes/product_contraction.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/denoise.hpp>
#include <weft/kernels/traversal.hpp>

#include <Eigen/QR>

#include <numeric>
#include <optional>
#include <utility>

namespace weft::kernels {
namespace {

using Entries = std::vector<double>;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// With the summed axis last.
Entries facing(const Entries& values, int rows, bool sums_rows) {
  if (!sums_rows) return values;
  const RowMajor transposed = RowMajor::Map(values.data(), rows, std::ssize(values) / rows).transpose();
  return {transposed.data(), transposed.data() + transposed.size()};
}

// For each factor, the matrix from its input to all its outputs.
struct FactoredTerm {
  std::vector<Entries> matrices;
  Node value;
};

FactoredTerm factored(const ProductTerm& term, const std::vector<Index>& inputs) {
  FactoredTerm result{{}, term.value};
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const std::size_t width = inputs[k].extent();
    Entries matrix(width, 1);
    for (const auto& [table, sums_rows] : term.tables) {
      const Entries own = facing(table->factors[k].values, table->factors[k].rows, sums_rows),
                    earlier = std::exchange(matrix, {});
      for (std::size_t row = 0; row < earlier.size(); row += width) {
        for (std::size_t entry = 0; entry < own.size(); ++entry)
          matrix.push_back(earlier[row + entry % width] * own[entry]);
      }
    }
    result.matrices.push_back(std::move(matrix));
  }
  return result;
}

// The first of `axes` is contracted last, once for all the terms that have the same matrix there.
Node contract_axes(std::vector<FactoredTerm> terms, std::span<const int> axes,
                   const std::vector<std::vector<Index>>& outputs, const std::vector<Index>& inputs) {
  if (axes.empty()) {
    Node total = literal(0);
    for (const FactoredTerm& term : terms) total += term.value;
    return total;
  }
  const int axis = axes[0];
  Entries matrices;
  std::vector<Node> operands;
  while (!terms.empty()) {
    const Entries matrix = terms.front().matrices[axis];
    const auto alike =
        std::ranges::stable_partition(terms, [&](const FactoredTerm& term) { return term.matrices[axis] != matrix; });
    matrices.insert(matrices.end(), matrix.begin(), matrix.end());
    operands.push_back(contract_axes({alike.begin(), alike.end()}, axes.subspan(1), outputs, inputs));
    terms.erase(alike.begin(), alike.end());
  }
  std::vector<Index> own;
  own.reserve(outputs.size());
  for (const std::vector<Index>& parts : outputs) own.push_back(parts[axis]);
  return transform(std::move(matrices), std::move(own), inputs[axis], std::move(operands));
}

// Lines of two need no arrays: each is a difference, or a blend that costs one multiply-add.
Node blended(const Node& value, const std::vector<TableFactor>& factors, std::span<const int> axes,
             const std::vector<Index>& points, const std::vector<Index>& inputs) {
  if (axes.empty()) return value;
  const int axis = axes[0];
  const auto end = [&](int k) {
    const auto fixed = [&](const Offset& offset) { return offset.with_value(inputs[axis], k); };
    return blended(rewrite_offsets({&value, 1}, inputs[axis], fixed).front(), factors, axes.subspan(1), points, inputs);
  };
  const Entries weights = facing(factors[axis].values, factors[axis].rows, true);
  const Entries low(weights.begin(), weights.begin() + factors[axis].rows),
      high(weights.begin() + factors[axis].rows, weights.end());
  const auto weight = [&](const Entries& values) {
    return std::ranges::count(values, values[0]) == std::ssize(values) ? literal(values[0])
                                                                       : table(values, {points[axis]});
  };
  for (const double total : {0.0, 1.0}) {
    // Where a weight is 0, the other end's value must come through exactly.
    const auto adds_up = [&](double a, double b) { return a != 0 && std::abs(a + b - total) < 1e-15; };
    if (std::ranges::equal(low, high, adds_up)) return literal(total) * end(0) + weight(high) * (end(1) - end(0));
  }
  return weight(low) * end(0) + weight(high) * end(1);
}

// The square matrix that turns a factor's base into its values, if the base has enough rows to tell.
std::optional<Entries> derivative_at_rows(const TableFactor& factor) {
  const auto base = RowMajor::Map(factor.base.data(), factor.rows, factor.columns),
             values = RowMajor::Map(factor.values.data(), factor.rows, factor.columns);
  if (factor.rows < factor.columns) return std::nullopt;
  const Eigen::ColPivHouseholderQR<Eigen::MatrixXd> qr(base);
  if (qr.rank() < factor.columns) return std::nullopt;
  const RowMajor derivative = values * qr.solve(Eigen::MatrixXd::Identity(factor.rows, factor.rows));
  if (!(derivative.norm() * base.norm() < 1e3 * values.norm())) return std::nullopt;  // it would amplify rounding
  Entries entries(derivative.data(), derivative.data() + derivative.size());
  denoise(entries);
  return entries;
}

// Applies the terms' derivatives between values at the points, and adds them up.
std::optional<Node> differentiated(const std::vector<ProductTerm>& terms, const std::vector<Index>& points) {
  std::vector<Entries> last_matrices(points.size());
  std::vector<std::vector<Node>> last_operands(points.size());
  Node total = literal(0);
  for (const ProductTerm& term : terms) {
    const auto& [table, sums_rows] = term.tables[0];
    Node value = term.value;
    std::optional<std::pair<std::size_t, Entries>> pending;
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (table->factors[k].base.empty()) continue;
      const std::optional<Entries> matrix = derivative_at_rows(table->factors[k]);
      if (!matrix) return std::nullopt;
      if (pending) value = transform(pending->second, {points[pending->first]}, points[pending->first], {value});
      pending = {k, facing(*matrix, points[k].extent(), sums_rows)};
    }
    if (!pending) {
      total += value;
      continue;
    }
    std::ranges::copy(pending->second, std::back_inserter(last_matrices[pending->first]));
    last_operands[pending->first].push_back(value);
  }
  // Each axis adds to what the faster ones have given, so that only one whole array passes between them.
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (last_operands[k].empty()) continue;
    if (!total.is(0)) {
      const RowMajor identity = RowMajor::Identity(points[k].extent(), points[k].extent());
      last_matrices[k].insert(last_matrices[k].end(), identity.data(), identity.data() + identity.size());
      last_operands[k].push_back(total);
    }
    total = transform(last_matrices[k], {points[k]}, points[k], last_operands[k]);
  }
  return total;
}

std::vector<Entries> bases_of(const ProductTerm& term) {
  std::vector<Entries> bases;
  for (const TableFactor& factor : term.tables[0].table->factors)
    bases.push_back(facing(factor.base.empty() ? factor.values : factor.base, factor.rows, term.tables[0].sums_rows));
  return bases;
}

}  // namespace

Node contract_products(const std::vector<ProductTerm>& terms, const std::vector<std::vector<Index>>& outputs,
                       const std::vector<Index>& inputs, bool collocated) {
  const ProductTerm& first = terms[0];
  const std::vector<TableFactor>& factors = first.tables[0].table->factors;
  const bool to_points = !first.tables[0].sums_rows,
             is_evaluation = to_points && terms.size() == 1 && outputs.size() == 1;
  std::vector<int> axes(inputs.size());
  std::iota(axes.begin(), axes.end(), 0);
  const bool is_gathered = first.value->op == Op::load ||
                           (is_pointwise(first.value->op) && std::ranges::all_of(first.value->operands, is_leaf));
  if (is_evaluation && is_gathered && std::ranges::all_of(inputs, [](Index input) { return input.extent() == 2; })) {
    std::ranges::stable_partition(axes,
                                  [&](int axis) { return factors[axis].base.empty(); });  // differences come first
    return blended(first.value, factors, axes, outputs[0], inputs);
  }
  // The slowest axis is contracted next to the points, so that the other stages go plane by plane.
  if (to_points) std::ranges::reverse(axes);
  const std::vector<Entries> bases = bases_of(first);
  const auto has_same_base = [&](const ProductTerm& term) { return bases_of(term) == bases; };
  if (collocated && is_evaluation) {
    const Node values = contract_axes({{bases, first.value}}, axes, outputs, inputs);
    if (const auto result = differentiated({{first.tables, values}}, outputs[0])) return *result;
  } else if (collocated && !to_points && outputs.size() == 1 && std::ranges::all_of(terms, has_same_base)) {
    if (const auto values = differentiated(terms, inputs))
      return contract_axes({{bases, *values}}, axes, outputs, inputs);
  }
  std::vector<FactoredTerm> all;
  all.reserve(terms.size());
  for (const ProductTerm& term : terms) all.push_back(factored(term, inputs));
  return contract_axes(std::move(all), axes, outputs, inputs);
}

}  // namespace weft::kernels
