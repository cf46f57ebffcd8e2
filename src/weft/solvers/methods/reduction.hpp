#pragma once

#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/conditions/conditions.hpp>
#include <weft/solvers/conditions/elimination.hpp>

#include <petscmat.h>

#include <memory>
#include <optional>
#include <span>

namespace weft::solvers {

/// The functions that meet Dirichlet conditions and multi-point constraints together, as u = K x + offsets. K is
/// square, so that reduced systems keep the layout of the space: its columns of constrained unknowns are zero. Rank 0
/// eliminates, since chains of ties may cross any ranks. All calls are collective.
class Reduction {
 public:
  Reduction(const FunctionSpace& space, const Conditions& conditions);

  /// None if all conditions are Dirichlet's, which need no K.
  static std::shared_ptr<const Reduction> of(const FunctionSpace& space, const Conditions& conditions);

  /// The owned unknowns that are prescribed or follow others, in increasing order.
  const std::vector<std::int32_t>& constrained() const { return constrained_; }

  /// Those of the constrained unknowns, given a function with the values of the Dirichlet conditions. Throws if the
  /// conditions contradict each other.
  std::vector<double> offsets(const Function& prescribed) const;

  /// These multiply the owned entries of a vector by K, and by its transpose.
  void expand(std::span<double> unknowns) const;
  void reduce(std::span<double> residual) const;

  /// K^T A K, and the same again into an earlier result.
  Handle<Mat> reduced(Mat matrix) const;
  void reduce_again(Mat matrix, Mat result) const;

  /// Adds ones to the diagonal in the constrained rows.
  void make_regular(const Handle<Mat>& reduced) const;

 private:
  void distribute_rows(const FunctionSpace& space);
  void multiply_in_place(PetscErrorCode (*multiply)(Mat, Vec, Vec), std::span<double> values) const;

  Conditions conditions_;
  std::vector<std::int32_t> prescribed_, constrained_;
  std::optional<Elimination> elimination_;   // on rank 0
  AdjacencyList<std::size_t> rows_by_rank_;  // its rows, in the order of each rank's constrained unknowns
  Handle<Mat> k_;
  Handle<Vec> input_, output_;
};

}  // namespace weft::solvers
