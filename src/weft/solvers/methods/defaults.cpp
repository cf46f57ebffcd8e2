#include <weft/solvers/methods/defaults.hpp>

#include <weft/base/fail.hpp>

#include <algorithm>
#include <cstdlib>

namespace weft::solvers {
namespace {

// The percentage by which MUMPS's workspace exceeds its estimate, which does not foresee pivoting.
const std::string workspace_key = "mat_mumps_icntl_14";

void choose_factoriser(Options& options, const std::string& path) {
  const std::string key = path + "pc_factor_mat_solver_type";
  if (factorises(options, path)) options.set_default(key, "mumps");
  if (options.value(key) == "mumps") options.set_default(path + workspace_key, "100");
}

// PETSc can take nothing from a nested matrix but single blocks.
void choose_for_nested_matrix(Options& options, const SolverOptions& given) {
  options.set_default("pc_type", "fieldsplit");
  if (options.value("pc_type") != "fieldsplit" || options.is_given("pc_fieldsplit_0_fields")) {
    fail("-mat_type nest needs -pc_type fieldsplit, with one split for each field");
  }
  if (given.preconditioner || !given.split_preconditioners.empty()) {
    fail("the program's own preconditioners need the matrix in one piece, which -mat_type nest does not give");
  }
}

// The preconditioner's matrix is like the system's, but an unassembled system gets an assembled one for its own form.
void choose_matrix_types(Options& options, const SolverOptions& given) {
  const std::string system = options.value("mat_type").value_or("aij");
  const bool assembles = given.preconditioner_form && evaluation_for(system) && options.value("pc_type") != "pmg";
  options.set_default("pmat_type", assembles ? "aij" : system);
}

void choose_without_entries(Options& options, const SolverOptions& given) {
  const bool is_own = given.preconditioner || !given.split_preconditioners.empty();
  // An inner Krylov method has a preconditioner in turn, for which PETSc would factorise.
  std::string key = "pc_type";
  while (options.value(key) == "ksp") options.set_default(key.insert(0, "ksp_"), "jacobi");
  const std::string type = options.value(key).value_or("pmg");
  if (!is_own && (type == "pmg" || type == "jacobi" || type == "none")) return;
  fail(
      "{} needs the entries of a matrix, which '{}' does not store. Use -pc_type pmg, jacobi or none, or have a matrix "
      "assembled for the preconditioner by -pmat_type aij or a .preconditioner_form",
      is_own ? "the program's own preconditioner" : fmt::format("-{} {}", key, type), *options.value("pmat_type"));
}

void choose_preconditioner(Options& options, const SolverOptions& given) {
  if (given.preconditioner && !given.split_preconditioners.empty()) {
    fail("a solver takes a preconditioner for the whole system or for its splits, but not both");
  }
  if ((given.preconditioner || !given.split_preconditioners.empty()) && !given.bcs.multi_point().empty()) {
    fail("the program's own preconditioners do not work with multi-point constraints; give a .preconditioner_form");
  }
  choose_matrix_types(options, given);
  // The default then depends on the space, and is left to Operators.
  if (evaluation_for(*options.value("pmat_type"))) return choose_without_entries(options, given);
  if (options.value("mat_type") == "nest" || options.value("pmat_type") == "nest")
    choose_for_nested_matrix(options, given);
  if (given.preconditioner) options.set_default("pc_type", "shell");
  if (!given.split_preconditioners.empty()) options.set_default("pc_type", "fieldsplit");
  for (const auto& [split, preconditioner] : given.split_preconditioners) {
    options.set_default(fmt::format("fieldsplit_{}_ksp_type", split), "preonly");
    options.set_default(fmt::format("fieldsplit_{}_pc_type", split), "shell");
  }
  // A Krylov method that is named alone gets PETSc's usual incomplete factorisation.
  if (options.value("ksp_type").value_or("preonly") == "preonly") options.set_default("pc_type", "lu");
  choose_factoriser(options, "");
}

void choose_krylov_method(Options& options, Purpose purpose, const SolverOptions& given) {
  if (solves_directly(options, given) || purpose == Purpose::approximation) options.set_default("ksp_type", "preonly");
  // These may hold iterations of their own. They then vary between applications, which misleads plain GMRES.
  const auto type = options.value("pc_type");
  options.set_default("ksp_type", type == "shell" || type == "fieldsplit" || type == "ksp" ? "fgmres" : "gmres");
  options.set_default("ksp_rtol", purpose == Purpose::solution ? "1e-10" : "1e-6");
  options.set_default("ksp_atol", "0");
  // Otherwise the matrix would stay scaled.
  if (options.is_given("ksp_diagonal_scale")) options.set_default("ksp_diagonal_scale_fix", "true");
}

}  // namespace

Options options_for(Purpose purpose, const SolverOptions& given) {
  Options options(given.options, given.prefix);
  choose_preconditioner(options, given);
  choose_krylov_method(options, purpose, given);
  return options;
}

Options eigensolver_options(const std::string& text, const std::string& prefix) {
  Options options(text, prefix);
  if (const auto type = options.value("mat_type"); type && evaluation_for(*type)) {
    fail("an eigenproblem needs assembled matrices, which -mat_type {} does not give", *type);
  }
  options.set_default("eps_tol", "1e-12");
  options.set_default("st_type", "sinvert");
  options.set_default("st_pc_type", "lu");
  options.set_default("st_ksp_type", factorises(options, "st_") ? "preonly" : "gmres");
  options.set_default("st_ksp_rtol", "1e-12");
  choose_factoriser(options, "st_");
  return options;
}

bool factorises(const Options& options, const std::string& path) {
  return options.value(path + "pc_type") == "lu" || options.value(path + "pc_type") == "cholesky";
}

bool solves_directly(const Options& options, const SolverOptions& given) {
  const bool lags = options.is_given("ksp_reuse_preconditioner") ||  //
                    options.value("snes_lag_preconditioner").value_or("1") != "1";
  return factorises(options) && !lags && !given.preconditioner_form;
}

bool needs_only_hypre(const Options& options) {
  return options.value("pc_type") == "hypre" && options.value("pc_hypre_type").value_or("boomeramg") == "boomeramg" &&
         !options.is_given("mat_type") && !options.is_given("pmat_type") && !options.is_given("ksp_diagonal_scale");
}

std::string matrix_type(Options& options) { return options.consume("mat_type").value_or("aij"); }
std::string preconditioning_type(Options& options) { return options.consume("pmat_type").value(); }

std::optional<Evaluation> evaluation_for(const std::string& type) {
  if (type == "matfree") return Evaluation::matrix_free;
  if (type == "recomputed") return Evaluation::recomputed;
  if (type == "points") return Evaluation::stored_at_points;
  return type == "elements" ? std::optional(Evaluation::element_matrices) : std::nullopt;
}

MatrixFormat matrix_format(const std::string& type) {
  if (type == "aij" || type == "seqaij" || type == "mpiaij") return MatrixFormat::scalar_rows;
  if (type == "baij" || type == "seqbaij" || type == "mpibaij") return MatrixFormat::blocks;
  fail("-mat_type and -pmat_type must be aij, baij, nest, elements, matfree, recomputed or points, not '{}'", type);
}

bool enlarge_workspace(Options& options, const std::string& path) {
  constexpr long most = 100'000;
  if (options.value(path + "pc_factor_mat_solver_type") != "mumps") return false;
  const long percentage = std::strtol(options.value(path + workspace_key)->c_str(), nullptr, 10);
  if (percentage >= most) return false;
  options.overwrite(path + workspace_key, std::to_string(std::max(100L, 4 * percentage)));
  return true;
}

}  // namespace weft::solvers
