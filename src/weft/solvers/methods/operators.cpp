#include <weft/solvers/methods/operators.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/solvers/methods/defaults.hpp>
#include <weft/solvers/methods/non_finite.hpp>
#include <weft/solvers/methods/requirements.hpp>

namespace weft::solvers {
namespace {

FunctionSpace checked_against_modes(const FunctionSpace& space, const SolverOptions& given) {
  for (const auto* modes : {&given.nullspace, &given.transpose_nullspace, &given.near_nullspace}) {
    for (const Function& mode : *modes) {
      if (mode.space().is_part()) fail("'{}' is a view, but a null space needs whole functions", mode.name());
      require_same_space(mode.space(), "a mode of a null space", space, "the unknown");
    }
  }
  for (const Function& mode : given.near_nullspace) require_finite(space, mode.dat(), "a mode of .near_nullspace");
  return space;
}

// A solver's own matrix has none until it is first assembled.
const std::vector<DirichletBC>& conditions_of(const SquareMatrix& system, const SolverOptions& given) {
  return given.bcs.empty() && system.whole() ? system.whole()->conditions() : given.bcs.dirichlet();
}

}  // namespace

Operators::Operators(SquareMatrix system, std::string name, Options& options, const SolverOptions& given,
                     const std::optional<Function>& unknown)
    : system_(std::move(system)),
      approximation_(system_),
      name_(std::move(name)),
      null_space_(checked_against_modes(system_.space(), given), given, conditions_of(system_, given),
                  system_.reduction()),
      has_own_form_(given.preconditioner_form) {
  const std::string type = preconditioning_type(options);
  if (has_own_form_ || type != options.value("mat_type").value_or("aij")) {
    if (!has_own_form_ && !system_.form()) fail("-pmat_type {} needs a .preconditioner_form here", type);
    const Form& form = has_own_form_ ? *given.preconditioner_form : *system_.form();
    require_form_on(system_.space(), form, 2, "the preconditioner's form");
    separate_.emplace(form, conditions_of(system_, given), system_.reduction(), type, options,
                      "the preconditioner's matrix", unknown);
    approximation_ = separate_->matrix();
  }
  if (approximation_.evaluation()) {
    options.set_default("pc_type", DegreeHierarchy::exists(system_.space(), given) ? "pmg" : "jacobi");
  }
  if (options.value("pc_type") == "pmg") {
    hierarchy_ = std::make_unique<DegreeHierarchy>(approximation_, conditions_of(system_, given), options, given);
  }
  if (!null_space_.empty() && factorises(options)) {
    pinned_.emplace([&](Mat* copy) { return MatDuplicate(approximation().mat(), MAT_DO_NOT_COPY_VALUES, copy); });
  }
}

const Handle<Mat>& Operators::preconditioning() const { return pinned_ ? *pinned_ : approximation().mat(); }

int Operators::assemblies() const {
  return (separate_ ? separate_->assemblies() : 0) + (hierarchy_ ? hierarchy_->assemblies() : 0);
}

bool Operators::read_modes() {
  if (!null_space_.update()) return false;
  checked_state_ = pinned_state_ = std::nullopt;
  return true;
}

void Operators::update() {
  if (separate_) separate_->update();
  if (null_space_.empty()) return;
  if (const Handle<Mat>& mat = system_.mat(); world().any(checked_state_ != state_of(mat))) {
    null_space_.require_null(mat, name_);
    checked_state_ = state_of(mat);
  }
  if (const Handle<Mat>& mat = approximation().mat(); pinned_ && world().any(pinned_state_ != state_of(mat))) {
    // With this on the diagonal, the factors leave the pinned unknowns at zero whatever the right-hand side is. Their
    // equations follow from the others.
    constexpr double immovable = 1e100;
    const std::vector<PetscInt> rows = null_space_.rows_to_pin();
    PETSC_TRY(MatCopy(mat, *pinned_, DIFFERENT_NONZERO_PATTERN));
    PETSC_TRY(MatZeroRowsColumns(*pinned_, rows.size(), rows.data(), immovable, nullptr, nullptr));
    pinned_state_ = state_of(mat);
  }
}

}  // namespace weft::solvers
