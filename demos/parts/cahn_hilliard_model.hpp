#pragma once

#include <weft/forms/language/terminals.hpp>
#include <weft/solvers/nonlinear_solver.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace demos {

/// The Cahn-Hilliard equation, stepped in time from a random mixture. All calls are collective.
class CahnHilliard {
 public:
  enum class Solver : std::uint8_t { lu, ilu, schur };

  struct Parameters {
    int degree = 1;
    double dt = 5e-6;
    double lambda = 1e-2;  ///< the energy of a gradient, which sets the width of interfaces
    double theta = 0.5;    ///< 0.5 for Crank-Nicolson, 1 for backward Euler
    std::uint64_t seed = 0;
    std::optional<Solver> solver;  ///< if not given, the fastest that works
    std::string options;           ///< PETSc's, which override those of the solver
  };

  CahnHilliard(const weft::Mesh& mesh, const Parameters& parameters);

  /// Advances by dt: in shorter steps, with a warning, if Newton's method cannot take so long a one.
  weft::SolveReport step();

  void save(const std::filesystem::path& file, int steps_taken) const;

  /// Takes the state of a checkpoint with the same mesh, degree and dt, and returns the steps that led to it.
  int restore(const std::filesystem::path& file);

  /// Views of the present state. Changing the concentration gives other initial data.
  weft::Function concentration() const { return state_.sub(0).named("c"); }
  weft::Function potential() const { return state_.sub(1).named("mu"); }

  std::int64_t unknowns() const { return state_.space().dim(); }
  Solver solver() const { return solver_; }
  double mass() const { return weft::assemble_scalar(mass_); }
  double energy() const { return weft::assemble_scalar(energy_); }

 private:
  weft::SolveReport advance(double duration);
  void recover_from(const weft::ConvergenceError& error);

  Parameters parameters_;
  weft::Constant dt_;
  weft::Function state_, previous_;
  weft::Form residual_, mass_, energy_;
  Solver solver_;
  std::optional<weft::NonlinearSolver> newton_;
};

}  // namespace demos
