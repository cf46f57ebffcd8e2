#include <weft/forms/spaces/facet_layout.hpp>

#include <weft/base/cache.hpp>
#include <weft/base/communicator.hpp>

#include <map>

namespace weft {
namespace {

// The rows of the neighbouring cells on other ranks. Nodes that are new here join `ghosts`.
std::vector<std::int32_t> neighbours_rows(const op2::Map& cell_nodes, const op2::Set& cells,
                                          std::vector<op2::Owner>& ghosts) {
  const op2::Set& nodes = cell_nodes.to();
  const int rank = world().rank();
  std::vector<op2::Owner> owners;
  owners.reserve(std::size_t{1} * cells.size_with_ghosts() * cell_nodes.arity());
  for (const std::int32_t node : cell_nodes.values()) {
    owners.push_back(node < nodes.size() ? op2::Owner{rank, node} : ghosts[node - nodes.size()]);
  }
  owners.resize(std::size_t{1} * cells.size_with_ghosts() * cell_nodes.arity());
  op2::update_ghosts(cells.halo(), std::span(owners), cell_nodes.arity());

  std::map<std::pair<int, std::int32_t>, std::int32_t> ghost_indices;
  for (std::int32_t index = nodes.size(); const op2::Owner& ghost : ghosts)
    ghost_indices[{ghost.rank, ghost.index}] = index++;
  std::vector<std::int32_t> rows;
  for (const op2::Owner& owner : std::span(owners).subspan(cell_nodes.values().size())) {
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

FacetLayout make_facet_layout(const Mesh& mesh, const op2::Map& cell_nodes) {
  const op2::Map& facet_cells = mesh.interior_facets().cells;
  const op2::Set& narrow = cell_nodes.to();
  const std::size_t arity = cell_nodes.arity();
  op2::Map wide_cell_nodes = cell_nodes;
  std::optional<FacetLayout::Bridge> bridge;
  std::vector<std::int32_t> remote_rows;
  if (world().size() > 1) {
    std::vector<op2::Owner> ghosts(narrow.ghosts().begin(), narrow.ghosts().end());
    remote_rows = neighbours_rows(cell_nodes, facet_cells.to(), ghosts);
    const op2::Set wide(narrow.size(), std::move(ghosts), narrow.name());
    std::vector<std::int32_t> same(narrow.size());
    std::iota(same.begin(), same.end(), 0);
    bridge = {{wide, narrow, 1, same}, {narrow, wide, 1, same}};
    wide_cell_nodes = {cell_nodes.from(),
                       wide,
                       cell_nodes.arity(),
                       {cell_nodes.values().begin(), cell_nodes.values().end()},
                       cell_nodes.name()};
  }
  auto rows = large_vector<std::int32_t>(facet_cells.values().size() * arity);
  const std::int32_t owned = cell_nodes.from().size();
  for (std::int32_t* next = rows.data(); const std::int32_t cell : facet_cells.values()) {
    next = std::copy_n(cell < owned ? cell_nodes.row(cell).data() : &remote_rows[(cell - owned) * arity], arity, next);
  }
  return {{facet_cells.from(), wide_cell_nodes.to(), 2 * cell_nodes.arity(), std::move(rows), "facet nodes"},
          wide_cell_nodes,
          bridge};
}

}  // namespace

const FacetLayout& facet_layout_of(const Mesh& mesh, const Layout& layout) {
  const op2::Map& cell_nodes = layout.cell_nodes[0];  // which blocked layouts share with scalar ones
  return mesh.cache().get<FacetLayout>(std::to_string(cell_nodes.serial()),
                                       [&] { return make_facet_layout(mesh, cell_nodes); });
}

}  // namespace weft
