#pragma once

#include <weft/mesh/part.hpp>

// Each of these spreads the cells of all ranks evenly. All are collective, and free on one rank.
namespace weft::meshing {

/// Cuts a Hilbert curve through the cells into equal pieces.
Part partition_along_curve(Part part);

/// Cuts few facets, with METIS. Rank 0 must hold all cells.
Part partition_by_graph(Part part);

/// Leaves the cells where they are unless a rank has over 5% more than its share.
Part balanced(Part part);

}  // namespace weft::meshing
