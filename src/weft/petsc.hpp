#pragma once

// For programs that hand Weft's matrices, vectors and functions to PETSc themselves.
#include <weft/solvers/petsc_objects.hpp>

#include <petscksp.h>
#include <petscsnes.h>
