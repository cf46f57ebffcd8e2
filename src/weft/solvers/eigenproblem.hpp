#pragma once

#include <weft/solvers/solver_options.hpp>

namespace weft {

struct EigenOptions {
  /// The eigenfunctions meet these. Their values must be zero.
  Conditions bcs;

  /// How many eigenvalues to find, and what they are to be nearest to.
  int count = 1;
  double target = 0;

  /// SLEPc's options, such as "-eps_monitor", and their prefix, as for other solvers.
  std::string options;
  std::string prefix;
};

struct Eigenpair {
  double value;
  Function function;

  /// Only a problem that is not symmetric may have these.
  double imaginary_value = 0;
  std::optional<Function> imaginary_function;
};

/// Solves a(u, v) = lambda m(u, v) for all v, and returns the pairs by increasing real part. If both forms are
/// symmetric and `m` is not negative, the functions are orthonormal in `m`. Collective.
std::vector<Eigenpair> solve_eigenproblem(const Form& a, const Form& m, const EigenOptions& options = {});

}  // namespace weft
