#pragma once

#include <weft/solvers/solver_options.hpp>

// Everything here is collective.
namespace weft {

/// The function of a space that is nearest to `value` in L2. The options' prefix is "project" unless they give one.
Function project(const Expr& value, const FunctionSpace& space, const SolverOptions& options = {});

/// The same, overwriting a function or a view. `value` may hold it.
Function project(const Expr& value, const Function& result, SolverOptions options = {});

}  // namespace weft
