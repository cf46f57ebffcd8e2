#include <weft/solvers/methods/newton_control.hpp>

#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/accuracy.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <tuple>
#include <utility>

namespace weft::solvers {
namespace {

// The length of a vector whose fields are each measured in their own unit.
double weighted(const std::vector<double>& norms, const std::vector<double>& units) {
  double length = 0;
  for (std::size_t k = 0; k < norms.size(); ++k) length = std::hypot(length, units[k] > 0 ? norms[k] / units[k] : 0);
  return length;
}

double total(const std::vector<double>& norms) { return weighted(norms, std::vector(norms.size(), 1.0)); }

std::vector<double> larger(std::vector<double> a, const std::vector<double>& b) {
  std::ranges::transform(a, b, a.begin(), [](double p, double q) { return std::max(p, q); });
  return a;
}

// The ratio of after to before, in the equations where it is largest.
double slowest_rate(const std::vector<double>& before, const std::vector<double>& after) {
  double rate = 0;
  for (std::size_t k = 0; k < after.size(); ++k) {
    if (after[k] > 0) rate = std::max(rate, after[k] / before[k]);
  }
  return rate;
}

Vec residual_of(SNES snes) {
  Vec residual = nullptr;
  PETSC_TRY(SNESGetFunction(snes, &residual, nullptr, nullptr));
  return residual;
}

Vec iterate_of(SNES snes) {
  Vec x = nullptr;
  PETSC_TRY(SNESGetSolution(snes, &x));
  return x;
}

Mat jacobian_of(SNES snes) {
  Mat jacobian = nullptr;
  PETSC_TRY(SNESGetJacobian(snes, &jacobian, nullptr, nullptr, nullptr));
  return jacobian;
}

}  // namespace

NewtonControl::NewtonControl(SNES snes, NonlinearProblem& problem, Settings settings)
    : snes_(snes),
      problem_(problem),
      settings_(settings),
      norms_(problem.unknown().space()),
      residual_before_step_(vec_like(residual_of(snes))) {
  const auto converged = [](SNES, PetscInt iteration, PetscReal size, PetscReal step_length, PetscReal residual,
                            SNESConvergedReason* reason, void* self) {
    return run_callback(
        [&] { *reason = static_cast<NewtonControl*>(self)->test(iteration, size, step_length, residual); });
  };
  PETSC_TRY(SNESSetConvergenceTest(snes, converged, this, nullptr));

  PetscBool searches_line = PETSC_FALSE;
  PETSC_TRY(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(snes), SNESNEWTONLS, &searches_line));
  if (searches_line == PETSC_FALSE) return;
  const auto before_step = [](SNESLineSearch, Vec x, Vec step, PetscBool* changed, void* self) {
    return run_callback([&] {
      auto& control = *static_cast<NewtonControl*>(self);
      control.inspect(x, step);
      const double factor = control.settings_.damp ? control.damping(x, step) : 1;
      PETSC_TRY(VecScale(step, factor));
      *changed = factor == 1 ? PETSC_FALSE : PETSC_TRUE;
    });
  };
  SNESLineSearch search = nullptr;
  PETSC_TRY(SNESGetLineSearch(snes, &search));
  PETSC_TRY(SNESLineSearchSetPreCheck(search, before_step, this));
}

SNESConvergedReason NewtonControl::test(PetscInt iteration, double size, double step_length, double residual) {
  if (iteration == 0) {
    initial_residual_ = residual;
    initial_sizes_ = norms_(iterate_of(snes_));
    step_.reset();
  }
  // A step that is short only because it was damped, or badly solved for, says nothing.
  if (step_) step_length = step_->solves ? total(step_->lengths) : size;
  SNESConvergedReason reason = SNES_CONVERGED_ITERATING;
  PETSC_TRY(SNESConvergedDefault(snes_, iteration, size, step_length, residual, &reason, nullptr));
  if (reason > 0 && step_ && has_run_away(iterate_of(snes_))) return SNES_DIVERGED_DTOL;
  if (reason > 0 || !std::isfinite(residual)) return reason;
  if (residual == 0) return SNES_CONVERGED_FNORM_ABS;
  return is_solved() ? SNES_CONVERGED_SNORM_RELATIVE : reason;
}

void NewtonControl::inspect(Vec x, Vec step) {
  const Handle<Vec> work = vec_like(x);
  Step next{.lengths = norms_(step), .residuals = norms_(residual_of(snes_))};
  PETSC_TRY(VecCopy(residual_of(snes_), residual_before_step_));
  PETSC_TRY(VecWAXPY(work, -1, step, x));
  next.new_sizes = norms_(work);
  next.sizes = larger(norms_(x), next.new_sizes);
  compute_residual(jacobian_of(snes_), step, residual_of(snes_), work);
  next.solves = std::isfinite(total(next.sizes)) && norm(work) <= total(next.residuals) / 2;
  previous_step_ = std::exchange(step_, std::move(next));
}

bool NewtonControl::is_short(int field, double length) const {
  // A field that converges to zero never has a step that is small beside itself. One that merely shrinks, from a guess
  // that was far too large, does so more slowly.
  const bool collapses = step_->new_sizes[field] <= step_->sizes[field] / 10;
  const double size = std::max(step_->sizes[field], collapses ? 1e-6 * initial_sizes_[field] : 0);
  return step_->solves && length <= settings_.step_tolerance * size;
}

// `length` is that of the field's step, or of the part of it that is not noise. `rate` is that of all equations.
bool NewtonControl::is_negligible(int field, double length, double rate) const {
  // Beside a pole, steps are short but grow.
  const bool closes_in = rate <= 0.1 || (previous_step_ && step_->lengths[field] < previous_step_->lengths[field]);
  const bool drowns_in_noise = step_->solves && length <= step_->lengths[field] / 10;
  return drowns_in_noise || (closes_in && is_short(field, length));
}

// Whether the step is negligible in every field, but for the part that answers rounding errors. The equations that a
// field tests need not be those that determine it, so only the Jacobian can tell which part that is.
bool NewtonControl::is_settled(Vec x, Norms residuals) {
  const auto fields = std::views::iota(0, norms_.count());
  const auto are_negligible = [&](const Norms& lengths) {
    const double rate = slowest_rate(step_->residuals, residuals);
    return std::ranges::all_of(fields, [&](int k) { return is_negligible(k, lengths[k], rate); });
  };
  if (are_negligible(step_->lengths)) return true;

  // While a residual still falls, a small but smooth one may stand for a large error.
  const auto stalls = [&](int k) { return residuals[k] >= step_->residuals[k] / 10; };
  const bool some_field_rests = std::ranges::any_of(fields, [&](int k) { return is_short(k, step_->lengths[k]); });
  if (some_field_rests ? std::ranges::none_of(fields, stalls) : !std::ranges::all_of(fields, stalls)) return false;

  const Handle<Vec> work = vec_like(x);
  problem_.estimate_rounding(x, work);
  const Norms rounding = norms_(work);
  PETSC_TRY(VecCopy(residual_before_step_, work));
  int noisy = 0;
  for (const int k : fields) {
    if (!stalls(k) || !std::isfinite(rounding[k]) || residuals[k] > 4 * rounding[k]) continue;
    norms_.clear(k, work);
    residuals[k] = 0;
    ++noisy;
  }
  if (noisy == norms_.count()) return true;
  if (noisy == 0 || !some_field_rests) return false;
  problem_.operators().null_space().balance(work);
  const std::optional<Norms> lengths = step_lengths_for(work);
  return lengths && are_negligible(*lengths);
}

// Where there is no solution, an iterative method may add a null vector so large that rounding hides the residual.
bool NewtonControl::has_run_away(Vec x) const {
  if (settings_.factorised || total(norms_(x)) <= 2 * total(initial_sizes_)) return false;
  const double rounding = std::numeric_limits<double>::epsilon() * total(term_sizes(jacobian_of(snes_), x, norms_));
  return rounding > 1e-5 * initial_residual_;
}

bool NewtonControl::is_solved() {
  if (!step_) return false;
  const Norms residuals = norms_(residual_of(snes_));
  if (!std::isfinite(total(residuals))) return false;

  // Where convergence is fast, the next step can be foreseen, which spares its Jacobian.
  const double residual_rate = slowest_rate(step_->residuals, residuals);
  const auto next_step_is_tiny = [&](int k) {
    const double rate = std::max(step_->lengths[k] / previous_step_->lengths[k], residual_rate);
    return is_negligible(k, step_->lengths[k], residual_rate) ||
           (rate < 1 && rate * step_->lengths[k] <= settings_.step_tolerance / 100 * step_->sizes[k]);
  };
  bool foreseen = previous_step_ && step_->solves;
  for (int k = 0; foreseen && k < norms_.count(); ++k) foreseen = next_step_is_tiny(k);
  return (foreseen || is_settled(iterate_of(snes_), residuals)) && !has_run_away(iterate_of(snes_));
}

// The first of 1, 1/2, 1/4, ... that reduces the residual, or else the distance to the solution as the present Jacobian
// sees it. The residual alone would make stiff problems creep.
double NewtonControl::damping(Vec x, Vec step) {
  constexpr int most_halvings = 50, most_extra_solves = 6;
  constexpr double boldest_growth = 1e6;
  const Handle<Vec> trial = vec_like(x), residual = vec_like(x);
  Norms equation_sizes = step_->residuals;
  if (norms_.count() > 1) {
    for (Vec vec : {x, step}) equation_sizes = larger(equation_sizes, term_sizes(jacobian_of(snes_), vec, norms_));
  }

  double factor = 1;
  // If no step gains, as at a kink or with a rough Jacobian, the full one is as good as any.
  double best_factor = 1, least_growth = 1;
  for (int halvings = 0; halvings < most_halvings; ++halvings, factor /= 2) {
    PETSC_TRY(VecWAXPY(trial, -factor, step, x));
    problem_.evaluate(trial, residual);
    const Norms residuals = norms_(residual);
    if (!std::isfinite(total(residuals))) continue;
    const double growth = weighted(residuals, equation_sizes) / weighted(step_->residuals, equation_sizes);
    const double enough = 1 - factor / 4;
    if (growth < enough || (halvings == 0 && is_settled(x, step_->residuals))) return factor;
    if (halvings == 0 && bold_steps_left_ > 0 && growth < boldest_growth) {
      --bold_steps_left_;
      return 1;
    }
    if (halvings < most_extra_solves && contraction(residual) < enough) return factor;
    if (growth < least_growth) {
      std::tie(best_factor, least_growth) = std::pair(factor, growth);
    } else if (least_growth < 1) {
      break;
    }
  }
  return best_factor;
}

// How long the step for this residual would be with the present Jacobian, beside the present step.
double NewtonControl::contraction(Vec residual) const {
  const std::optional<Norms> lengths = step_lengths_for(residual);
  return lengths ? weighted(*lengths, step_->sizes) / weighted(step_->lengths, step_->sizes) : 1;
}

// With the present Jacobian. There are none if the linear solve fails.
std::optional<NewtonControl::Norms> NewtonControl::step_lengths_for(Vec residual) const {
  const Handle<Vec> next_step = vec_like(residual);
  KSP ksp = nullptr;
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PETSC_TRY(SNESGetKSP(snes_, &ksp));
  PETSC_TRY(KSPSolve(ksp, residual, next_step));
  PETSC_TRY(KSPGetConvergedReason(ksp, &reason));
  return reason < 0 ? std::nullopt : std::optional(norms_(next_step));
}

}  // namespace weft::solvers
