#pragma once

// What the manual's fragments use without making it, in a namespace for each page.
#include <weft/eigen.hpp>
#include <weft/petsc.hpp>
#include <weft/stencils.hpp>
#include <weft/weft.hpp>

#include <Eigen/SparseCholesky>

#include <cmath>

namespace problem {
using namespace weft;
extern Mesh mesh;
extern FunctionSpace V, W;
extern Function u, uh, w, f, previous, u_old, stress;
extern Expr v, p, q, viscosity, sunshine;
extern Form a, L, F;
extern DirichletBC bc, walls, clamp;
extern NonlinearSolver solver;
extern VtkWriter writer;
extern KSP ksp;
extern int step, steps;
extern double t, dt, gap, s, c;
}  // namespace problem

namespace mesh_loops {
using namespace weft;
extern op2::Set nodes, springs, edges, cells;
extern op2::Map ends, cell_nodes, edge_nodes, edge_cells;
extern op2::Dat<double> x, y, q, force, residual;
extern op2::Kernel couple, smooth, flux, update;
extern std::vector<std::int32_t> bottom_rows;
extern KSP ksp;
extern int steps;
extern double limit;
}  // namespace mesh_loops

namespace stencils_page {
using namespace weft::stencils;
extern Grid grid;
extern TimeFunction u;
extern std::vector<Eq> equations;
extern double dt;
}  // namespace stencils_page

// clang-format off
namespace chains_page { using namespace mesh_loops; }
namespace loops_page { using namespace mesh_loops; }
namespace checkpoints_page { using namespace problem; }
namespace constraints_page { using namespace problem; }
namespace eigenproblems_page { using namespace problem; }
namespace extruded_page { using namespace problem; }
namespace forms_page { using namespace problem; }
namespace matrix_free_page { using namespace problem; }
namespace mesh_files_page { using namespace problem; }
namespace meshes_page { using namespace problem; }
namespace output_page { using namespace problem; }
namespace solvers_page { using namespace problem; }
// clang-format on
