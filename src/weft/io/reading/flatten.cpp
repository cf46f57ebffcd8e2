#include <weft/io/reading/flatten.hpp>

#include <weft/mesh/points.hpp>

#include <cmath>

namespace weft::reading {
namespace {

meshing::Box box_of_used(const meshing::Points& points, const std::vector<std::int64_t>& numbers,
                         std::span<const Block> cells) {
  std::vector<std::int64_t> used;
  for (const Block& block : cells) used.insert(used.end(), block.nodes.begin(), block.nodes.end());
  std::ranges::sort(used);
  meshing::Box box;
  for (std::int64_t i = 0; i < static_cast<std::int64_t>(points.size()); ++i) {
    if (std::ranges::binary_search(used, numbers.empty() ? i : numbers[i])) box.include(points[i]);
  }
  return box;
}

/// Whether the coordinates from axis `dim` on are constant, to rounding.
bool is_flat(const meshing::Box& box, int dim) {
  double extent = 0;
  for (int axis = 0; axis < dim; ++axis) extent = std::max(extent, box.high[axis] - box.low[axis]);
  for (int axis = dim; axis < 3; ++axis) {
    const double rounding = 1e-12 * extent + 8 * std::numeric_limits<double>::epsilon() * std::abs(box.low[axis]);
    if (box.high[axis] - box.low[axis] > rounding) return false;
  }
  return true;
}

}  // namespace

bool flatten(MeshArrays& arrays, std::span<const Block> cells) {
  const int dim = cells[0].type->dimension;
  if (arrays.geometric_dimension <= dim) return true;
  const meshing::Points points{arrays.geometric_dimension, arrays.coordinates};
  if (!is_flat(meshing::bounding_box(points), dim) &&
      !is_flat(box_of_used(points, arrays.vertex_numbers, cells), dim)) {
    return false;
  }
  std::vector<double> kept(points.size() * dim);
  for (std::size_t i = 0; i < points.size(); ++i) std::copy_n(&points.values[points.dim * i], dim, &kept[dim * i]);
  arrays.coordinates = std::move(kept);
  arrays.geometric_dimension = dim;
  return true;
}

}  // namespace weft::reading
