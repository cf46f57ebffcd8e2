#pragma once

#include <weft/solvers/matrix.hpp>

#include <string_view>

// Everything here is collective.
namespace weft::solvers {

bool has_non_finite(const op2::Dat<double>& values);

/// If the unknowns of a space hold a NaN or an infinity, throws an Error that names `what` and the cell.
void require_finite(const FunctionSpace& space, const op2::Dat<double>& values, std::string_view what);

/// The same for the entries of a matrix.
void require_finite(const Matrix& matrix, std::string_view what);

/// The same for the matrix of a form. Conditions wipe out entries that show the cell, so the form is asked for it.
void require_finite(const Matrix& matrix, const Form& bilinear, std::string_view what);

}  // namespace weft::solvers
