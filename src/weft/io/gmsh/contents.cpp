#include <weft/io/gmsh/contents.hpp>

#include <weft/base/log.hpp>
#include <weft/io/reading/cells.hpp>
#include <weft/io/reading/flatten.hpp>

#include <cmath>
#include <limits>

namespace weft::gmsh {
namespace {

int cell_dimension(const Contents& contents) {
  for (int dim = 3; dim > 0; --dim) {
    if (!contents.elements[dim].blocks.empty()) return dim;
  }
  fail("the file holds no cells; was the model meshed before it was saved?");
}

/// The boundary of a model would otherwise pass for a mesh of its own.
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
      const auto has_it = [&key = number](const GroupedBlock& block) { return block.groups.contains(key); };
      if (std::ranges::none_of(elements->blocks, has_it))
        names += fmt::format("{} \"{}\"", names.empty() ? "" : ",", name);
    }
  }
  if (!names.empty()) warn("the mesh file names physical groups without elements, which are left out:" + names);
}

// Mesh merges the groups that have the same number.
void add_groups(MeshArrays& arrays, Elements& cells, Elements& facets) {
  for (GroupedBlock& block : cells.blocks) {
    for (auto& [number, members] : block.groups) {
      for (std::int64_t& member : members) member = block.numbers[member];
      arrays.cell_groups.push_back({number, cells.group_names[number], std::move(members)});
    }
  }
  for (const GroupedBlock& block : facets.blocks) {
    for (const auto& [number, rows] : block.groups)
      add_facets(arrays.facet_groups.emplace_back(TaggedFacets{number, facets.group_names[number]}), block, rows);
  }
}

}  // namespace

GroupedBlock& Elements::block_of(const ElementType& type) {
  const auto found = std::ranges::find(blocks, &type, &GroupedBlock::type);
  return found != blocks.end() ? *found : blocks.emplace_back(GroupedBlock{{&type}});
}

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
  Elements &elements = contents.elements[dim], &facets = contents.elements[dim - 1];
  report_empty_groups(elements, facets);
  add_groups(arrays, elements, facets);

  std::vector<reading::Block> cells(std::move_iterator(elements.blocks.begin()),
                                    std::move_iterator(elements.blocks.end()));
  check_cell_types(cells);
  if (!flatten(arrays, cells) && dim == 1) {
    fail(
        "its cells are lines that do not run along x, and curves in 2D or 3D are not supported. If a surface was "
        "meant, "
        "put it in a physical group: Gmsh saves only the elements of groups once there is one");
  }
  require_domain(contents, dim);
  arrays.periodic_pairs = pairs_of_corners(std::move(contents.periodic_pairs), cells);
  if (contents.has_periodic_links && arrays.periodic_pairs.empty()) {
    fail(
        "its $Periodic section pairs no corners of cells. Save it in version 4.1, or leave the mesh open with "
        "read_mesh(file, {{.periodic = false}})");
  }
  add_cells(arrays, std::move(cells));
  return arrays;
}

}  // namespace weft::gmsh
