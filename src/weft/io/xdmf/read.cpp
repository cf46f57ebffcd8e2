#include <weft/io/xdmf/read.hpp>

#include <weft/io/gmsh/flatten.hpp>
#include <weft/io/xdmf/folds.hpp>
#include <weft/io/xdmf/geometry.hpp>
#include <weft/io/xdmf/tags.hpp>

namespace weft::xdmf {
namespace {

MeshArrays read_cells(const Grid& mesh) {
  const Topology& topology = mesh.topology();
  const int dim = topology.dimension();
  if (dim < 1) topology.node.fail_here("the grid holds no cells");
  const Block& block = *topology.simplices(dim);
  Geometry geometry = read_geometry(mesh.geometry_node);
  if (geometry.dimension < dim) {
    mesh.geometry_node.fail_here("a {} needs {} coordinates per point, not {}", block.type->shape, dim,
                                 geometry.dimension);
  }
  check_nodes(topology, block, geometry.points());

  MeshArrays arrays{.geometric_dimension = geometry.dimension, .coordinates = std::move(geometry.coordinates)};
  if (!gmsh::flatten(arrays, dim, block.nodes)) {
    fail(
        "its cells are {} are not supported. If the file holds the facets of a mesh, use read_mesh(mesh_file, "
        "{{.tag_files = {{file}}}})",
        dim == 1 ? "lines that do not run along x, and curves in 2D or 3D"
                 : "triangles outside a plane of constant z, and surfaces in 3D");
  }
  arrays.cells.push_back({*block.type->cell, block.nodes, block.positions});
  check_folds(arrays.cells[0], {dim, arrays.coordinates});
  return arrays;
}

/// A file that adds nothing was named by mistake.
std::vector<Grid> read_tag_grids(Documents& documents, const std::vector<std::filesystem::path>& files, int dim) {
  const auto has_values = [dim](const Grid& grid) {
    return !grid.cell_attributes.empty() &&
           (grid.topology().simplices(dim) != nullptr || grid.topology().simplices(dim - 1) != nullptr);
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

MeshArrays read(const std::filesystem::path& file, const XdmfOptions& options) {
  Documents documents;
  const std::vector<Grid> grids = find_grids(documents.load(file));
  const Grid& mesh = choose_mesh(grids, options.grid);
  MeshArrays arrays = read_cells(mesh);
  const std::vector<Grid> tag_grids = read_tag_grids(documents, options.tag_files, mesh.topology().dimension());
  const TagSources sources{mesh, grids, tag_grids, options.grid.empty()};
  add_cell_groups(arrays, sources, options.cell_tags);
  add_facet_groups(arrays, sources, options.facet_tags);
  return arrays;
}

}  // namespace weft::xdmf
