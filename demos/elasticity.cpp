// A steel beam that is bent by a moment at its end, solved with algebraic multigrid.
//
//   elasticity
//   elasticity --size 12 --degree 1 -ksp_monitor
//
// Find the displacement u with  div(sigma(u)) = 0.  The traction on the right end grows linearly with the height, and
// the left end is held where the exact solution puts it. That solution is quadratic, so elements of degree 2 contain
// it, while linear ones are too stiff. The tip rises by  M L^2 / (2 E I).
#include "parts/command_line.hpp"

#include <weft/weft.hpp>

#include <fmt/format.h>

#include <filesystem>

using namespace weft;

namespace {

constexpr int slenderness = 8;
constexpr double side = 0.1, length = slenderness * side;  // m
constexpr double young = 210e9, poisson = 0.3;             // Pa
constexpr double moment = 1e4;                             // N m
constexpr double second_moment_of_area = side * side * side * side / 12;
constexpr double curvature = moment / (young * second_moment_of_area);

Expr stress(const Expr& u) {
  const double mu = young / (2 * (1 + poisson)), lambda = 2 * mu * poisson / (1 - 2 * poisson);
  return 2 * mu * sym(grad(u)) + lambda * div(u) * Identity(3);
}

}  // namespace

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  int size = 4, degree = 2;
  std::string output = "elasticity_output";
  demos::CommandLine command_line("Bends a beam, and compares it with the exact solution.");
  command_line.add("--size", size, 1, "Cells across the beam");
  command_line.add("--degree", degree, 1, "The degree of the Lagrange elements");
  command_line.add_text("--output", output, "The folder for the results");
  if (const auto status = command_line.parse(argc, argv)) return *status;

  const Mesh mesh =
      box(std::int64_t{slenderness} * size, size, size, {0, -side / 2, -side / 2}, {length, side / 2, side / 2});
  const auto [x, y, z] = split<3>(SpatialCoordinate(mesh));
  const Expr exact = curvature * as_vector({-x * z, poisson * y * z, (x * x + poisson * (z * z - y * y)) / 2});

  const FunctionSpace V(mesh, Lagrange(degree, {3}));
  const TrialFunction u(V);
  const TestFunction v(V);
  const Form a = inner(stress(u), grad(v)) * dx;
  const Form L = -moment / second_moment_of_area * z * v[0] * ds("right");

  const Function displacement(V, "displacement");
  const SolveReport report = solve(a == L, displacement,
                                   {.bcs = {DirichletBC(V, exact, "left")},
                                    .options = "-ksp_type cg -pc_type gamg",
                                    .near_nullspace = rigid_body_modes(V)});

  const double tip = displacement.at({length, 0, 0})[2], error = errornorm(exact, displacement) / norm(exact);
  VtkWriter(std::filesystem::path(output) / "elasticity.pvd").write(0, {displacement});
  if (runtime.rank() != 0) return 0;
  fmt::print("{} unknowns, {} iterations, relative L2 error {:.2e}\n", V.dim(), report.linear_iterations, error);
  fmt::print("Tip deflection {:.6e} m, exact {:.6e} m\n", tip, curvature * length * length / 2);
  fmt::print("Wrote elasticity.pvd in {}\n", output);
}
