#include <weft/forms/spaces/facet_layout.hpp>

#include <weft/base/cache.hpp>
#include <weft/base/communicator.hpp>
#include <weft/forms/spaces/extruded_layout.hpp>

#include <algorithm>
#include <map>

namespace weft {
namespace {

// The rows of the neighbouring cells on other ranks, each padded to `width`. Nodes that are new here join `ghosts`.
std::vector<std::int32_t> neighbours_rows(const Layout& layout, const op2::Set& cells, std::size_t width,
                                          std::vector<op2::Owner>& ghosts) {
  const op2::Set& nodes = layout.nodes;
  const int rank = world().rank();
  std::vector<op2::Owner> owners;
  owners.reserve(cells.size_with_ghosts() * width);
  for (const op2::Map& cell_nodes : layout.cell_nodes) {
    for (std::int32_t cell = 0, count = cell_nodes.from().size(); cell < count; ++cell) {
      for (const std::int32_t node : cell_nodes.row(cell))
        owners.push_back(node < nodes.size() ? op2::Owner{rank, node} : ghosts[node - nodes.size()]);
      owners.insert(owners.end(), width - cell_nodes.arity(), op2::Owner(owners.back()));
    }
  }
  owners.resize(cells.size_with_ghosts() * width);
  op2::update_ghosts(cells.halo(), std::span(owners), static_cast<int>(width));

  std::map<std::pair<int, std::int32_t>, std::int32_t> ghost_indices;
  for (std::int32_t index = nodes.size(); const op2::Owner& ghost : ghosts)
    ghost_indices[{ghost.rank, ghost.index}] = index++;
  std::vector<std::int32_t> rows;
  for (const op2::Owner& owner : std::span(owners).subspan(cells.size() * width)) {
    if (owner.rank == rank) {
      rows.push_back(owner.index);
      continue;
    }
    const auto [known, is_new] = ghost_indices.try_emplace({owner.rank, owner.index}, nodes.size() + ghosts.size());
    if (is_new) ghosts.push_back(owner);
    rows.push_back(known->second);
  }
  return rows;
}

FacetLayout make_facet_layout(const Mesh& mesh, const Layout& layout) {
  FacetLayout result{.cell_nodes = layout.cell_nodes};
  const std::size_t width = std::ranges::max(layout.cell_nodes, {}, &op2::Map::arity).arity();
  std::vector<std::int32_t> remote_rows;
  if (world().size() > 1 && !mesh.interior_facets().empty()) {
    const op2::Set& narrow = layout.nodes;
    std::vector<op2::Owner> ghosts(narrow.ghosts().begin(), narrow.ghosts().end());
    remote_rows = neighbours_rows(layout, mesh.interior_facets()[0].cells.to(), width, ghosts);
    const op2::Set wide(narrow.size(), std::move(ghosts), narrow.name());
    result.bridge = bridge_between(narrow, wide);
    for (op2::Map& map : result.cell_nodes)
      map = {map.from(), wide, map.arity(), {map.values().begin(), map.values().end()}, map.name()};
  }
  std::vector<std::int32_t> first_cells{0};
  for (const CellBlock& block : mesh.blocks()) first_cells.push_back(first_cells.back() + block.cells.size());
  for (const InteriorFacets& facets : mesh.interior_facets()) {
    const op2::Map &first = layout.cell_nodes[facets.blocks[0]], &second = layout.cell_nodes[facets.blocks[1]];
    const int arity = first.arity() + second.arity();
    auto rows = large_vector<std::int32_t>(facets.cells.values().size() / 2 * arity);
    std::int32_t* next = rows.data();
    for (std::size_t k = 0; const std::int32_t cell : facets.cells.values()) {
      const int block = facets.blocks[k++ % 2];
      const op2::Map& nodes = layout.cell_nodes[block];
      const std::int32_t ghost = cell - first_cells.back();
      next = std::copy_n(ghost < 0 ? &nodes.stored()[std::size_t{1} * (cell - first_cells[block]) * nodes.arity()]
                                   : &remote_rows[ghost * width],
                         nodes.arity(), next);
    }
    result.facet_nodes.emplace_back(facets.cells.from(), result.cell_nodes[0].to(), arity, std::move(rows),
                                    "facet nodes", end_to_end(first.segments(), first.arity(), second.segments()));
  }
  return result;
}

}  // namespace

FacetLayout::Bridge bridge_between(const op2::Set& narrow, const op2::Set& wide) {
  std::vector<std::int32_t> same(narrow.size() / narrow.layers());
  for (std::int32_t k = 0; k < std::ssize(same); ++k) same[k] = k * narrow.layers();
  if (narrow.base() == nullptr) return {{wide, narrow, 1, same}, {narrow, wide, 1, same}};
  return {op2::ExtrudedMap(wide, narrow, 1, same, {1}), op2::ExtrudedMap(narrow, wide, 1, same, {1})};
}

const FacetLayout& facet_layout_of(const Mesh& mesh, const Layout& layout) {
  // By the maps, which blocked layouts share with scalar ones.
  return mesh.cache().get<FacetLayout>(std::to_string(layout.cell_nodes[0].serial()), [&] {
    return mesh.base() != nullptr ? extruded_facet_layout(mesh, layout) : make_facet_layout(mesh, layout);
  });
}

}  // namespace weft
