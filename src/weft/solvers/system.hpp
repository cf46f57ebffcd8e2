#pragma once

#include <weft/solvers/matrix.hpp>

// Everything here is collective.
namespace weft {

/// For structured bindings: `auto [A, b] = assemble_system(a, L, {bc});`
struct LinearSystem {
  Matrix matrix;
  Vector vector;
};

/// A system whose solution meets the conditions. They are eliminated, so a symmetric form gives a symmetric matrix.
LinearSystem assemble_system(const Form& bilinear, const Form& linear, const std::vector<DirichletBC>& conditions = {},
                             MatrixFormat format = MatrixFormat::scalar_rows);

/// Turns the vector of a linear form into the right-hand side that assemble_system() would give.
void apply_conditions(const Vector& vector, const Form& bilinear, const std::vector<DirichletBC>& conditions);

}  // namespace weft
