#pragma once

#include <weft/forms/spaces/layout.hpp>
#include <weft/solvers/backend/handle.hpp>

#include <petscmat.h>

#include <span>

namespace weft::solvers {

/// What stands in for the entries of a matrix. Each call is collective, and overwrites this rank's part of its result.
struct ShellOperations {
  std::function<void(std::span<const double>, std::span<double>)> multiply, multiply_transpose;
  std::function<void(std::span<double>)> diagonal;  ///< may be empty
};

/// A PETSc matrix that keeps its operations for as long as it lives. Collective.
Handle<Mat> shell_matrix(const Layout& rows, const Layout& columns, ShellOperations operations);

}  // namespace weft::solvers
