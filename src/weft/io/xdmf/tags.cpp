#include <weft/io/xdmf/tags.hpp>

#include <weft/io/xdmf/data_item.hpp>
#include <weft/io/xdmf/geometry.hpp>

#include <fmt/ranges.h>

#include <cmath>

namespace weft::xdmf {
namespace {

/// What legacy FEniCS gives the entities without a tag: the largest unsigned integer.
constexpr double unmarked = 0x1p64;

bool is_tag(double value) {
  return value == unmarked || (std::abs(value) <= std::numeric_limits<int>::max() && value == std::trunc(value));
}

/// An attribute with values for the cells or facets of a mesh.
struct TagArray {
  std::string name() const { return attribute.attribute("Name"); }
  bool is_called(const std::string& wanted) const {
    return wanted == label || wanted == name() || wanted == grid->name;
  }

  std::vector<double> values() const {
    std::vector<double> all = read_values(attribute.child("DataItem"));
    if (std::ssize(all) != grid->topology().size) {
      attribute.fail_here("the attribute \"{}\" has {} values for {} elements", name(), all.size(),
                          grid->topology().size);
    }
    return all;
  }

  /// FEniCS and DOLFINx declare no type for tags, so values decide where the type does not.
  bool looks_like_tags() const {
    if (name() == "gmsh:geometrical") return false;  // meshio's copy of Gmsh's entity numbers
    const Node item = attribute.child("DataItem");
    if (const std::vector<std::int64_t> extents = read_counts(item, "Dimensions");
        extents.size() > 1 && extents[0] == grid->topology().size && extents[1] > 1) {
      return false;  // ParaView does not always call a vector one
    }
    const std::string type = item.attribute("NumberType", "DataType");
    return same_name(type, "Int") || same_name(type, "UInt") || std::ranges::all_of(values(), is_tag);
  }

  const Grid* grid;
  Node attribute;
  std::string label;  ///< tells it from the others
};

std::vector<TagArray> arrays_for(const TagSources& sources, int dim, bool is_named) {
  std::vector<TagArray> arrays;
  const auto offer = [&](const Grid& grid) {
    if (grid.cell_attributes.empty() || grid.topology().blocks_of(dim).empty()) return;
    for (const Node& attribute : grid.cell_attributes) arrays.push_back({&grid, attribute});
  };
  const Grid& mesh = sources.mesh;
  const bool for_facets = dim < mesh.topology().dimension();
  for (const Grid& grid : sources.same_file) {
    const bool belongs = grid.shares_points(mesh) || (for_facets && (sources.is_only_mesh || is_named));
    if (&grid == &mesh || (belongs && (is_named || !grid.is_time_step))) offer(grid);
  }
  for (const Grid& grid : sources.tag_files) offer(grid);

  std::map<std::string, int> uses, seen;
  for (const TagArray& array : arrays) ++uses[array.name()];
  for (TagArray& array : arrays) {
    const std::string name = array.name();
    array.label = uses[name] > 1 || name.empty() ? fmt::format("{}#{}", name, ++seen[name]) : name;
  }
  return arrays;
}

std::string listed(const std::vector<TagArray>& arrays) {
  std::vector<std::string> labels;
  labels.reserve(arrays.size());
  for (const TagArray& array : arrays)
    labels.push_back(fmt::format("\"{}\" (grid \"{}\")", array.label, array.grid->name));
  return arrays.empty() ? "none" : fmt::to_string(fmt::join(labels, ", "));
}

/// `kind` is "cell" or "facet".
std::optional<TagArray> choose_tags(const TagSources& sources, int dim, const std::optional<std::string>& name,
                                    const char* kind) {
  if (name == "") return std::nullopt;
  const std::vector<TagArray> all = arrays_for(sources, dim, name.has_value());
  std::vector<TagArray> fitting;
  std::ranges::copy_if(all, std::back_inserter(fitting),
                       [&](const TagArray& array) { return name ? array.is_called(*name) : array.looks_like_tags(); });
  if (fitting.size() > 1) {
    fail(
        "several arrays could be the {0} tags: {1}; choose one with read_mesh(file, {{.{0}_tags = \"{2}\"}}), or none "
        "with \"\"",
        kind, listed(fitting), fitting[0].label);
  }
  if (name && fitting.empty()) fail("no array of {} values is called \"{}\"; there are: {}", kind, *name, listed(all));
  return fitting.empty() ? std::nullopt : std::optional(fitting[0]);
}

/// The rows of the block that have each tag.
std::map<int, std::vector<std::int64_t>> rows_by_tag(const TagArray& array, const std::vector<double>& values,
                                                     const Block& block) {
  std::map<int, std::vector<std::int64_t>> groups;
  for (std::int64_t row = 0; row < std::ssize(block.numbers); ++row) {
    const double value = values[block.numbers[row]];
    if (!is_tag(value)) {
      array.attribute.fail_here("\"{}\" gives element {} the value {}, but tags are integers of 32 bits", array.name(),
                                block.numbers[row], value);
    }
    if (value != unmarked) groups[static_cast<int>(value)].push_back(row);
  }
  return groups;
}

std::map<int, std::string> names_of(const TagArray& array, const Grid& mesh, int dim) {
  std::map<int, std::string> names = array.grid->group_names(dim);
  names.merge(mesh.group_names(dim));
  return names;
}

/// A block of some grid, with the nodes that the mesh has for it.
Block on_mesh_points(const Grid& grid, const Block& block, const Grid& mesh, const MeshArrays& arrays) {
  const meshing::Points points{arrays.geometric_dimension, arrays.coordinates};
  if (grid.shares_points(mesh)) {
    check_nodes(grid.topology(), block, points);
    return block;
  }
  return {block.type, nodes_in_mesh(grid.topology(), block, read_geometry(grid.geometry_node).points(), points),
          block.numbers};
}

/// The numbers of the cells that have the same corners as the elements of a grid's block.
std::vector<std::int64_t> cells_with(const Grid& grid, const Block& block, std::span<const Block> cells) {
  for (const Block& own : cells) {
    if (own.type == block.type && own.nodes == block.nodes) return own.numbers;
  }
  using Entry = std::pair<Block::Key, std::int64_t>;
  std::vector<Entry> index;
  for (const Block& own : cells) {
    if (own.type->shape != block.type->shape) continue;
    for (std::size_t row = 0; row < own.numbers.size(); ++row) index.emplace_back(own.key(row), own.numbers[row]);
  }
  std::ranges::sort(index);
  std::vector<std::int64_t> numbers(block.numbers.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const Block::Key wanted = block.key(row);
    const auto found = std::ranges::lower_bound(index, wanted, {}, &Entry::first);
    if (found == index.end() || found->first != wanted)
      grid.topology_node.fail_here("element {} is no cell of the mesh", block.numbers[row]);
    numbers[row] = found->second;
  }
  return numbers;
}

}  // namespace

void add_cell_groups(MeshArrays& arrays, const TagSources& sources, const std::optional<std::string>& name) {
  const int dim = sources.mesh.topology().dimension();
  const std::optional<TagArray> array = choose_tags(sources, dim, name, "cell");
  if (!array) return;
  const Grid& grid = *array->grid;
  const std::vector<double> values = array->values();
  std::map<int, std::string> names = names_of(*array, sources.mesh, dim);
  for (const Block& block : grid.topology().blocks_of(dim)) {
    const std::vector<std::int64_t> numbers =
        cells_with(grid, on_mesh_points(grid, block, sources.mesh, arrays), sources.mesh.topology().blocks_of(dim));
    for (auto& [tag, members] : rows_by_tag(*array, values, block)) {
      for (std::int64_t& member : members) member = numbers[member];
      arrays.cell_groups.push_back({tag, names[tag], std::move(members)});
    }
  }
}

void add_facet_groups(MeshArrays& arrays, const TagSources& sources, const std::optional<std::string>& name) {
  const int dim = sources.mesh.topology().dimension() - 1;
  const std::optional<TagArray> array = choose_tags(sources, dim, name, "facet");
  if (!array) return;
  const Grid& grid = *array->grid;
  const std::vector<double> values = array->values();
  std::map<int, std::string> names = names_of(*array, sources.mesh, dim);
  for (const Block& block : grid.topology().blocks_of(dim)) {
    const Block facets = on_mesh_points(grid, block, sources.mesh, arrays);
    for (const auto& [tag, rows] : rows_by_tag(*array, values, block))
      add_facets(arrays.facet_groups.emplace_back(TaggedFacets{tag, names[tag]}), facets, rows);
  }
}

}  // namespace weft::xdmf
