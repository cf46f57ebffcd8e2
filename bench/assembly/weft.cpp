// One case of the assembly suite, given as JSON. Matrices are PETSc's AIJ, and zeroing is timed too.
#include <weft/weft.hpp>

#include <nlohmann/json.hpp>

#include <iostream>

#include "measure.hpp"
#include "meshes.hpp"

using namespace weft;
using nlohmann::json;

namespace {

Element make_element(const std::string& form, int degree) {
  if (form == "sipg") return DG(degree);
  if (form == "stokes") return Lagrange(degree, {3}) * Lagrange(degree - 1);
  if (form == "maxwell") return N1curl(degree);
  if (form == "cahn_hilliard") return Lagrange(degree) * Lagrange(degree);
  return form == "mass" || form == "helmholtz" ? Lagrange(degree) : Lagrange(degree, {3});
}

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

Expr hooke_stress(const Expr& strain) { return 2 * 1.5 * strain + 2.25 * tr(strain) * Identity(3); }

Form residual(const std::string& name, const Function& u, const Function& old, const Expr& weight, const Measure& dx) {
  const TestFunction v(u.space());
  if (name == "mass") return weight * u * v * dx;
  if (name == "helmholtz") return weight * (inner(grad(u), grad(v)) + u * v) * dx;
  if (name == "elasticity") return weight * inner(hooke_stress(sym(grad(u))), sym(grad(v))) * dx;
  if (name == "hyperelasticity") {
    const Expr F = Identity(3) + grad(u), strain = (dot(transpose(F), F) - Identity(3)) / 2;
    return weight * inner(dot(F, hooke_stress(strain)), grad(v)) * dx;
  }
  if (name == "burgers") return (inner(20 * (u - old) + dot(grad(u), u), v) + 0.01 * inner(grad(u), grad(v))) * dx;
  if (name == "maxwell") return (inner(curl(u), curl(v)) + inner(u, v)) * dx;
  if (name == "stokes") {
    const auto [w, p] = split<2>(u);
    const auto [z, q] = split<2>(v);
    return (inner(grad(w), grad(z)) - p * div(z) - q * div(w)) * dx;
  }
  if (name == "sipg") {
    const Expr n = FacetNormal(u.space().mesh()), penalty = 10 / avg(CellDiameter(u.space().mesh()));
    const Expr coupling =
        penalty * dot(jump(u, n), jump(v, n)) - dot(avg(grad(u)), jump(v, n)) - dot(jump(u, n), avg(grad(v)));
    return inner(grad(u), grad(v)) * dx + coupling * dS;
  }
  if (name == "neohookean") {
    const Expr F = Identity(3) + grad(u), log_J = ln(det(F));
    const Expr energy = 3.8 / 2 * (inner(F, F) - 3) - 3.8 * log_J + 5.7 / 2 * pow(log_J, 2);
    return derivative(energy * dx.degree(4), u);
  }
  const Expr c = variable(u[0]), slope = diff(100 * pow(c, 2) * pow(1 - c, 2), c);
  const Expr transport = (u[0] - old[0]) * v[0] + 5e-6 * inner(grad(0.5 * old[1] + 0.5 * u[1]), grad(v[0]));
  return (transport + (u[1] - slope) * v[1] - 0.01 * inner(grad(u[0]), grad(v[1]))) * dx;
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
  const FunctionSpace space(mesh, make_element(spec["form"], spec["degree"]));
  const int degree = spec.value<int>("held_degree", spec["degree"]);
  const Function u = polynomial(space, degree, 0.5), right = polynomial(space, degree, 1),
                 left = polynomial(space, degree, 2);
  const Expr weight = coefficients(mesh, degree, spec.value("coefficients", 0));
  const Form F = residual(spec["form"], u, right, weight, spec.contains("rule") ? dx.degree(spec["rule"]) : dx),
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
