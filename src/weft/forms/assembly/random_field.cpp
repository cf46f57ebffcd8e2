#include <weft/forms/assembly/random_field.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/forms/spaces/extruded_layout.hpp>
#include <weft/mesh/part.hpp>

#include <xxhash.h>

#include <bit>
#include <cmath>

namespace weft {
namespace {

double drawn_for(std::span<const std::int64_t> key, std::uint64_t seed, double low, double high) {
  const std::uint64_t bits = XXH3_64bits_withSeed(key.data(), key.size_bytes(), seed);
  return low + (high - low) * std::ldexp(static_cast<double>(bits >> 11), -53);
}

// A value that is drawn for its foot tells a column from all others, on any partition.
void fill_columns(const FunctionSpace& field, const op2::Dat<double>& target, std::uint64_t seed, double low,
                  double high) {
  const FieldColumns columns(field);
  const op2::Dat<double> feet(columns.below.layout().nodes, 1);
  fill_random(columns.below, feet, seed, 0, 1);
  const auto values = target.write();
  for (auto unknown = columns.unknowns.begin(); const double foot : feet.read()) {
    for (std::int64_t level = 0; level < columns.height; ++level) {
      for (std::int64_t c = 0, count = field.component_count(); c < count; ++c) {
        const std::array key{std::bit_cast<std::int64_t>(foot), level, field.first_component() + c};
        values[*unknown++] = drawn_for(key, seed, low, high);
      }
    }
  }
}

}  // namespace

void fill_random(const FunctionSpace& space, const op2::Dat<double>& target, std::uint64_t seed, double low,
                 double high) {
  if (!(low <= high) || !std::isfinite(high - low)) fail("random values cannot be drawn from [{}, {})", low, high);
  const Mesh& mesh = space.mesh();
  if (mesh.base() != nullptr) {
    for (int f = 0; f < std::ssize(space.element().fields); ++f)
      fill_columns(space.element().is_mixed() ? space.sub(f) : space, target, seed, low, high);
    return;
  }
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
        values[unknown] = drawn_for(key, seed, low, high);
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
