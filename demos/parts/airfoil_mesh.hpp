#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace demos {

/// Quadrilaterals round an airfoil, as plain arrays. The normal (dy, -dx) of an edge, with (dx, dy) the position of its
/// first node less that of its second, points away from its first cell.
struct AirfoilMesh {
  static constexpr std::int32_t wall = 1, far_field = 2;

  std::vector<double> positions;         ///< (nodes, 2)
  std::vector<std::int32_t> cell_nodes;  ///< (cells, 4), in order round each
  std::vector<std::int32_t> edge_nodes;  ///< (interior edges, 2)
  std::vector<std::int32_t> edge_cells;  ///< (interior edges, 2)
  std::vector<std::int32_t> side_nodes;  ///< (boundary edges, 2)
  std::vector<std::int32_t> side_cells;  ///< (boundary edges)
  std::vector<std::int32_t> side_kinds;  ///< (boundary edges)
};

/// Reads the format of OP2's Airfoil benchmark.
AirfoilMesh read_airfoil_mesh(const std::filesystem::path& file);

/// `rings` rings of twice as many cells round a Joukowski airfoil.
AirfoilMesh joukowski_mesh(int rings);

}  // namespace demos
