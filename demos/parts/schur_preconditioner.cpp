// With the mass matrix M and the stiffness matrix K, and leaving out f'', the Jacobian and its Schur complement are
//
//   [ M          theta dt K ]
//   [ -lambda K  M          ],      S = M + theta dt lambda K M^-1 K.
//
// With H = M + sqrt(theta dt lambda) K, the product H M^-1 H lies between S and 2 S on every mesh, and H is a matrix
// that multigrid handles well. The term with f'' makes S indefinite once dt is above about 1e-5, and then this fails.
#include "schur_preconditioner.hpp"

#include <weft/weft.hpp>

#include <cmath>

namespace demos {

using namespace weft;

namespace {

/// Applies H^-1 M H^-1, with one multigrid cycle for each inverse.
class SchurInverse final : public Preconditioner {
 public:
  SchurInverse(const Form& mass, const Form& helmholtz)
      : mass_(assemble_matrix(mass)),
        cycle_(assemble_matrix(helmholtz), "-pc_type hypre"),
        weighted_(mass.test_space()) {}

  void apply(const Vector& residual, const Function& correction) override {
    cycle_.apply(residual, correction);
    multiply(mass_, correction, weighted_);
    cycle_.apply(weighted_, correction);
  }

 private:
  Matrix mass_;
  ApproximateInverse cycle_;
  Vector weighted_;
};

}  // namespace

SolverOptions schur_solver(const FunctionSpace& potentials, double weight) {
  const TrialFunction u(potentials);
  const TestFunction v(potentials);
  const Form mass = u * v * dx;
  const Form helmholtz = mass + Constant(std::sqrt(weight)) * dot(grad(u), grad(v)) * dx;
  return {.options =
              "-ksp_type gmres "
              "-pc_type fieldsplit -pc_fieldsplit_type schur -pc_fieldsplit_schur_fact_type lower "
              "-fieldsplit_0_ksp_type preonly -fieldsplit_0_pc_type hypre "
              // With one cycle, the borders between ranks would cost a third more iterations.
              "-fieldsplit_0_pc_hypre_boomeramg_max_iter 2",
          .split_preconditioners = {{1, std::make_shared<SchurInverse>(mass, helmholtz)}}};
}

}  // namespace demos
