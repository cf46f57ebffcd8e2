#include <weft/solvers/norms.hpp>

#include <weft/forms/assembly/assemble.hpp>
#include <weft/forms/language/calculus.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/solvers/methods/finer_rule.hpp>

#include <cmath>

namespace weft {
namespace {

Form squared_norm(const Expr& value, Norm kind, const Measure& measure) {
  if (kind == Norm::L2) return inner(value, value) * measure;
  const Expr derivative = kind == Norm::H1 ? grad(value) : kind == Norm::Hdiv ? div(value) : curl(value);
  return (inner(value, value) + inner(derivative, derivative)) * measure;
}

}  // namespace

double norm(const Expr& value, Norm kind, const Measure& measure) {
  return std::sqrt(assemble_scalar(squared_norm(value, kind, measure)));
}

double errornorm(const Expr& exact, const Expr& approximation, Norm kind, const Measure& measure) {
  const Expr error = exact - approximation;
  return norm(
      error, kind,
      measure.given_degree ? measure : measure.degree(solvers::degree_of(squared_norm(error, kind, measure), 6)));
}

}  // namespace weft
