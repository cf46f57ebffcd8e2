#include <weft/mesh/cell_tree.hpp>

#include <cmath>
#include <limits>

namespace weft::meshing {
namespace {

constexpr int fan_out = 8;

std::vector<Box> parents_of(std::size_t children) { return std::vector<Box>((children + fan_out - 1) / fan_out); }

}  // namespace

CellTree::CellTree(std::span<const CellShapes> blocks)
    : tolerance_(rounding_tolerance(global_box(bounding_box(blocks[0].points())))) {
  for (const CellShapes& shapes : blocks) {
    std::vector<std::vector<Box>> boxes{parents_of(shapes.size())};
    for (std::int32_t cell = 0, cells = shapes.size(); cell < cells; ++cell)
      boxes[0][cell / fan_out].include(shapes.box(cell));
    while (boxes.back().size() > 1) {
      std::vector<Box> parents = parents_of(boxes.back().size());
      for (std::size_t i = 0; i < boxes.back().size(); ++i) parents[i / fan_out].include(boxes.back()[i]);
      boxes.push_back(std::move(parents));
    }
    if (shapes.size() > 0) box_.include(boxes.back()[0]);
    blocks_.push_back({shapes.size(), std::move(boxes)});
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
