#pragma once

#include <weft/forms/assembly/function.hpp>
#include <weft/forms/elements/reference_element.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace weft::io {

/// The functions in turn, with each mixed one split into views of its fields.
std::vector<Function> fields_of(const std::vector<Function>& functions);

/// This rank's cells, with positions and values at equispaced nodes, of the highest degree among the geometry and some
/// functions. A function of Quadrature has its mean in each cell.
class NodalGrid {
 public:
  /// The functions must share a mesh. Collective.
  explicit NodalGrid(const std::vector<Function>& functions);

  const Mesh& mesh() const { return function_.space().mesh(); }
  int degree() const { return scalar_element().degree; }
  const ReferenceElement& element(int block) const;

  /// Each cell's nodes, in the order of element(block).
  const op2::Map& cell_nodes(int block) const { return function_.space().layout().cell_nodes[block]; }

  /// Nodes that other ranks own are included.
  std::int32_t node_count() const { return static_cast<std::int32_t>(rows_.size() / row_size_); }

  std::span<const double> position(std::int32_t node) const { return row(node).first(dimension_); }

  /// The entries of all the functions in turn.
  std::span<const double> values(std::int32_t node) const { return row(node).subspan(dimension_); }
  std::size_t value_count() const { return row_size_ - dimension_; }

 private:
  ScalarElement scalar_element() const { return function_.space().element().fields[0].scalar; }
  std::span<const double> row(std::int32_t node) const { return {rows_.data() + node * row_size_, row_size_}; }

  Function function_;
  op2::View<const double> rows_;
  std::size_t dimension_, row_size_;
};

}  // namespace weft::io
