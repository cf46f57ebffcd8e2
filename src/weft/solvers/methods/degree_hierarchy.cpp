#include <weft/solvers/methods/degree_hierarchy.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/assembly/degree_transfer.hpp>
#include <weft/forms/language/form_operators.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/solvers/backend/matrix_storage.hpp>
#include <weft/solvers/backend/shell_matrix.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/defaults.hpp>
#include <weft/solvers/methods/non_finite.hpp>
#include <weft/solvers/methods/null_space.hpp>

#include <petsc/private/pcimpl.h>
#include <petscksp.h>

#include <cmath>
#include <random>
#include <utility>

namespace weft::solvers {
namespace {

// `pmg` is PETSc's `mg`, but brings its hierarchy up to date before each set-up.
PetscErrorCode (*set_up_mg)(PC) = nullptr;

PetscErrorCode set_up_pmg(PC pc) {
  return run_callback([&] {
    DegreeHierarchy* hierarchy = nullptr;
    PETSC_TRY(PCGetApplicationContext(pc, static_cast<void*>(&hierarchy)));
    if (hierarchy == nullptr) fail("pmg works only as the -pc_type of a whole linear or nonlinear solve");
    hierarchy->update();
    PETSC_TRY(set_up_mg(pc));
  });
}

PetscErrorCode create_pmg(PC pc) {
  return run_callback([&] {
    PETSC_TRY(PCSetType(pc, PCMG));
    PETSC_TRY(PetscObjectChangeTypeName(reinterpret_cast<PetscObject>(pc), "pmg"));
    set_up_mg = std::exchange(pc->ops->setup, set_up_pmg);
  });
}

int degree_of(const Form& form) { return form.test_space().element().fields[0].scalar.degree; }

Form at_half_degree(const Form& form) {
  const FunctionSpace& fine = form.test_space();
  const ScalarElement element = fine.element().fields[0].scalar;
  const FunctionSpace coarse(fine.mesh(),
                             TensorProductElement(Lagrange((element.horizontal().degree + 1) / 2, fine.shape()),
                                                  Lagrange((element.vertical().degree + 1) / 2)));
  return replace(replace(form, TestFunction(fine), TestFunction(coarse)), TrialFunction(fine), TrialFunction(coarse));
}

std::size_t owned_count(const FunctionSpace& space) {
  return static_cast<std::size_t>(space.layout().nodes.size()) * space.layout().block_size;
}

// Those whose basis functions are not zero at all constrained fine nodes. Random weights keep values from cancelling.
std::vector<std::int32_t> constrained_below(const DegreeTransfer& transfer, const FunctionSpace& coarse,
                                            const FunctionSpace& fine, const std::vector<std::int32_t>& constrained) {
  constexpr double rounding = 1e-10;
  std::vector<double> marks(owned_count(fine)), reached(owned_count(coarse));
  std::minstd_rand random(world().rank() + 1);
  for (const std::int32_t i : constrained) marks[i] = std::uniform_real_distribution<>(1, 2)(random);
  transfer.restrict(marks, {}, reached);
  std::vector<std::int32_t> unknowns;
  for (std::int32_t i = 0; i < std::ssize(reached); ++i) {
    if (std::abs(reached[i]) > rounding) unknowns.push_back(i);
  }
  return unknowns;
}

void choose_level_solvers(Options& options, const FunctionSpace& space, bool has_modes) {
  options.set_default("mg_levels_ksp_type", "chebyshev");
  options.set_default("mg_levels_pc_type", "jacobi");
  options.set_default("mg_coarse_ksp_type", "preonly");
  // hypre's transposed cycle is wrong with its usual smoothers, and PETSc does not say so.
  const auto method = options.value("ksp_type");
  const bool transposes = method == "bicg" || method == "cgne";
  options.set_default("mg_coarse_pc_type", has_modes || transposes ? "gamg" : "hypre");
  if (transposes && options.value("mg_coarse_pc_type") == "hypre") {
    fail("-ksp_type {} applies the transpose of pmg, which -mg_coarse_pc_type hypre cannot give: use gamg or lu",
         *method);
  }
  if (factorises(options, "mg_coarse_")) options.set_default("mg_coarse_pc_factor_mat_solver_type", "mumps");
  if (space.mesh().dimension() < 3) return;
  // BoomerAMG's own defaults are meant for two dimensions.
  options.set_default("mg_coarse_pc_hypre_boomeramg_coarsen_type", "HMIS");
  options.set_default("mg_coarse_pc_hypre_boomeramg_interp_type", "ext+i");
  options.set_default("mg_coarse_pc_hypre_boomeramg_p_max", "4");
}

}  // namespace

void register_pmg() { PETSC_TRY(PCRegister("pmg", create_pmg)); }

const Handle<Mat>& DegreeHierarchy::Level::mat() const {
  return assembled ? assembled->storage().mat() : unassembled->mat();
}

bool DegreeHierarchy::exists(const FunctionSpace& space, const SolverOptions& given) {
  const Element& element = space.element();
  return !element.is_mixed() && element.fields[0].scalar.family == weft::Family::lagrange &&
         given.bcs.multi_point().empty();
}

DegreeHierarchy::DegreeHierarchy(const SquareMatrix& finest, const std::vector<DirichletBC>& conditions,
                                 Options& options, const SolverOptions& given)
    : near_nullspace_(given.near_nullspace), is_singular_(!given.nullspace.empty()) {
  if (!given.bcs.multi_point().empty()) fail("-pc_type pmg does not work with multi-point constraints");
  if (!exists(finest.space(), given)) {
    fail("-pc_type pmg needs a space of one Lagrange field, not {}", to_string(finest.space().element()));
  }
  if (!finest.form()) fail("-pc_type pmg needs the form of its matrix: give it as .preconditioner_form");
  choose_level_solvers(options, finest.space(), !near_nullspace_.empty());
  // Degree 1 has a level below it too, which holds the entries that algebraic multigrid needs.
  add_level(*finest.form(), constrained_unknowns(finest.space(), conditions), finest.evaluation());
  while (degree_of(levels_.back().form) > 1) {
    add_level(levels_.back().form, levels_.back().constrained, finest.evaluation());
  }
}

void DegreeHierarchy::add_level(const Form& finer, const std::vector<std::int32_t>& constrained,
                                std::optional<Evaluation> evaluation) {
  const Form form = at_half_degree(finer);
  const FunctionSpace &coarse = form.test_space(), &fine = finer.test_space();
  const auto transfer = std::make_shared<const DegreeTransfer>(coarse, fine);
  const std::vector<std::int32_t> skipped = constrained_below(*transfer, coarse, fine, constrained);
  Handle<Mat> prolongation =
      shell_matrix(fine.layout(), coarse.layout(),
                   {.multiply = [=](auto x, auto y) { transfer->prolong(x, skipped, y); },
                    .multiply_transpose = [=](auto x, auto y) { transfer->restrict(x, skipped, y); }});
  Level& level = levels_.emplace_back(Level{form, skipped, std::move(prolongation)});
  if (evaluation && degree_of(form) > 1) {
    level.unassembled.emplace(form, *evaluation, skipped, nullptr, "a coarse matrix of pmg");
  } else {
    level.assembled.emplace(form);
  }
}

void DegreeHierarchy::attach(PC pc) {
  auto number = static_cast<PetscInt>(levels_.size());
  PETSC_TRY(PCSetApplicationContext(pc, this));
  PETSC_TRY(PCSetUseAmat(pc, PETSC_FALSE));
  PETSC_TRY(PCMGSetLevels(pc, number + 1, nullptr));
  for (const Level& level : levels_) {
    KSP smoother = nullptr;
    PETSC_TRY(PCMGSetInterpolation(pc, number--, level.prolongation));
    PETSC_TRY(PCMGGetSmoother(pc, number, &smoother));
    PETSC_TRY(KSPSetOperators(smoother, level.mat(), level.mat()));
  }
}

void DegreeHierarchy::update() {
  const std::uint64_t version = input_version(levels_.front().form);
  if (version_ == version) return;
  for (Level& level : levels_) {
    level.assembled ? assemble(level) : level.unassembled->update();
    if (level.assembled || level.unassembled->assemblies() > 0) ++assemblies_;
  }
  carry_modes_down();
  version_ = version;
}

void DegreeHierarchy::assemble(const Level& level) const {
  assemble_matrix(level.form, *level.assembled);
  level.assembled->storage().replace_by_identity(level.constrained);
  require_finite(*level.assembled, level.form, "a coarse matrix of pmg");
  if (!is_singular_ || &level != &levels_.back()) return;
  // Any solver can then invert it. What that magnifies lies in the null space, which the outer iteration removes.
  constexpr double shift = 1e-9;
  const Handle<Vec> diagonal([&](Vec* vec) { return MatCreateVecs(level.mat(), vec, nullptr); });
  PETSC_TRY(MatGetDiagonal(level.mat(), diagonal));
  PETSC_TRY(VecScale(diagonal, shift));
  PETSC_TRY(MatDiagonalSet(level.mat(), diagonal, ADD_VALUES));
}

void DegreeHierarchy::carry_modes_down() const {
  const FunctionSpace& space = levels_.back().form.test_space();
  std::vector<Function> modes;
  modes.reserve(near_nullspace_.size());
  for (const Function& mode : near_nullspace_) modes.push_back(Function(space).interpolate(mode));
  if (const auto span = span_on(modes, space.owned_unknowns())) {
    PETSC_TRY(MatSetNearNullSpace(levels_.back().mat(), *span));
  }
}

}  // namespace weft::solvers
