#pragma once

#include <weft/stencils/language/symbol.hpp>

#include <map>

namespace weft::stencils {

/// Turns expressions into loads of neighbours, with a finite difference for each derivative.
class Discretiser {
 public:
  explicit Discretiser(Grid grid) : grid_(std::move(grid)) {}

  /// An expression at a place that is some half cells from the point.
  Node at(const Node& expression, const Shift& half_cells);

  /// The array for a symbol, which is new if the symbol is.
  int array_of(const Node& symbol);

  std::vector<Node> symbols;  ///< of each array
  std::vector<kernels::GridArray> arrays;

 private:
  Node symbol_at(const Node& node, const Shift& parity);
  Node derivative_at(const Node& label, const Shift& parity);

  Grid grid_;
  std::map<Shift, kernels::NodeMap<Node>> known_;  // within half a cell
};

}  // namespace weft::stencils
