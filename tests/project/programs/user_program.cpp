// Solves a Poisson problem whose solution lies in the space, writes it, and prints its integral, which is 1/6.
#include <weft/weft.hpp>

#include <cstdio>

#if __has_include(<mesh/mesh.hpp>)
#error "Weft's folders must not be on a user's include path"
#endif

using namespace weft;

int main(int argc, char** argv) {
  const Runtime runtime(argc, argv);

  const FunctionSpace V(unit_square(4, 4), Lagrange(2));
  const TrialFunction u(V);
  const TestFunction v(V);
  const Function solution(V, "u");
  solve(dot(grad(u), grad(v)) * dx == 2 * v * dx, solution, {.bcs = {DirichletBC(V, 0, {"left", "right"})}});

  VtkWriter("u.pvd").write(0, {solution});
  write_png("u.png", solution);
  std::printf("%.12f\n", assemble_scalar(solution * dx));
}
