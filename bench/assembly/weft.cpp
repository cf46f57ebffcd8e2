// One case of the assembly suite, given as JSON. Matrices are PETSc's AIJ, and zeroing is timed too.
#include <weft/weft.hpp>

#include <nlohmann/json.hpp>

#include <iostream>

#include "assembly/forms.hpp"
#include "measure.hpp"
#include "meshes.hpp"

using namespace weft;
using nlohmann::json;

namespace {

// It lies in the space, so products with it do not depend on the basis or the numbering.
Function polynomial(const FunctionSpace& space, int degree, double seed) {
  const SpatialCoordinate x(space.mesh());
  std::vector<Expr> components(space.component_count());
  for (int c = 0; c < space.component_count(); ++c) {
    components[c] = 0.1 * (1 + c) * pow(x[0] + seed * x[1], degree) + 0.05 * seed * pow(x[c % 3], std::min(degree, 1));
  }
  if (space.element().fields[0].scalar.family == Family::discontinuous) {
    components[0] *= Function(FunctionSpace(space.mesh(), DG(0))).interpolate(2 + sin(90 * (x[0] + seed * x[1])));
  }
  return Function(space).interpolate(space.shape().empty() ? components[0] : as_vector(components));
}

/// The product of so many scalar functions of the given degree.
Expr coefficients(const Mesh& mesh, int degree, int count) {
  Expr product = 1;
  for (int k = 0; k < count; ++k) product *= polynomial(FunctionSpace(mesh, Lagrange(degree)), degree, 0.25 + 0.5 * k);
  return product;
}

/// On a tiny mesh this is the time to compile the form, or to load it from the cache.
double first_use_seconds(const Form& a, const Mesh& mesh) {
  // What only a program's first form pays, such as starting PETSc, is left out.
  const FunctionSpace constants(mesh, DG(0));
  assemble_matrix(TrialFunction(constants) * TestFunction(constants) * dx);
  const bench::Stopwatch clock;
  assemble_matrix(a);
  return clock.seconds();
}

}  // namespace

int main(int argc, char** argv) {
  const json spec = json::parse(argv[argc - 1]);
  const Runtime runtime(--argc, argv);
  const Mesh mesh = bench::make_mesh(spec);
  const FunctionSpace space(mesh, bench::make_element(spec["form"], spec["degree"]));
  const int degree = spec.value<int>("held_degree", spec["degree"]);
  const Function u = polynomial(space, degree, 0.5), right = polynomial(space, degree, 1),
                 left = polynomial(space, degree, 2);
  const Expr weight = coefficients(mesh, degree, spec.value("coefficients", 0));
  const Form F = bench::residual(spec["form"], u, right, weight, spec.contains("rule") ? dx.degree(spec["rule"]) : dx),
             a = derivative(F, u);
  json result{{"cells", mesh.blocks()[0].cells.global_size()}};

  if (spec.contains("first_use")) {
    result["seconds"] = first_use_seconds(a, mesh);
  } else {
    const double patience = spec.value("patience", 1.0);
    const Matrix matrix = assemble_matrix(a);
    result["matrix_seconds"] = bench::median_seconds([&] { assemble_matrix(a, matrix); }, patience);
    result["matrix_value"] = dot(matrix * right, left);
    if (!spec.contains("matrix_only")) {
      const Vector vector = assemble_vector(F);
      result["vector_seconds"] = bench::median_seconds([&] { assemble_vector(F, vector); }, patience);
      result["vector_value"] = dot(vector, left);
    }
  }
  if (runtime.rank() == 0) std::cout << result << '\n';
}
