#include <weft/solvers/eigenproblem.hpp>

#include <weft/base/communicator.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/accuracy.hpp>
#include <weft/solvers/methods/defaults.hpp>
#include <weft/solvers/methods/krylov.hpp>
#include <weft/solvers/methods/pencil.hpp>
#include <weft/solvers/methods/requirements.hpp>

#include <slepceps.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <list>
#include <string_view>

namespace weft {

using namespace solvers;

namespace {

struct RawPair {
  std::complex<double> value;
  Handle<Vec> real, imaginary;
};

bool mentions(const Error& error, std::string_view words) {
  return std::string_view(error.what()).find(words) != std::string_view::npos;
}

// One use of SLEPc, while the options are in force.
class EigenSearch {
 public:
  EigenSearch(const Pencil& pencil, const EigenOptions& given, bool self_adjoint)
      : pencil_(pencil), eps_([](EPS* made) { return EPSCreate(world().handle(), made); }) {
    PETSC_TRY(EPSSetOperators(eps_, pencil.a(), pencil.m()));
    PETSC_TRY(EPSSetProblemType(eps_, self_adjoint ? EPS_GHEP : EPS_GNHEP));
    PETSC_TRY(EPSSetDimensions(eps_, given.count, PETSC_DEFAULT, PETSC_DEFAULT));
    PETSC_TRY(EPSSetWhichEigenpairs(eps_, EPS_TARGET_MAGNITUDE));
    PETSC_TRY(EPSSetTarget(eps_, given.target));
  }

  std::list<RawPair> run(const Options& options) {
    if (!options.prefix().empty()) PETSC_TRY(EPSSetOptionsPrefix(eps_, options.prefix().c_str()));
    PETSC_TRY(EPSSetFromOptions(eps_));
    PETSC_TRY(EPSGetDimensions(eps_, &count_, nullptr, nullptr));
    PETSC_TRY(EPSGetTarget(eps_, &target_));
    if (count_ > pencil_.size()) fail("{} eigenvalues are asked of {} free unknowns", count_, pencil_.size());
    if (options.value("st_type") == "sinvert" && factorises(options, "st_")) factorise();

    std::list<RawPair> pairs = solve(count_);
    EPSWhich which = EPS_TARGET_MAGNITUDE;
    PetscBool self_adjoint = PETSC_FALSE;
    PETSC_TRY(EPSGetWhichEigenpairs(eps_, &which));
    PETSC_TRY(EPSIsHermitian(eps_, &self_adjoint));
    if (which == EPS_TARGET_MAGNITUDE && self_adjoint == PETSC_TRUE) add_missed_copies(pairs);
    return pairs;
  }

 private:
  // A target that is an eigenvalue, as zero is for a free body, makes the shifted matrix singular. A shift just beside
  // it finds the same eigenvalues.
  void factorise() {
    constexpr double beside = 1e-8;
    ST transform = nullptr;
    KSP ksp = nullptr;
    PETSC_TRY(EPSGetST(eps_, &transform));
    PETSC_TRY(STGetKSP(transform, &ksp));
    PETSC_TRY(KSPSetErrorIfNotConverged(ksp, PETSC_FALSE));
    for (const double shift : {target_, target_ - beside * std::max(pencil_.scale(), std::abs(target_))}) {
      PETSC_TRY(STSetShift(transform, shift));
      if (sets_up() && has_regular_factors(ksp)) return PETSC_TRY(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
    }
    fail_to_converge(
        "the eigenproblem is singular: both of its forms vanish on some function. Is a field such as a pressure fixed "
        "only up to a constant?");
  }

  // SLEPc makes a pivot that is exactly zero an error, whatever its KSP was told.
  bool sets_up() const {
    try {
      PETSC_TRY(EPSSetUp(eps_));
      return true;
    } catch (const Error& error) {
      if (!mentions(error, "INFOG(1)=-10")) throw;  // MUMPS's code for that
      PETSC_TRY(EPSReset(eps_));
      PETSC_TRY(EPSSetOperators(eps_, pencil_.a(), pencil_.m()));
      return false;
    }
  }

  static bool has_regular_factors(KSP ksp) {
    Mat shifted = nullptr;
    PCFailedReason here = PC_NOERROR;
    PETSC_TRY(KSPSetUp(ksp));
    PETSC_TRY(KSPGetOperators(ksp, &shifted, nullptr));
    PETSC_TRY(PCGetFailedReason(preconditioner_of(ksp), &here));
    if (world().any(here == PC_FACTOR_OUTMEMORY)) throw OutOfWorkspace("the eigensolver's factorisation lacks memory");
    return !world().any(here != PC_NOERROR) && !is_singular(shifted, preconditioner_of(ksp), FieldNorms());
  }

  // The first pairs in SLEPc's order, of which there must be `count`.
  std::list<RawPair> solve(PetscInt count) const {
    PetscInt converged = 0;
    PETSC_TRY(EPSSolve(eps_));
    PETSC_TRY(EPSGetConverged(eps_, &converged));
    if (converged < count) fail_to_converge("the eigensolver found only {} of {} eigenvalues", converged, count);
    std::list<RawPair> pairs;
    for (PetscInt i = 0; i < count; ++i) {
      RawPair& pair = pairs.emplace_back(RawPair{.real = pencil_.new_vec(), .imaginary = pencil_.new_vec()});
      PetscScalar real = 0, imaginary = 0;
      PETSC_TRY(EPSGetEigenpair(eps_, i, &real, &imaginary, pair.real, pair.imaginary));
      pair.value = {real, imaginary};
    }
    return pairs;
  }

  // A Krylov space holds one vector of each eigenspace, and gains others only by rounding. So this searches beside the
  // pairs that are known, until nothing there is nearer than the last of them.
  void add_missed_copies(std::list<RawPair>& pairs) const {
    const auto distance = [&](const RawPair& pair) { return std::abs(pair.value - target_); };
    PetscInt basis_size = 0;
    PETSC_TRY(EPSGetDimensions(eps_, nullptr, &basis_size, nullptr));
    if (count_ == 1 || basis_size >= pencil_.size()) return;
    basis_size = std::min<PetscInt>(basis_size, pencil_.size() - count_);
    while (true) {
      std::vector<Vec> known;
      for (const RawPair& pair : pairs) known.push_back(pair.real);
      if (pencil_.is_exhausted_by(known)) return;
      PETSC_TRY(EPSSetDimensions(eps_, 1, basis_size, PETSC_DEFAULT));
      PETSC_TRY(EPSSetDeflationSpace(eps_, known.size(), known.data()));
      std::list<RawPair> next = solve(1);
      const double rounding = 1e-10 * distance(pairs.back()) + 1e-14 * pencil_.scale();
      if (!(distance(next.front()) < distance(pairs.back()) - rounding)) return;
      pairs.pop_back();
      pairs.merge(next, [&](const RawPair& p, const RawPair& q) { return distance(p) < distance(q); });
    }
  }

  const Pencil& pencil_;
  Handle<EPS> eps_;
  PetscInt count_ = 0;
  PetscScalar target_ = 0;
};

// Short of factorising `m`, only the search can show that it is indefinite, by meeting a vector of negative mass.
std::list<RawPair> find_pairs(const Pencil& pencil, const EigenOptions& given, const Options& options) {
  for (const bool self_adjoint : {pencil.is_self_adjoint(), false}) {
    try {
      return EigenSearch(pencil, given, self_adjoint).run(options);
    } catch (const Error& error) {
      if (!mentions(error, "inner product is not well defined")) throw;
    }
  }
  fail(
      "the form on the right of the eigenproblem is indefinite, but the options ask for a method that needs it "
      "positive");
}

Eigenpair checked_pair(const RawPair& raw, const Pencil& pencil, double tolerance) {
  if (const double error = pencil.backward_error(raw.value, raw.real, raw.imaginary); !(error <= tolerance)) {
    fail_to_converge("the eigensolver's value {:.6g} is false, with a backward error of {:.3g}", raw.value.real(),
                     error);
  }
  Eigenpair pair{raw.value.real(), pencil.function_of(raw.real, "eigenfunction"), raw.value.imag()};
  if (raw.value.imag() != 0) pair.imaginary_function = pencil.function_of(raw.imaginary, "imaginary_part");
  return pair;
}

}  // namespace

std::vector<Eigenpair> solve_eigenproblem(const Form& a, const Form& m, const EigenOptions& given) {
  require_arity(a, 2, "the left-hand side");
  require_form_on(a.trial_space(), a, 2, "the left-hand side");
  require_form_on(a.trial_space(), m, 2, "the right-hand side");
  if (given.count < 1) fail("the count of eigenvalues must be positive, not {}", given.count);
  if (!std::isfinite(given.target)) fail("the target of an eigenproblem must be finite, not {}", given.target);
  const Pencil pencil(a, m, given.bcs);

  Options options = eigensolver_options(given.options, given.prefix);
  std::list<RawPair> found;
  const auto attempt = [&] {
    found = find_pairs(pencil, given, options);
    return true;
  };
  run_solve(options, attempt, [] {}, "st_");

  const std::string asked = *options.value("eps_tol");
  double eps_tol = 0;
  std::from_chars(asked.data(), asked.data() + asked.size(), eps_tol);  // whatever the locale
  const double tolerance = std::max(1e-8, 100 * eps_tol);
  found.sort([](const RawPair& p, const RawPair& q) { return p.value.real() < q.value.real(); });
  std::vector<Eigenpair> pairs;
  for (const RawPair& raw : found) pairs.push_back(checked_pair(raw, pencil, tolerance));
  return pairs;
}

}  // namespace weft
