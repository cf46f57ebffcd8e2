#pragma once

#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/methods/fields.hpp>
#include <weft/solvers/methods/nonlinear_problem.hpp>

#include <petscsnes.h>

#include <optional>
#include <vector>

namespace weft::solvers {

/// Damps Newton's steps and decides when it has converged, in ways that depend neither on the units of any field nor on
/// how good the initial guess was. PETSc's own tests compare one norm of all fields with its first value.
/// It must outlast the SNES's use. All calls are collective.
class NewtonControl {
 public:
  struct Settings {
    bool damp;              ///< false if the user has chosen a line search
    double step_tolerance;  ///< relative to each field's size
    bool factorised;        ///< whether the linear solver notices a singular Jacobian
  };

  /// Installs itself in `snes`, which has read its options. Tolerances given there can end the iteration earlier.
  NewtonControl(SNES snes, NonlinearProblem& problem, Settings settings);
  NewtonControl(const NewtonControl&) = delete;
  NewtonControl& operator=(const NewtonControl&) = delete;

  /// Newton's method often gets there sooner by way of a worse iterate, as when a slender beam turns. This lets the
  /// next solve take some full steps that gain nothing, or none.
  void allow_bold_steps(bool allow) { bold_steps_left_ = allow ? most_bold_steps : 0; }
  bool took_bold_step() const { return bold_steps_left_ < most_bold_steps; }

  double initial_residual() const { return initial_residual_; }

  /// Whether the SNES's current iterate is a solution, going by the latest step.
  bool is_solved();

 private:
  using Norms = std::vector<double>;

  /// A full Newton step, before any damping.
  struct Step {
    Norms lengths;
    Norms residuals;      ///< before it
    Norms sizes;          ///< of the fields, before or after it
    Norms new_sizes;      ///< after it
    bool solves = false;  ///< whether the linear solve was good enough for the length to say something
  };

  SNESConvergedReason test(PetscInt iteration, double size, double step_length, double residual);
  void inspect(Vec x, Vec step);
  double damping(Vec x, Vec step);
  double contraction(Vec residual) const;
  std::optional<Norms> step_lengths_for(Vec residual) const;
  bool is_short(int field, double length) const;
  bool is_negligible(int field, double length, double rate) const;
  bool is_settled(Vec x, Norms residuals);
  bool has_run_away(Vec x) const;

  static constexpr int most_bold_steps = 12;

  SNES snes_;
  NonlinearProblem& problem_;
  Settings settings_;
  FieldNorms norms_;
  Handle<Vec> residual_before_step_;
  double initial_residual_ = 0;
  int bold_steps_left_ = most_bold_steps;
  Norms initial_sizes_;
  std::optional<Step> step_, previous_step_;
};

}  // namespace weft::solvers
