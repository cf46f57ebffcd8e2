#include "support/meshes.hpp"

#include <weft/mesh/generators.hpp>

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
  for (TaggedFacets& group : slice.facet_groups) scramble(group.vertices);
  return Mesh::from_slices(std::move(slice));
}

std::vector<Mesh> unit_meshes() {
  std::vector<Mesh> meshes{shuffled(unit_interval(7)), shuffled(unit_square(4, 3)), shuffled(unit_cube(2, 3, 2))};
  for (const Mesh& mesh : meshes) {
    for (double& x : mesh.coordinates().write()) x += 0.3 * x * (1 - x);
  }
  return meshes;
}

}  // namespace weft::test
