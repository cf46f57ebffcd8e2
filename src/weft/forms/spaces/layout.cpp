#include <weft/forms/spaces/layout.hpp>

#include <weft/base/cache.hpp>

#include <weft/forms/elements/reference_element.hpp>
#include <weft/forms/spaces/extruded_layout.hpp>
#include <weft/mesh/node_numbering.hpp>

#include <algorithm>

#include <utility>

namespace weft {
namespace {

// A row lists each component's basis functions in turn, with each unknown as a node.
meshing::NodePattern place_components(CellType cell, const Element& element,
                                      std::vector<Layout::Placement>& placements) {
  meshing::NodePattern pattern;
  for (const ScalarElement component : element.components()) {
    const bool shares_unknowns = component.axis > 0;
    if (component.family == Family::real) pattern.everywhere.push_back(pattern.arity);
    placements.push_back(shares_unknowns ? placements.back() : Layout::Placement{pattern.arity, 1});
    pattern.arity += shares_unknowns ? 0 : ReferenceElement::get(cell, component).node_count();
  }
  return pattern;
}

void list_entities(CellType cell, const Element& element, const std::vector<Layout::Placement>& placements,
                   meshing::NodePattern& pattern) {
  for (int dim = 0; dim <= dimension(cell); ++dim) {
    for (int entity = 0; entity < std::ssize(entity_vertices(cell, dim)); ++entity) {
      std::vector<std::vector<int>> entries(meshing::orientation_count(cell, dim, entity));
      for (int next_component = 0; const Field& field : element.fields) {
        const int first = std::exchange(next_component, next_component + entry_count(field.shape));
        if (field.scalar.family == Family::real) continue;
        for (int way = 0;
             const std::vector<int>& nodes : ReferenceElement::get(cell, field.scalar).oriented_nodes(dim, entity)) {
          for (const int node : nodes) {
            for (int c = 0; c < field.copies(); ++c) entries[way].push_back(placements[first + c].start + node);
          }
          ++way;
        }
      }
      if (!entries[0].empty()) pattern.entities.push_back({dim, entity, std::move(entries)});
    }
  }
}

// The geometry's element takes the mesh's own nodes.
Layout unblocked_layout(const Mesh& mesh, const Element& element) {
  std::vector<meshing::NodePattern> patterns;
  std::vector<std::vector<Layout::Placement>> placements;
  std::vector<op2::Map> maps;
  for (const CellBlock& block : mesh.blocks()) {
    patterns.push_back(place_components(block.type, element, placements.emplace_back()));
    if (mesh.base() == nullptr) list_entities(block.type, element, placements.back(), patterns.back());
    maps.push_back(block.nodes);
  }
  if (element != Element{{{geometry_element(mesh)}}}) {
    maps = mesh.base() != nullptr ? extruded_cell_nodes(mesh, element)
                                  : meshing::number_nodes(mesh, patterns, to_string(element));
  }
  return {element, maps[0].to(), 1, maps, std::move(placements)};
}

// Shares the scalar element's set and maps, and so its sparsities and loop plans too.
Layout blocked_layout(Layout scalar, const Element& element) {
  scalar.element = element;
  scalar.block_size = entry_count(element.shape());
  meshing::check_unknown_limit(std::int64_t{scalar.nodes.size_with_ghosts()} * scalar.block_size, to_string(element));
  for (auto& placements : scalar.placements) {
    placements.clear();
    for (int c = 0; c < scalar.block_size; ++c) placements.push_back({c, scalar.block_size});
  }
  return scalar;
}

Layout make_layout(const Mesh& mesh, const Element& element) {
  const Element scalar{{{element.fields.at(0).scalar, {}}}};
  const bool uniform =
      std::ranges::all_of(element.fields, [&](const Field& field) { return field.scalar == scalar.fields[0].scalar; });
  if (uniform && element.is_nodal() && element != scalar) return blocked_layout(layout_of(mesh, scalar), element);
  return unblocked_layout(mesh, element);
}

}  // namespace

ScalarElement geometry_element(const Mesh& mesh) {
  const Family family = mesh.is_periodic() ? Family::discontinuous : Family::lagrange;
  return element_of_family(family, mesh.geometry_degree(), {}, NodeSpacing::equispaced).fields[0].scalar;
}

const Layout& layout_of(const Mesh& mesh, const Element& element) {
  return mesh.cache().get<Layout>(to_string(element), [&] { return make_layout(mesh, element); });
}

}  // namespace weft
