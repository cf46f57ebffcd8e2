#pragma once

#include <weft/solvers/implicit_matrix.hpp>
#include <weft/solvers/matrix.hpp>

#include <petscmat.h>

// PETSc objects over Weft's own values, with no copy. Each call gives the same object, which lives as long as its
// argument's values, or longer if the program takes a PETSc reference. Either side sees what the other has written,
// and ghosts follow by themselves. All are collective.
namespace weft {

Mat petsc(const Matrix& matrix);
Vec petsc(const Vector& vector);
Vec petsc(const Function& function);

/// A shell with MatMult, MatMultTranspose and MatGetDiagonal. Its products follow the form by themselves, but PETSc's
/// preconditioners learn of a change only from another call of this.
Mat petsc(const ImplicitMatrix& matrix);

/// The same for the data of parallel loops.
Mat petsc(const op2::Mat& matrix);
Vec petsc(const op2::Dat<double>& dat);

}  // namespace weft
