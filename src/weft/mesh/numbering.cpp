#include <weft/mesh/numbering.hpp>

#include <weft/mesh/hilbert.hpp>
#include <weft/mesh/matching.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/routing.hpp>

#include <algorithm>
#include <utility>

namespace weft::meshing {
namespace {

/// An entity that another rank owns, by the provisional numbers that it has on both.
struct Ghost {
  std::int32_t entity;
  op2::Owner owner;
};

std::vector<Ghost> lost_claims(const std::vector<Claim>& claims) {
  const std::vector<Match> matches = match(claims);
  std::vector<Ghost> ghosts;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (matches[i].winner.rank != world().rank()) ghosts.push_back({claims[i].index, matches[i].winner});
  }
  return ghosts;
}

std::vector<std::uint8_t> asked_twice(const AdjacencyList<std::int64_t>& asked) {
  std::vector<std::int64_t> sorted = asked.values, repeated;
  std::ranges::sort(sorted);
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] == sorted[i - 1]) repeated.push_back(sorted[i]);
  }
  sort_unique(repeated);
  return NumberIndex(repeated).contains(asked.values);
}

std::vector<Ghost> ghost_vertices(const std::vector<std::int64_t>& numbers) {
  if (world().size() == 1) return {};
  // Bare numbers travel and sort much faster than claims, which only the few shared vertices need.
  const std::vector<std::uint8_t> shared = ask(numbers, meeting_rank, asked_twice);
  std::vector<Claim> claims;
  for (std::int32_t v = 0; v < std::ssize(numbers); ++v) {
    if (shared[v] != 0) claims.push_back({{numbers[v], no_vertex, no_vertex, no_vertex}, v});
  }
  return lost_claims(claims);
}

/// The owner of an entity's lowest vertex gets the entity if it can, so a cell without ghost vertices has no ghosts.
std::vector<Ghost> ghost_entities(const Topology& topology, const op2::Set& vertices, int dim,
                                  const LocalEntities& entities) {
  if (world().size() == 1) return {};
  std::vector<std::uint8_t> shared(vertices.size(), 0), claimed(entities.count, 0);
  shared.resize(vertices.size_with_ghosts(), 1);
  for (const std::int32_t vertex : vertices.halo().mirrors.elements.values) shared[vertex] = 1;

  std::vector<Claim> claims;
  for (const Incidence& at : incidences_among(topology, dim, shared)) {
    const CellRows& rows = topology.blocks[at.block];
    const auto& corners = entity_vertices(rows.type, dim);
    const std::int32_t entity = entities.of_cells[at.block][at.cell * corners.size() + at.local];
    if (std::exchange(claimed[entity], 1) != 0) continue;
    const std::int32_t lowest = key_vertices(rows, rows[at.cell], corners[at.local], topology.vertex_numbers)[0];
    claims.emplace_back(claim_on(topology, dim, at, entity)).preferred = lowest < vertices.size();
  }
  return lost_claims(claims);
}

struct Renumbering {
  op2::Set set;
  std::vector<std::int32_t> new_index;
};

/// Renumbers entities in place: the owned ones by first touch, then the ghosts.
Renumbering renumber(LocalEntities& entities, const std::vector<Ghost>& ghosts, std::string name) {
  const auto owned = static_cast<std::int32_t>(entities.count - ghosts.size());
  auto new_index = large_vector<std::int32_t>(entities.count, -1);
  std::int32_t next = owned;
  for (const Ghost& ghost : ghosts) new_index[ghost.entity] = next++;
  next = 0;
  for (std::vector<std::int32_t>& rows : entities.of_cells) {
    for (std::int32_t& entity : rows) {
      if (new_index[entity] < 0) new_index[entity] = next++;
      entity = new_index[entity];
    }
  }
  auto owners = ask(
      ghosts, [](const Ghost& ghost) { return ghost.owner.rank; },
      [&](const AdjacencyList<Ghost>& asked) {
        std::vector<op2::Owner> here;
        here.reserve(asked.values.size());
        for (const Ghost& ghost : asked.values) here.push_back({ghost.owner.rank, new_index[ghost.owner.index]});
        return here;
      });
  return {op2::Set(owned, std::move(owners), std::move(name)), std::move(new_index)};
}

void order_cells(Part& part, std::size_t b, const std::vector<Ghost>& ghosts) {
  Part::Block& block = part.blocks[b];
  const CellRows rows = block.rows();
  std::vector<std::int32_t> order = curve_order(part.shapes(b));
  if (!ghosts.empty()) {
    std::vector<std::uint8_t> is_ghost(part.vertex_numbers.size());
    for (const Ghost& ghost : ghosts) is_ghost[ghost.entity] = 1;
    const auto ghostly = [&](std::int32_t vertex) { return is_ghost[vertex] != 0; };
    auto core_first = bucket<std::int32_t>(2, [&](auto add) {
      for (const std::int32_t cell : order) add(std::ranges::any_of(rows[cell], ghostly) ? 1 : 0, cell);
    });
    order = std::move(core_first.values);
  }
  block.vertices = take_rows(block.vertices, rows.arity, order);
  block.numbers = take_rows(block.numbers, 1, order);
  block.points = take_rows(block.points, part.point_width(block), order);
  block.shifts = take_rows(block.shifts, part.shift_width(block), order);
  const std::vector<std::int32_t> position = inverse(order);
  for (Mark& mark : block.marks) mark.cell = position[mark.cell];
}

op2::Map in_node_order(CellType type, const op2::Map& vertices) {
  const std::span<const int> places = GeometryElement::get(type, 1).vertex_nodes();
  if (std::ranges::is_sorted(places)) return vertices;
  auto nodes = large_vector<std::int32_t>(vertices.values().size());
  for (std::size_t first = 0; first < nodes.size(); first += places.size()) {
    for (std::size_t corner = 0; corner < places.size(); ++corner)
      nodes[first + places[corner]] = vertices.values()[first + corner];
  }
  return {vertices.from(), vertices.to(), vertices.arity(), std::move(nodes), "cell nodes"};
}

}  // namespace

MeshState number_mesh(Part& part) {
  const int dim = part.geometric_dimension;
  const std::vector<Ghost> ghosts = ghost_vertices(part.vertex_numbers);
  LocalEntities corners{.count = static_cast<std::int32_t>(part.vertex_numbers.size())};
  for (std::size_t b = 0; b < part.blocks.size(); ++b) {
    order_cells(part, b, ghosts);
    corners.of_cells.push_back(std::move(part.blocks[b].vertices));
  }
  const auto [vertices, new_index] = renumber(corners, ghosts, "vertices");
  const std::vector<std::int32_t> order = inverse(new_index);
  MeshState mesh{.coordinates = op2::Dat<double>(vertices, dim, "coordinates"),
                 .vertex_numbers = take_rows(part.vertex_numbers, 1, order),
                 .labels = std::move(part.labels),
                 .geometry_degree = part.geometry_degree,
                 .is_periodic = part.is_periodic,
                 .has_shifts = part.has_shifts};
  if (!part.has_points())
    std::ranges::copy(take_rows(part.coordinates, dim, std::span(order).first(vertices.size())),
                      mesh.coordinates.write().begin());
  for (std::size_t b = 0; b < part.blocks.size(); ++b) {
    Part::Block& block = part.blocks[b];
    const op2::Set cells(static_cast<std::int32_t>(block.numbers.size()), std::string(name(block.type)) + " cells");
    const op2::Map map(cells, vertices, vertex_count(block.type), std::move(corners.of_cells[b]), "cell vertices");
    mesh.blocks.push_back({block.type, cells, map, part.has_points() ? map : in_node_order(block.type, map)});
    mesh.cell_numbers.push_back(std::move(block.numbers));
    mesh.shifts.push_back(std::move(block.shifts));
    mesh.marks.push_back(std::move(block.marks));
  }
  return mesh;
}

Entities number_entities(const MeshState& mesh, int dim) {
  const Topology topology = mesh.topology();
  const std::string name = dim == 1 ? "edges" : "faces";
  LocalEntities local = identify_entities(topology, dim);
  Entities entities{renumber(local, ghost_entities(topology, mesh.blocks[0].vertices.to(), dim, local), name).set};
  for (std::size_t b = 0; b < mesh.blocks.size(); ++b) {
    const auto arity = static_cast<int>(entity_vertices(mesh.blocks[b].type, dim).size());
    entities.from_cells.emplace_back(mesh.blocks[b].cells, entities.set, arity, std::move(local.of_cells[b]),
                                     "cell " + name);
  }
  return entities;
}

}  // namespace weft::meshing
