// A table that is a Kronecker product is applied one factor at a time. Indices are split into one for each factor.
#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/passes/monomials.hpp>
#include <weft/kernels/passes/product_contraction.hpp>
#include <weft/kernels/traversal.hpp>

#include <map>
#include <set>

namespace weft::kernels {
namespace {

bool is_product(const Node& node) {
  return node->op == Op::table && !node->table->factors.empty() && node->offset.terms.size() == 2;
}

std::vector<int> factor_extents(const Node& product, int axis) {
  std::vector<int> extents;
  for (const TableFactor& factor : product->table->factors) extents.push_back(axis == 0 ? factor.rows : factor.columns);
  return extents;
}

// The parts of each index, fastest first.
using Splits = std::map<Index, std::vector<Index>>;

// Loops nest by the age of their indices, so the slowest parts are made first.
Splits splits_of(const Kernel& kernel) {
  std::map<Index, std::vector<int>> extents;
  std::size_t most = 0;
  for (const Node& node : post_order(kernel.values())) {
    if (!is_product(node)) continue;
    for (const int axis : {0, 1}) extents.try_emplace(node->offset.terms[axis].index, factor_extents(node, axis));
    most = std::max(most, node->table->factors.size());
  }
  Splits splits;
  for (std::size_t k = most; k-- > 0;) {
    for (const auto& [index, parts] : extents) {
      if (k < parts.size()) splits[index].insert(splits[index].begin(), Index(parts[k]));
    }
  }
  return splits;
}

class SumFactoriser {
 public:
  SumFactoriser(const Splits& splits, std::set<Index> collocated)
      : splits_(splits), collocated_(std::move(collocated)) {}

  Kernel operator()(const Kernel& kernel) {
    const auto children = [&](const Node& node) -> std::span<const Node> {
      if (node->op != Op::sum || !splits_.contains(node.summed_index())) return node->operands;
      auto& [monomials, needs] = sums_[node];
      monomials = multiplied_out(node.operand(0), node.free_indices());
      for (const Monomial& term : monomials) {
        needs.push_back(term.coefficient);
        if (!has_product_factors(term, node.summed_index())) std::ranges::copy(term.factors, std::back_inserter(needs));
      }
      return needs;
    };
    NodeSet visited;
    for (const Node& node : post_order(kernel.values(), children, visited)) done_.emplace(node, from_parts(node));
    Kernel result{kernel.parameters};
    for (const auto& [argument, offset, value] : kernel.stores)
      result.stores.push_back({argument, split(offset), done_.at(value)});
    return result;
  }

 private:
  Offset split(const Offset& offset) const {
    Offset result{offset.constant};
    for (auto [index, stride] : offset.terms) {
      for (const Index part : splits_.contains(index) ? splits_.at(index) : std::vector{index}) {
        result.terms.push_back({part, stride});
        stride *= part.extent();
      }
    }
    return result;
  }

  bool has_product_factors(const Monomial& term, Index summed) const {
    const auto fits = [&](const Node& factor, int axis) {
      return std::ranges::equal(splits_.at(factor->offset.terms[axis].index), factor_extents(factor, axis), {},
                                &Index::extent);
    };
    return !term.factors.empty() && std::ranges::all_of(term.factors, [&](const Node& factor) {
      return is_product(factor) && factor.depends_on(summed) && fits(factor, 0) && fits(factor, 1);
    });
  }

  Node from_parts(const Node& node) const {
    if (sums_.contains(node)) return contracted(sums_.at(node).first, node.summed_index());
    if (node->op == Op::load || node->op == Op::table) return with_offset(node, split(node->offset));
    std::vector<Node> operands = node->operands;
    for (Node& operand : operands) operand = done_.at(operand);
    return rebuilt(node, std::move(operands));
  }

  Node contracted(const std::vector<Monomial>& monomials, Index summed) const {
    std::map<std::vector<Index>, std::vector<ProductTerm>> by_outputs;
    Node rest = literal(0);
    bool is_collocated = false;
    for (const Monomial& term : monomials) {
      Node value = done_.at(term.coefficient);
      if (!has_product_factors(term, summed)) {
        for (const Node& factor : term.factors) value = value * done_.at(factor);
        rest += value;
        continue;
      }
      std::vector<Index> outputs;
      ProductTerm product{{}, value};
      for (const Node& factor : term.factors) {
        const bool sums_rows = factor->offset.terms[0].index == summed;
        outputs.push_back(factor->offset.terms[sums_rows ? 1 : 0].index);
        product.tables.push_back({factor->table.get(), sums_rows});
        is_collocated = collocated_.contains(factor->offset.terms[1].index);
      }
      by_outputs[outputs].push_back(std::move(product));
    }
    for (const Index part : splits_.at(summed)) rest = sum(part, rest);
    for (const auto& [outputs, terms] : by_outputs) {
      std::vector<std::vector<Index>> parts;
      for (const Index output : outputs) parts.push_back(splits_.at(output));
      rest += contract_products(terms, parts, splits_.at(summed), is_collocated);
    }
    return rest;
  }

  const Splits& splits_;
  std::set<Index> collocated_;  // the columns of the tables whose derivatives are taken at the points
  NodeMap<std::pair<std::vector<Monomial>, std::vector<Node>>> sums_;
  NodeMap<Node> done_;
};

}  // namespace

Kernel factorise_sums(const Kernel& kernel) {
  const Splits splits = splits_of(kernel);
  if (splits.empty()) return kernel;
  std::set<Index> collocated;
  Kernel best = SumFactoriser(splits, collocated)(kernel);
  for (const auto& [index, parts] : splits) {
    collocated.insert(index);
    Kernel trial = SumFactoriser(splits, collocated)(kernel);
    if (count_flops(trial.values()) < count_flops(best.values())) {
      best = std::move(trial);
    } else {
      collocated.erase(index);
    }
  }
  // Passing values on through arrays has a price, and small kernels gain more from being written out.
  constexpr double least_gain = 1.25;
  const bool gains =
      least_gain * static_cast<double>(count_flops(best.values())) < static_cast<double>(count_flops(kernel.values()));
  return gains ? fold_tables(best) : kernel;
}

}  // namespace weft::kernels
