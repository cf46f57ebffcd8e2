#include <weft/io/xdmf/read.hpp>

#include <weft/io/reading/cells.hpp>
#include <weft/io/reading/flatten.hpp>
#include <weft/io/xdmf/geometry.hpp>
#include <weft/io/xdmf/tags.hpp>

namespace weft::xdmf {
namespace {

/// All the points of a grid, as the vertices of a mesh without cells.
MeshArrays read_points(const Grid& mesh, std::span<const Block> cells) {
  const ElementType& type = *cells[0].type;
  Geometry geometry = read_geometry(mesh.geometry_node);
  if (geometry.dimension < type.dimension) {
    mesh.geometry_node.fail_here("a {} needs {} coordinates per point, not {}", type.shape_name(), type.dimension,
                                 geometry.dimension);
  }
  for (const Block& block : cells) check_nodes(mesh.topology(), block, geometry.points());

  MeshArrays arrays{.geometric_dimension = geometry.dimension, .coordinates = std::move(geometry.coordinates)};
  if (!flatten(arrays, cells) && type.dimension == 1) {
    fail(
        "its cells are lines that do not run along x, and curves in 2D or 3D are not supported. If the file holds the "
        "facets of a mesh, use read_mesh(mesh_file, {{.tag_files = {{file}}}})");
  }
  return arrays;
}

/// A file that adds nothing was named by mistake.
std::vector<Grid> read_tag_grids(Documents& documents, const std::vector<std::filesystem::path>& files, int dim) {
  const auto has_values = [dim](const Grid& grid) {
    return !grid.cell_attributes.empty() &&
           !(grid.topology().blocks_of(dim).empty() && grid.topology().blocks_of(dim - 1).empty());
  };
  std::vector<Grid> all;
  for (const std::filesystem::path& file : files) {
    std::vector<Grid> grids = find_grids(documents.load(file));
    if (std::ranges::none_of(grids, has_values))
      fail("'{}' has no attribute on cells or facets of a {}D mesh", file.string(), dim);
    std::ranges::move(grids, std::back_inserter(all));
  }
  return all;
}

}  // namespace

MeshArrays read(const std::filesystem::path& file, const ReadOptions& options) {
  Documents documents;
  const std::vector<Grid> grids = find_grids(documents.load(file));
  const Grid& mesh = choose_mesh(grids, options.grid);
  const int dim = mesh.topology().dimension();
  if (dim < 1) mesh.topology_node.fail_here("the grid holds no cells");
  const std::span<const Block> cells = mesh.topology().blocks_of(dim);
  check_cell_types(cells);
  MeshArrays arrays = read_points(mesh, cells);
  const std::vector<Grid> tag_grids = read_tag_grids(documents, options.tag_files, dim);
  const TagSources sources{mesh, grids, tag_grids, options.grid.empty()};
  add_cell_groups(arrays, sources, options.cell_tags);
  add_facet_groups(arrays, sources, options.facet_tags);
  reading::add_cells(arrays, {cells.begin(), cells.end()});
  return arrays;
}

}  // namespace weft::xdmf
