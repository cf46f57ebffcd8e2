#include <weft/mesh/cell_tree.hpp>

#include <cmath>
#include <limits>

namespace weft::meshing {
namespace {

constexpr int fan_out = 8;

std::vector<Box> parents_of(std::size_t children) { return std::vector<Box>((children + fan_out - 1) / fan_out); }

/// Allows for the last digits of the coordinates, and for what a mesh generator's arithmetic loses.
double rounding_tolerance(const Box& box) {
  double tolerance = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double magnitude = std::max(std::abs(box.low[axis]), std::abs(box.high[axis]));
    const double extent = box.high[axis] - box.low[axis];
    tolerance = std::max(tolerance, 8 * std::numeric_limits<double>::epsilon() * magnitude + 1e-13 * extent);
  }
  return tolerance;
}

}  // namespace

CellTree::CellTree(const Topology& topology, const Points& points)
    : tolerance_(rounding_tolerance(global_box(bounding_box(points)))) {
  for (const CellRows& rows : topology.blocks) {
    std::vector<std::vector<Box>> boxes{parents_of(rows.size())};
    for (std::int32_t cell = 0, cells = rows.size(); cell < cells; ++cell) {
      for (const std::int32_t vertex : rows[cell]) boxes[0][cell / fan_out].include(points[vertex]);
    }
    while (boxes.back().size() > 1) {
      std::vector<Box> parents = parents_of(boxes.back().size());
      for (std::size_t i = 0; i < boxes.back().size(); ++i) parents[i / fan_out].include(boxes.back()[i]);
      boxes.push_back(std::move(parents));
    }
    blocks_.push_back({rows.size(), std::move(boxes)});
  }
}

void CellTree::search(int block, const Point& point, const std::function<void(std::int32_t)>& visit) const {
  const Levels& levels = blocks_[block];
  if (levels.cells > 0) descend(levels, static_cast<int>(levels.boxes.size()) - 1, 0, point, visit);
}

void CellTree::descend(const Levels& levels, int level, std::int32_t node, const Point& point,
                       const std::function<void(std::int32_t)>& visit) const {
  if (!levels.boxes[level][node].reaches(point, tolerance_)) return;
  const auto children = level == 0 ? levels.cells : static_cast<std::int32_t>(levels.boxes[level - 1].size());
  for (std::int32_t child = node * fan_out; child < std::min(children, (node + 1) * fan_out); ++child) {
    level == 0 ? visit(child) : descend(levels, level - 1, child, point, visit);
  }
}

}  // namespace weft::meshing
