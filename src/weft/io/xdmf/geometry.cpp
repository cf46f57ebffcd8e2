#include <weft/io/xdmf/geometry.hpp>

#include <weft/io/xdmf/data_item.hpp>

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

namespace weft::xdmf {
namespace {

Geometry read_axes(const Node& node, int dim) {
  const std::vector<Node> items = node.children({"DataItem"});
  if (std::ssize(items) != dim) node.fail_here("the Geometry needs {} DataItems, but has {}", dim, items.size());
  Geometry geometry{dim};
  for (int axis = 0; axis < dim; ++axis) {
    const std::vector<double> values = read_values(items[axis]);
    if (axis == 0) geometry.coordinates.resize(values.size() * dim);
    if (values.size() != geometry.points().size()) {
      items[axis].fail_here("{} has {} values, but x has {}", "xyz"[axis], values.size(), geometry.points().size());
    }
    for (std::size_t i = 0; i < values.size(); ++i) geometry.coordinates[i * dim + axis] = values[i];
  }
  return geometry;
}

Geometry read_by_type(const Node& node) {
  const std::string type = node.attribute("GeometryType", "Type");
  for (int dim = 1; dim <= 3; ++dim) {
    if (same_name(type.empty() ? "XYZ" : type, std::string_view("XYZ", dim))) {
      return {dim, read_rows(node.child("DataItem"), dim, "point")};
    }
    if (same_name(type, std::string_view("X_Y_Z", 2 * dim - 1))) return read_axes(node, dim);
  }
  node.fail_here("the GeometryType '{}' is not supported", type);
}

}  // namespace

Geometry read_geometry(const Node& node) {
  if (const std::string origin = node.attribute("Origin"); origin.find_first_not_of("0. ") != std::string::npos) {
    node.fail_here("a Geometry with the Origin '{}' is not supported", origin);
  }
  Geometry geometry = read_by_type(node);
  const auto wrong = std::ranges::find_if_not(geometry.coordinates, [](double x) { return std::isfinite(x); });
  if (wrong != geometry.coordinates.end()) {
    node.fail_here("point {} has the coordinate {}, which is not finite",
                   (wrong - geometry.coordinates.begin()) / geometry.dimension, *wrong);
  }
  return geometry;
}

void check_nodes(const Topology& topology, const Block& block, const meshing::Points& points) {
  const auto count = static_cast<std::int64_t>(points.size());
  const auto wrong =
      std::ranges::find_if(block.nodes, [count](std::int64_t node) { return node < 0 || node >= count; });
  if (wrong == block.nodes.end()) return;
  topology.node.fail_here("element {} has node {}, but the geometry has {} points, which count from 0",
                          block.numbers[(wrong - block.nodes.begin()) / block.type->nodes], *wrong, count);
}

std::vector<std::int64_t> nodes_in_mesh(const Topology& topology, const Block& block, const meshing::Points& own,
                                        const meshing::Points& mesh) {
  check_nodes(topology, block, own);
  const auto own_place = [&](std::int64_t node) {
    meshing::Point point = own[node];
    std::fill(point.begin() + mesh.dim, point.end(), 0);  // a flat mesh has lost its constant coordinates
    return point;
  };
  const auto mesh_place = [&](std::int64_t node) { return mesh[node]; };
  const auto keeps_index = [&](std::int64_t node) { return own_place(node) == mesh_place(node); };
  if (own.size() == mesh.size() && std::ranges::all_of(block.nodes, keeps_index)) return block.nodes;

  std::vector<std::int64_t> by_place(mesh.size()), nodes;
  std::iota(by_place.begin(), by_place.end(), 0);
  std::ranges::sort(by_place, {}, mesh_place);
  for (const std::int64_t node : block.nodes) {
    const meshing::Point place = own_place(node);
    const auto found = std::ranges::equal_range(by_place, place, {}, mesh_place);
    if (found.size() != 1) {
      topology.node.fail_here("element {} has a node at ({}), where the mesh has {} points",
                              block.numbers[nodes.size() / block.type->nodes],
                              fmt::join(std::span(place.data(), mesh.dim), ", "), found.size());
    }
    nodes.push_back(found.front());
  }
  return nodes;
}

}  // namespace weft::xdmf
