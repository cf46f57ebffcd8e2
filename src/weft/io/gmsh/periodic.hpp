#pragma once

#include <weft/io/gmsh/scanner.hpp>
#include <weft/io/reading/elements.hpp>

namespace weft::gmsh {

constexpr std::string_view how_to_leave_open = "read_mesh(file, {.periodic = false}) leaves the mesh open";

using NodePair = std::array<std::int64_t, 2>;

/// Appends the pairs of a $Periodic section. Its transformations are not needed, since cells keep their own points.
/// Returns whether it links any entities.
bool read_periodic(Scanner& in, int version, std::vector<NodePair>& pairs);

/// Those pairs that link two corners of cells. The nodes of edges and faces follow their corners.
std::vector<NodePair> pairs_of_corners(std::vector<NodePair> pairs, std::span<const reading::Block> cells);

}  // namespace weft::gmsh
