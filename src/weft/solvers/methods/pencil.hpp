#pragma once

#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/methods/constraints.hpp>

#include <petscmat.h>

#include <complex>

namespace weft::solvers {

/// The two matrices of an eigenproblem, without the rows and columns of constrained unknowns. Whatever stood on their
/// diagonals would be an eigenvalue. All calls are collective.
class Pencil {
 public:
  /// Throws unless the values of the conditions are zero.
  Pencil(const Form& a, const Form& m, const Conditions& conditions);

  const Handle<Mat>& a() const { return a_; }
  const Handle<Mat>& m() const { return m_; }
  std::int64_t size() const { return size_; }

  /// The ratio of the matrices' norms, which is typical of the large eigenvalues.
  double scale() const { return a_norm_ / m_norm_; }

  /// Whether both are symmetric, and the diagonal of `m` is nowhere negative.
  bool is_self_adjoint() const;

  /// Whether `m` vanishes on all that is orthogonal to these vectors, which are orthonormal in it.
  bool is_exhausted_by(const std::vector<Vec>& vectors) const;

  /// By how much of their norms the matrices would have to change for this to be an eigenpair.
  double backward_error(std::complex<double> value, Vec real, Vec imaginary) const;

  Handle<Vec> new_vec() const;

  /// The function with these free unknowns.
  Function function_of(Vec vec, const std::string& name) const;

 private:
  FunctionSpace space_;
  Constraints constraints_;
  std::vector<std::int32_t> free_;
  std::int64_t size_;
  Handle<Mat> a_, m_;
  double a_norm_ = 0, m_norm_ = 0;
};

}  // namespace weft::solvers
