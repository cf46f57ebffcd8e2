#pragma once

#include <weft/forms/assembly/form_operator.hpp>
#include <weft/solvers/backend/options.hpp>
#include <weft/solvers/solver_options.hpp>

#include <cstdint>

namespace weft::solvers {

enum class Purpose : std::uint8_t {
  solution,       ///< a linear solve whose result is the answer
  newton_step,    ///< one that Newton's method corrects
  approximation,  ///< one within a preconditioner
};

/// A solver's options, with defaults for the linear solve that follow from what the user has chosen.
Options options_for(Purpose purpose, const SolverOptions& given);

/// An eigensolver's options, with defaults that invert the shifted matrix by a direct method.
Options eigensolver_options(const std::string& text, const std::string& prefix);

/// Whether the preconditioner is a complete factorisation. `path` is the prefix of an inner solver's options.
bool factorises(const Options& options, const std::string& path = "");

/// Whether that factorisation is always of the system's present matrix.
bool solves_directly(const Options& options, const SolverOptions& given);

/// Whether the preconditioner is BoomerAMG, and nothing needs more of the matrix than products with it.
bool needs_only_hypre(const Options& options);

/// The values of -mat_type, and of -pmat_type, which is for the matrix that the preconditioner is made from.
std::string matrix_type(Options& options);
std::string preconditioning_type(Options& options);

/// What such a value asks for: the evaluation of an unassembled matrix, or else the format of an assembled one.
std::optional<Evaluation> evaluation_for(const std::string& type);
MatrixFormat matrix_format(const std::string& type);

/// Gives MUMPS several times more workspace. Returns false if it is not in use or has had all that could help.
bool enlarge_workspace(Options& options, const std::string& path);

}  // namespace weft::solvers
