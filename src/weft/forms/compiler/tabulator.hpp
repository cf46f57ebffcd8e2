#pragma once

#include <weft/forms/compiler/kernel_interface.hpp>
#include <weft/mesh/points.hpp>

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace weft {

/// Evaluates pulled-back expressions at a set of reference points, through tables of basis functions.
class Tabulator {
 public:
  /// `points` has shape (points, dimension), on a reference cell of this shape: that of a cell or of the kernel's
  /// facets.
  Tabulator(const KernelInterface& interface, CellType shape, std::vector<double> points);

  /// Counts the points.
  kernels::Index point() const { return point_; }

  /// The basis functions behind a terminal, at point(), counted by `function`.
  kernels::Node basis(const Terminal& terminal, kernels::Index function) const;

  /// Replaces the symbols of functions, constants and coordinates, and leaves those of arguments.
  std::vector<kernels::Node> evaluate_inputs(std::span<const kernels::Node> roots);

  /// The same, with coordinates that are exact along any axis in which a point's edge or face does not extend.
  /// A node on the side x = 1 then has x == 1, and `sqrt(1 - x)` is not NaN there.
  std::vector<kernels::Node> evaluate_at_nodes(std::span<const kernels::Node> roots);

 private:
  const ReferenceElement& reference_of(const Terminal& terminal) const;
  std::vector<meshing::Point> points_in_cell(Side side) const;
  bool gains_by_closed_form(const Terminal& terminal) const;
  kernels::Node multilinear_value(const Terminal& terminal) const;
  kernels::Node exact_coordinate(const Terminal& terminal);
  kernels::Node value_of(const Terminal& terminal);
  kernels::Index unknown_index(int count) { return unknown_indices_.try_emplace(count, count).first->second; }

  const KernelInterface& interface_;
  CellType shape_;
  std::vector<double> points_;
  kernels::Index point_;
  bool is_at_nodes_ = false;
  std::map<int, kernels::Index> unknown_indices_;  // by extent, so that sums of one length share a loop
};

}  // namespace weft
