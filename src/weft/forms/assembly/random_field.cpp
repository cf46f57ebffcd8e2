#include <weft/forms/assembly/random_field.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/mesh/part.hpp>

#include <xxhash.h>

#include <cmath>

namespace weft {

void fill_random(const FunctionSpace& space, const op2::Dat<double>& target, std::uint64_t seed, double low,
                 double high) {
  if (!(low <= high) || !std::isfinite(high - low)) fail("random values cannot be drawn from [{}, {})", low, high);
  const Mesh& mesh = space.mesh();
  const meshing::Topology topology = mesh.topology();
  const auto values = target.write();
  std::vector<bool> drawn(values.size());
  std::vector<std::int64_t> key;

  const auto draw_on = [&](int b, int component, int dim, int entity, ScalarElement element) {
    const CellBlock& block = mesh.blocks()[b];
    const meshing::CellRows& rows = topology.blocks[b];
    const auto orders = ReferenceElement::get(block.type, element).oriented_nodes(dim, entity);
    const std::vector<int> corners =
        element.family == Family::real ? std::vector<int>() : entity_vertices(block.type, dim)[entity];
    for (std::int32_t cell = 0, cells = orders[0].empty() ? 0 : rows.size(); cell < cells; ++cell) {
      const int orientation = orders.size() == 1 ? 0 : rows.orientation(cell, dim, entity, mesh.vertex_numbers());
      for (int place = 0; place < std::ssize(orders[0]); ++place) {
        const std::size_t unknown = space.layout().unknown(b, cell, component, orders[orientation][place]);
        if (unknown >= values.size() || drawn[unknown]) continue;
        key = {component, place};
        for (const int corner : corners) key.push_back(mesh.vertex_numbers()[rows[cell][corner]]);
        std::sort(key.begin() + 2, key.end());
        if (topology.has_shifts)
          key.push_back(static_cast<std::int64_t>(rows.winding(cell, corners, mesh.vertex_numbers())));
        const std::uint64_t bits = XXH3_64bits_withSeed(key.data(), key.size() * sizeof key[0], seed);
        values[unknown] = low + (high - low) * std::ldexp(static_cast<double>(bits >> 11), -53);
        drawn[unknown] = true;
      }
    }
  };
  const std::vector<ScalarElement> components = space.element().components();
  for (int b = 0; b < std::ssize(mesh.blocks()); ++b) {
    const CellType type = mesh.blocks()[b].type;
    for (int c = 0; c < std::ssize(components); ++c) {
      for (int dim = 0; dim <= dimension(type); ++dim) {
        for (int entity = 0; entity < std::ssize(entity_vertices(type, dim)); ++entity)
          draw_on(b, space.first_component() + c, dim, entity, components[c]);
      }
    }
  }
}

}  // namespace weft
