#include <weft/forms/assembly/random_field.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/elements/reference_element.hpp>

#include <xxhash.h>

#include <cmath>

namespace weft {

void fill_random(const FunctionSpace& space, const op2::Dat<double>& target, std::uint64_t seed, double low,
                 double high) {
  if (!(low <= high) || !std::isfinite(high - low)) fail("random values cannot be drawn from [{}, {})", low, high);
  const Mesh& mesh = space.mesh();
  const auto values = target.write();
  std::vector<bool> drawn(values.size());
  std::vector<std::int64_t> key;

  const auto draw_on = [&](int b, int component, int node, int place, const std::vector<int>& entity_corners) {
    const CellBlock& block = mesh.blocks()[b];
    for (std::int32_t cell = 0, cells = block.cells.size(); cell < cells; ++cell) {
      const std::size_t unknown = space.layout().unknown(b, cell, component, node);
      if (unknown >= values.size() || drawn[unknown]) continue;
      key = {component, place};
      for (const int corner : entity_corners) key.push_back(mesh.vertex_numbers()[block.vertices.row(cell)[corner]]);
      const std::uint64_t bits = XXH3_64bits_withSeed(key.data(), key.size() * sizeof key[0], seed);
      values[unknown] = low + (high - low) * std::ldexp(static_cast<double>(bits >> 11), -53);
      drawn[unknown] = true;
    }
  };
  const std::vector<ScalarElement> components = space.element().components();
  for (int b = 0; b < std::ssize(mesh.blocks()); ++b) {
    const CellType type = mesh.blocks()[b].type;
    for (int c = 0; c < std::ssize(components); ++c) {
      for (int dim = 0; dim <= dimension(type); ++dim) {
        for (int entity = 0; const std::vector<int>& corners : entity_vertices(type, dim)) {
          for (int place = 0; const int node : ReferenceElement::get(type, components[c]).entity_nodes(dim, entity++)) {
            draw_on(b, space.first_component() + c, node, place++, corners);
          }
        }
      }
    }
  }
}

}  // namespace weft
