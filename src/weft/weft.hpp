#pragma once

// All that a finite-element program needs. <weft/petsc.hpp> adds access to PETSc's own objects.
#include <weft/base/progress.hpp>
#include <weft/forms/assembly/assemble.hpp>
#include <weft/forms/assembly/dirichlet_bc.hpp>
#include <weft/forms/language/calculus.hpp>
#include <weft/forms/language/form_operators.hpp>
#include <weft/forms/language/maths.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/io/checkpoint.hpp>
#include <weft/io/read_mesh.hpp>
#include <weft/io/vtk_writer.hpp>
#include <weft/io/write_png.hpp>
#include <weft/io/write_vtu.hpp>
#include <weft/mesh/generators.hpp>
#include <weft/mesh/mesh.hpp>
#include <weft/op2.hpp>
#include <weft/solvers/eigenproblem.hpp>
#include <weft/solvers/export.hpp>
#include <weft/solvers/linear_solver.hpp>
#include <weft/solvers/matrix_solver.hpp>
#include <weft/solvers/modes.hpp>
#include <weft/solvers/nonlinear_solver.hpp>
#include <weft/solvers/norms.hpp>
#include <weft/solvers/projection.hpp>
#include <weft/solvers/system.hpp>
