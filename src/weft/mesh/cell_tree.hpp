#pragma once

#include <weft/mesh/cell_shape.hpp>

#include <cstdint>
#include <functional>
#include <vector>

namespace weft::meshing {

/// Boxes around ever longer runs of consecutive cells, which the curve order keeps compact.
class CellTree {
 public:
  /// Collective.
  explicit CellTree(std::span<const CellShapes> blocks);

  /// Holds all cells of this rank.
  const Box& box() const { return box_; }

  /// How far rounding may have moved a point of the mesh. The same on all ranks.
  double tolerance() const { return tolerance_; }

  /// Calls `visit(cell)` for all cells of a block that are within the tolerance of `point`, and for some others.
  void search(int block, const Point& point, const std::function<void(std::int32_t)>& visit) const;

 private:
  /// Rounded outwards. Most cells of a leaf fail this test, and then their nodes are not fetched.
  struct CellBox {
    std::array<float, 3> low, high;
  };
  struct Levels {
    std::vector<CellBox> cells;
    std::vector<std::vector<Box>> boxes;  // from the leaves to the root
  };

  void descend(const Levels& levels, int level, std::int32_t node, const Point& point,
               const std::function<void(std::int32_t)>& visit) const;

  std::vector<Levels> blocks_;
  Box box_;
  double tolerance_;
};

}  // namespace weft::meshing
