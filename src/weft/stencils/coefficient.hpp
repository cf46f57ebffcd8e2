#pragma once

#include <weft/forms/assembly/function.hpp>
#include <weft/stencils/function.hpp>

// Grids and their functions in weak forms. All calls are collective.
namespace weft::stencils {

/// The mesh whose vertices are the grid's points: intervals, extruded along the last axis from 2D on.
Mesh matching_mesh(const Grid& grid);

/// A Q1 function with a grid function's present values. On another mesh than the matching one, they are interpolated to
/// the vertices, which must lie inside the grid.
weft::Function as_coefficient(const Function& function, const Mesh& mesh);

/// Gives such a function, or any scalar one with nodes inside the grid, the present values again.
void update_coefficient(const weft::Function& coefficient, const Function& function);

}  // namespace weft::stencils
