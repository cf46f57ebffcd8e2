#include "support/meshes.hpp"

#include <weft/mesh/cell_shape.hpp>
#include <weft/mesh/generators.hpp>

#include <map>
#include <utility>

namespace weft::test {

Mesh shuffled(const Mesh& mesh) {
  const auto scramble = [](std::vector<std::int64_t>& numbers) {
    constexpr std::int64_t prime = 2'147'483'579;  // cubing is one-to-one, as 3 does not divide prime - 1
    for (std::int64_t& number : numbers) {
      const std::int64_t base = (number * 48'271 + 1'234'567'891) % prime;
      number = base * base % prime * base % prime;
    }
  };
  MeshArrays slice = mesh.slice();
  scramble(slice.vertex_numbers);
  for (CellArray& cells : slice.cells) scramble(cells.vertices);
  for (TaggedFacets& group : slice.facet_groups) {
    scramble(group.vertices);
    scramble(group.quadrilaterals);
  }
  return Mesh::from_slices(std::move(slice));
}

std::vector<Mesh> unit_meshes() {
  std::vector<Mesh> meshes{shuffled(unit_interval(7)), shuffled(unit_square(4, 3)), shuffled(unit_cube(2, 3, 2))};
  for (const Mesh& mesh : meshes) {
    for (double& x : mesh.coordinates().write()) x += 0.3 * x * (1 - x);
  }
  return meshes;
}

Mesh hybrid(CellType type, std::int64_t n) {
  const bool is_flat = type == CellType::quadrilateral;
  const std::map<CellType, std::pair<CellType, std::vector<int>>> cuts{
      {CellType::quadrilateral, {CellType::triangle, {0, 1, 2, 0, 2, 3}}},
      {CellType::hexahedron, {CellType::prism, {0, 1, 2, 4, 5, 6, 0, 2, 3, 4, 6, 7}}},
      {CellType::prism, {CellType::tetrahedron, {0, 1, 2, 5, 0, 1, 4, 5, 0, 3, 4, 5}}}};
  const auto& [piece, corners] = cuts.at(type);
  MeshArrays slice = (is_flat ? unit_square(n, n, {type}) : unit_cube(n, n, n, {type})).slice();
  const CellArray whole = slice.cells[0];
  slice.cells = {{type}, {piece}};
  slice.facet_groups.clear();
  for (std::size_t cell = 0; cell < whole.numbers.size(); ++cell) {
    const std::int64_t number = whole.numbers[cell];
    const auto row = std::span(whole.vertices).subspan(cell * vertex_count(type), vertex_count(type));
    // Whole columns of hexahedra are cut, and whole layers of prisms.
    const bool is_cut = type == CellType::prism ? number / (2 * n * n) % 2 == 1 : number % (n * n) % 3 != 0;
    CellArray& cells = slice.cells[is_cut ? 1 : 0];
    for (const int corner : is_cut ? corners : entity_vertices(type, dimension(type))[0])
      cells.vertices.push_back(row[corner]);
    for (int k = 0; cells.numbers.size() * vertex_count(cells.type) < cells.vertices.size(); ++k)
      cells.numbers.push_back((3 * number + k) * 7919 % 1'000'003);
  }
  return shuffled(Mesh::from_slices(std::move(slice)));
}

Mesh mapped(const Mesh& mesh, int degree, int dimension,
            const std::function<std::array<double, 3>(const std::array<double, 3>&)>& map) {
  MeshArrays slice = mesh.slice();
  const auto append = [&](const meshing::Point& x, std::vector<double>& to) {
    std::copy_n(map(x).begin(), dimension, std::back_inserter(to));
  };
  const std::vector<double> old = std::exchange(slice.coordinates, {});
  slice.geometric_dimension = dimension;
  slice.geometry_degree = degree;
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  for (int block = 0; slice.has_points() && block < std::ssize(slice.cells); ++block) {
    const meshing::CellShapes shapes = meshing::shapes_of(mesh, block, coordinates);
    slice.cells[block].points.clear();
    for (std::int32_t cell = 0; cell < shapes.size(); ++cell) {
      for (const meshing::Point& node : meshing::GeometryElement::get(slice.cells[block].type, degree).nodes())
        append(meshing::CellShape(shapes, cell).position(shapes.element().evaluate(node)), slice.cells[block].points);
    }
  }
  if (!slice.has_points()) {
    for (const meshing::Point& x : meshing::as_points(old, mesh.geometric_dimension())) append(x, slice.coordinates);
  }
  return Mesh::from_slices(std::move(slice));
}

}  // namespace weft::test
