#include <weft/mesh/cell_tree.hpp>

#include <weft/base/buffer.hpp>

#include <cmath>
#include <limits>

namespace weft::meshing {
namespace {

constexpr int fan_out = 8;

std::vector<Box> parents_of(std::size_t children) { return std::vector<Box>((children + fan_out - 1) / fan_out); }

float float_above(double value) {
  using Limits = std::numeric_limits<float>;
  const double above = value + Limits::epsilon() * std::abs(value) + Limits::min();
  return above > Limits::max() ? Limits::infinity() : static_cast<float>(std::max<double>(above, Limits::lowest()));
}

}  // namespace

CellTree::CellTree(std::span<const CellShapes> blocks)
    : tolerance_(rounding_tolerance(global_box(bounding_box(blocks[0].points())))) {
  for (const CellShapes& shapes : blocks) {
    std::vector<std::vector<Box>> boxes{parents_of(shapes.size())};
    auto cells = large_vector<CellBox>(shapes.size());
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const Box box = shapes.box(cell);
      boxes[0][cell / fan_out].include(box);
      for (int axis = 0; axis < 3; ++axis) {
        cells[cell].low[axis] = -float_above(tolerance_ - box.low[axis]);
        cells[cell].high[axis] = float_above(tolerance_ + box.high[axis]);
      }
    }
    while (boxes.back().size() > 1) {
      std::vector<Box> parents = parents_of(boxes.back().size());
      for (std::size_t i = 0; i < boxes.back().size(); ++i) parents[i / fan_out].include(boxes.back()[i]);
      boxes.push_back(std::move(parents));
    }
    if (shapes.size() > 0) box_.include(boxes.back()[0]);
    blocks_.push_back({std::move(cells), std::move(boxes)});
  }
}

void CellTree::search(int block, const Point& point, const std::function<void(std::int32_t)>& visit) const {
  const Levels& levels = blocks_[block];
  if (!levels.cells.empty()) descend(levels, static_cast<int>(levels.boxes.size()) - 1, 0, point, visit);
}

void CellTree::descend(const Levels& levels, int level, std::int32_t node, const Point& point,
                       const std::function<void(std::int32_t)>& visit) const {
  const auto children = static_cast<std::int32_t>(level == 0 ? levels.cells.size() : levels.boxes[level - 1].size());
  for (std::int32_t child = node * fan_out; child < std::min(children, (node + 1) * fan_out); ++child) {
    if (level > 0) {
      if (levels.boxes[level - 1][child].reaches(point, tolerance_)) descend(levels, level - 1, child, point, visit);
      continue;
    }
    const auto& [low, high] = levels.cells[child];
    bool is_near = true;  // without branches, which would be mispredicted
    for (int axis = 0; axis < 3; ++axis) is_near &= (point[axis] >= low[axis]) & (point[axis] <= high[axis]);
    if (is_near) visit(child);
  }
}

}  // namespace weft::meshing
