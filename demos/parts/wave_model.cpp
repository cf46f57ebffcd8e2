#include "wave_model.hpp"

#include <weft/base/error.hpp>
#include <weft/forms/language/calculus.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/op2/par_loop.hpp>

#include <cmath>

namespace demos {

using namespace weft;

namespace {

// No eigenvalue of the whole mesh exceeds the largest of any cell's own, and that is at most the trace of its matrix:
// corners times the sum of the squared gradients of its basis functions. They are those of the barycentric coordinates.
double stable_time_step(const Mesh& mesh) {
  if (!mesh.is_affine()) throw Error("the lumped mass and the time step of the wave demo need straight simplices");
  const int dimension = mesh.dimension();
  const op2::Global<double> largest(1, "eigenvalue");
  const auto bound = [dimension, axes = mesh.geometric_dimension()](const double* const* x, double* eigenvalue) {
    // The Gram matrix of the edges from corner 0, padded to 3 x 3. Its inverse is that of the gradients.
    double g[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int a = 0; a < dimension; ++a) {
      for (int b = 0; b < dimension; ++b) {
        g[a][b] = 0;
        for (int c = 0; c < axes; ++c) g[a][b] += (x[a + 1][c] - x[0][c]) * (x[b + 1][c] - x[0][c]);
      }
    }
    const auto cofactor = [&](int a, int b) {
      return g[(a + 1) % 3][(b + 1) % 3] * g[(a + 2) % 3][(b + 2) % 3] -
             g[(a + 1) % 3][(b + 2) % 3] * g[(a + 2) % 3][(b + 1) % 3];
    };
    double squares = 0;
    for (int a = 0; a < dimension; ++a) {
      for (int b = 0; b < dimension; ++b) squares += (a == b ? 2 : 1) * cofactor(a, b);
    }
    *eigenvalue =
        (dimension + 1) * squares / (g[0][0] * cofactor(0, 0) + g[0][1] * cofactor(0, 1) + g[0][2] * cofactor(0, 2));
  };
  for (const CellBlock& block : mesh.blocks()) {
    op2::par_loop(bound, block.cells, op2::read(mesh.coordinates(), block.nodes), op2::max(largest));
  }
  return 1.9 / std::sqrt(largest.read()[0]);
}

}  // namespace

Wave::Wave(const Mesh& mesh, const Expr& displacement)
    : u_(FunctionSpace(mesh, Lagrange(1)), "u"),
      velocity_(u_.space(), "velocity"),
      force_(u_.space(), "force"),
      mass_(u_.space(), "mass"),
      dt_(stable_time_step(mesh)),
      stiffness_(dot(grad(u_), grad(TestFunction(u_.space()))) * dx) {
  u_.interpolate(displacement);
  assemble_vector(TestFunction(u_.space()) * dx, Vector(mass_));
  // The velocity is kept half a step behind.
  assemble_vector(stiffness_, Vector(force_));
  velocity_.assign(dt_ / 2 * force_ / mass_);
}

void Wave::step() const {
  assemble_vector(stiffness_, Vector(force_));
  velocity_.assign(velocity_ - dt_ * force_ / mass_);
  u_.assign(u_ + dt_ * velocity_);
}

double Wave::energy() const {
  const Function momentum = Function(u_.space()).assign(mass_ * velocity_);
  const Function earlier = Function(u_.space()).assign(u_ - dt_ * velocity_);
  return (dot(Vector(momentum), velocity_) + dot(assemble_vector(stiffness_), earlier)) / 2;
}

}  // namespace demos
