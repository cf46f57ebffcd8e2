#include <weft/io/gmsh/contents.hpp>

#include <weft/base/log.hpp>
#include <weft/io/gmsh/flatten.hpp>

#include <cmath>
#include <limits>

namespace weft::gmsh {
namespace {

int cell_dimension(const Contents& contents) {
  int highest = 0;
  for (int dim = 3; dim > 0; --dim) {
    const Elements& elements = contents.elements[dim];
    if (elements.unsupported != nullptr) {
      fail("the {} is not supported; cells must be straight lines, triangles or tetrahedra",
           elements.unsupported->name());
    }
    if (!elements.numbers.empty()) highest = std::max(highest, dim);
  }
  if (highest == 0) fail("the file holds no cells; was the model meshed before it was saved?");
  return highest;
}

[[noreturn]] void fail_not_flat(int dim) {
  fail(
      "its cells are {}, and {} are not supported. If a {} was meant, put it in a physical group: Gmsh saves only "
      "the elements of groups once there is one",
      dim == 1 ? "lines that do not run along x" : "triangles outside a plane of constant z",
      dim == 1 ? "curves in 2D or 3D" : "surfaces in 3D", dim == 1 ? "surface" : "volume");
}

/// A flat side of a model would otherwise pass for a mesh of its own.
void require_domain(const Contents& contents, int dim) {
  if (dim >= contents.ungrouped_dimension) return;
  fail(
      "its model has a {0}, but it holds no elements above dimension {1}. Put the {0} in a physical group: Gmsh saves "
      "only the elements of groups once there is one. If a {1}D mesh was meant, remove the {0}",
      contents.ungrouped_dimension == 2 ? "surface" : "volume", dim);
}

/// A name without elements is no tag, or a condition on it would silently do nothing.
void report_empty_groups(const Elements& cells, const Elements& facets) {
  std::string names;
  for (const Elements* elements : {&cells, &facets}) {
    for (const auto& [number, name] : elements->group_names) {
      if (!elements->groups.contains(number)) names += fmt::format("{} \"{}\"", names.empty() ? "" : ",", name);
    }
  }
  if (!names.empty()) warn("the mesh file names physical groups without elements, which are left out:" + names);
}

}  // namespace

int read_dimension(Scanner& in) {
  const int dim = in.integer("a dimension");
  if (dim < 0 || dim > 3) in.fail_here(fmt::format("a dimension must be 0 to 3, not {}", dim));
  return dim;
}

int read_group(Scanner& in) {
  const int group = in.integer("a physical group");
  if (group == std::numeric_limits<int>::min())
    in.fail_here(fmt::format("the physical group {} is out of range", group));
  return std::abs(group);
}

void read_point(Scanner& in, Contents& contents) {
  for (int axis = 0; axis < 3; ++axis) {
    const double value = in.real("a coordinate");
    if (!std::isfinite(value)) in.fail_here(fmt::format("the coordinate {} is not finite", value));
    contents.coordinates.push_back(value);
  }
}

MeshArrays to_arrays(Contents contents) {
  const int dim = cell_dimension(contents);
  MeshArrays arrays{.geometric_dimension = 3,
                    .coordinates = std::move(contents.coordinates),
                    .vertex_numbers = std::move(contents.node_numbers)};
  if (!flatten(arrays, dim, contents.elements[dim].nodes)) fail_not_flat(dim);
  require_domain(contents, dim);

  Elements &cells = contents.elements[dim], &facets = contents.elements[dim - 1];
  report_empty_groups(cells, facets);
  for (auto& [number, members] : cells.groups) {
    for (std::int64_t& member : members) member = cells.numbers[member];
    arrays.cell_groups.push_back({number, cells.group_names[number], std::move(members)});
  }
  for (const auto& [number, members] : facets.groups) {
    TaggedFacets& group = arrays.facet_groups.emplace_back(TaggedFacets{number, facets.group_names[number]});
    for (const std::int64_t member : members)
      std::copy_n(&facets.nodes[member * dim], dim, std::back_inserter(group.vertices));
  }
  constexpr std::array simplices{CellType::interval, CellType::triangle, CellType::tetrahedron};
  arrays.cells.push_back({simplices[dim - 1], std::move(cells.nodes), std::move(cells.numbers)});
  return arrays;
}

}  // namespace weft::gmsh
