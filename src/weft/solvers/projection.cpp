#include <weft/solvers/projection.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/solvers/linear_solver.hpp>
#include <weft/solvers/methods/finer_rule.hpp>

#include <algorithm>

namespace weft {

Function project(const Expr& value, const FunctionSpace& space, const SolverOptions& options) {
  return project(value, Function(space, "projection"), options);
}

Function project(const Expr& value, const Function& result, SolverOptions options) {
  if (value.shape() != result.shape()) {
    fail("an expression of shape {} cannot be projected into {}", to_string(value.shape()),
         to_string(result.space().element()));
  }
  if (options.prefix.empty()) options.prefix = "project";
  // A mass matrix scaled by its diagonal is well conditioned on any mesh. But one tolerance would be blind to all but
  // the largest of several fields.
  if (options.options.empty() && !result.space().element().is_mixed()) {
    options.options = "-ksp_type cg -pc_type jacobi -ksp_rtol 1e-14";
  }
  const TestFunction v(result.space());
  const Form mass = inner(TrialFunction(result.space()), v) * dx, load = inner(value, v) * dx;
  if (const std::optional<int> rule = required_degree(load.integrands()[0], load.scope())) {
    // Only with one rule on both sides do constants stay what they are.
    const int needed = estimate_degree(mass.integrands()[0], mass.scope());
    if (!required_degree(mass.integrands()[0], mass.scope()) && needed > *rule) {
      fail("Quadrature({}) has too few points to be projected into {}, which needs Quadrature({})", *rule,
           to_string(result.space().element()), needed);
    }
    solve(inner(TrialFunction(result.space()), v) * dx.degree(*rule) == load, result, options);
    return result;
  }
  // The estimate for a maths function does not grow with the element's degree, and would spoil its order.
  const int degree = std::max(solvers::degree_of(load), solvers::degree_of(mass, 2));
  solve(mass == inner(value, v) * dx.degree(degree), result, options);
  return result;
}

}  // namespace weft
