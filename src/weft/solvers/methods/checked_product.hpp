#pragma once

#include <weft/forms/assembly/function.hpp>
#include <weft/forms/assembly/vector.hpp>

#include <petscmat.h>

namespace weft::solvers {

/// Overwrites `result` with a matrix times a function, if they are in the spaces of its rows and columns. Collective.
void checked_product(Mat matrix, const FunctionSpace& rows, const FunctionSpace& columns, const Function& function,
                     const Vector& result);

}  // namespace weft::solvers
