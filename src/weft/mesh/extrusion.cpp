#include <weft/mesh/extrusion.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>

#include <limits>

namespace weft {
namespace meshing {
namespace {

CellType extruded_type(CellType base) {
  using enum CellType;
  return base == interval ? quadrilateral : base == triangle ? prism : hexahedron;
}

std::vector<int> corners_below(CellType base) {
  return nodes_below(base, reference_vertices(extruded_type(base)), reference_vertices(base));
}

// One more than the highest, which the numbers of the next layer start from.
std::int64_t number_bound(std::int64_t local_highest, int layers) {
  const std::int64_t highest = world().max(local_highest);
  if (highest >= std::numeric_limits<std::int64_t>::max() / (layers + std::int64_t{1}))
    fail("the base mesh has the input number {}, which leaves no room to number {} layers", highest, layers);
  return highest + 1;
}

std::int64_t highest_of(std::span<const std::int64_t> numbers) {
  return numbers.empty() ? 0 : std::ranges::max(numbers);
}

// As box() names the sides of a rectangle. A name that is taken would join two groups, so it is dropped.
Labels extruded_labels(const Mesh& base) {
  Labels labels{{base.cell_tags().begin(), base.cell_tags().end()},
                {base.facet_tags().begin(), base.facet_tags().end()}};
  for (const auto& [lid, side] : {std::pair("bottom", "front"), std::pair("top", "back")}) {
    const bool is_taken = std::ranges::count(base.facet_tags(), side, &GroupLabel::name) > 0;
    for (GroupLabel& label : labels.facets) {
      if (label.name == lid) label.name = is_taken ? "" : side;
    }
  }
  const int last = std::max(2 * base.dimension(), labels.facets.empty() ? 0 : labels.facets.back().number);
  if (last > std::numeric_limits<int>::max() - 2)
    fail("the base mesh has the facet tag {}, which leaves no numbers for the bottom and the top", last);
  labels.facets.insert(labels.facets.end(), {{last + 1, "bottom"}, {last + 2, "top"}});
  return labels;
}

ColumnPattern geometry_column(const Mesh& mesh, int layers) {
  return {mesh.geometry_degree() + 1, !mesh.is_periodic(), layers};
}

// The row of a cell whose nodes stand on those `below` of a map's row.
std::vector<StackEntry> column_entries(const op2::Map& map, const std::vector<int>& below,
                                       const ColumnPattern& column) {
  std::vector<StackEntry> entries;
  entries.reserve(below.size());
  for (int node = 0; node < std::ssize(below); ++node)
    entries.push_back({0, &map, below[node], column.first(node / map.arity()), 1});
  return entries;
}

}  // namespace

ColumnPattern geometry_column(const Mesh& extruded) { return geometry_column(extruded, extruded.layers()); }

Mesh extrude(const Mesh& base, int layers, int geometric_dimension) {
  if (base.dimension() > 2)
    fail("a mesh of {} dimensions cannot be extruded, as cells have at most 3", base.dimension());
  if (const int least = world().min(layers), most = world().max(layers); least < 1 || least != most)
    fail("an extruded mesh needs at least one layer, and equally many on all ranks, not {}", least);
  std::int64_t base_cells = 0, highest_cell = 0;
  for (int b = 0; b < std::ssize(base.blocks()); ++b) {
    base_cells += base.blocks()[b].cells.size();
    highest_cell = std::max(highest_cell, highest_of(base.cell_numbers(b)));
  }
  check_cell_limit(base_cells * layers);

  const ColumnPattern ends{2, true, layers}, points = geometry_column(base, layers);
  const Stacks vertex_stacks({{base.vertices(), ends.height()}}, "the geometry"),
      node_stacks({{base.coordinates().set(), points.height()}}, "the geometry");
  const op2::Set vertices = vertex_stacks.make_set("vertices");
  const op2::Set nodes = base.coordinates().set() == base.vertices() ? vertices : node_stacks.make_set("nodes");
  MeshState state{.coordinates = op2::Dat<double>(nodes, geometric_dimension, "coordinates"),
                  .labels = extruded_labels(base),
                  .geometry_degree = base.geometry_degree(),
                  .is_periodic = base.is_periodic(),
                  .has_shifts = MeshState::of(base).has_shifts,
                  .extrusion = Extrusion{base, layers, number_bound(highest_of(base.vertex_numbers()), layers),
                                         number_bound(highest_cell, layers)}};
  for (const CellBlock& block : base.blocks()) {
    const CellType type = extruded_type(block.type);
    const op2::ExtrudedSet cells(block.cells, layers, std::string(name(type)) + " cells");
    const std::vector<int> below = nodes_below(block.type, GeometryElement::get(type, state.geometry_degree).nodes(),
                                               GeometryElement::get(block.type, state.geometry_degree).nodes());
    const op2::Map corners = vertex_stacks.map(
        cells, vertices, column_entries(block.vertices, corners_below(block.type), ends), "cell vertices");
    const bool are_same = nodes == vertices && type == CellType::prism;
    state.blocks.push_back(
        {type, cells, corners,
         are_same ? corners : node_stacks.map(cells, nodes, column_entries(block.nodes, below, points), "cell nodes")});
  }
  state.cell_numbers.resize(state.blocks.size());
  return MeshState::handle_to(std::move(state));
}

std::vector<std::int64_t> extruded_numbers(std::span<const std::int64_t> below, std::int64_t per_layer, int layers) {
  auto numbers = large_vector<std::int64_t>(below.size() * layers);
  for (auto next = numbers.begin(); const std::int64_t number : below) {
    for (int layer = 0; layer < layers; ++layer) *next++ = number + layer * per_layer;
  }
  return numbers;
}

// Vertical ones stand on the base's entities of one dimension less, and horizontal ones are copies of its own.
Entities extruded_entities(const Mesh& extruded, int dim) {
  const Mesh& base = *extruded.base();
  const std::int64_t layers = extruded.layers();
  const bool are_copies_of_cells = dim == base.dimension();
  std::vector<Stack> stacks{{base.entities(dim - 1).set, layers}};
  if (!are_copies_of_cells) stacks.push_back({base.entities(dim).set, layers + 1});
  for (const CellBlock& block : base.blocks().first(are_copies_of_cells ? base.blocks().size() : 0))
    stacks.push_back({block.cells, layers + 1});
  const std::string name = dim == 1 ? "edges" : "faces";
  const Stacks all(stacks, "the " + name);
  Entities entities{all.make_set(name)};
  for (int b = 0; b < std::ssize(base.blocks()); ++b) {
    const CellType type = base.blocks()[b].type;
    const std::vector<int> below = corners_below(type);
    const auto number_below = [&](const std::vector<int>& corners, int base_dim) {
      const auto is_below = [&](const std::vector<int>& own) {
        return std::ranges::all_of(corners, [&](int corner) { return std::ranges::count(own, below[corner]) > 0; });
      };
      const auto& candidates = entity_vertices(type, base_dim);
      return static_cast<int>(std::ranges::find_if(candidates, is_below) - candidates.begin());
    };
    std::vector<StackEntry> entries;
    for (const std::vector<int>& corners : entity_vertices(extruded_type(type), dim)) {
      const int level = std::ranges::min(corners) / vertex_count(type);
      if (level != std::ranges::max(corners) / vertex_count(type)) {
        entries.push_back({0, &base.entities(dim - 1).from_cells[b], number_below(corners, dim - 1), 0, 1});
      } else if (are_copies_of_cells) {
        entries.push_back({1 + b, nullptr, 0, level, 1});
      } else {
        entries.push_back({1, &base.entities(dim).from_cells[b], number_below(corners, dim), level, 1});
      }
    }
    entities.from_cells.push_back(all.map(extruded.blocks()[b].cells, entities.set, entries, "cell " + name));
  }
  return entities;
}

MeshState written_out(const Mesh& extruded, const MeshState& state) {
  MeshState all{state.coordinates, {extruded.vertex_numbers().begin(), extruded.vertex_numbers().end()},
                state.labels,      state.geometry_degree,
                state.is_periodic, state.has_shifts};
  const std::vector<CellArray> base_cells = extruded.base()->slice().cells;
  for (int b = 0; const auto& [type, cells, vertices, nodes] : state.blocks) {
    all.blocks.push_back({type, cells, vertices.expanded(), nodes.expanded()});
    all.cell_numbers.emplace_back(extruded.cell_numbers(b).begin(), extruded.cell_numbers(b).end());
    const CellArray& base = base_cells[b++];
    const std::vector<int> below = corners_below(base.type);
    std::vector<std::int64_t>& shifts = all.shifts.emplace_back();
    for (std::int64_t cell = 0; state.has_shifts && cell < cells.size(); ++cell) {
      for (const int corner : below)
        shifts.push_back(base.shifts[cell / cells.layers() * vertex_count(base.type) + corner]);
    }
  }
  all.marks.resize(all.blocks.size());
  const auto mark = [&](int block, const op2::Subset& cells, int group, int facet) {
    for (std::int32_t k = 0; k < cells.size(); ++k) all.marks[block].push_back({cells[k], group, facet});
  };
  for (const GroupLabel& label : state.labels.cells) {
    for (int block = 0; const op2::Subset& cells : extruded.cells(label.number))
      mark(block++, cells, label.number, Mark::whole_cell);
  }
  for (const GroupLabel& label : state.labels.facets) {
    for (const FacetGroup& group : extruded.facets(label.number))
      mark(group.block, group.cells, label.number, group.local_facet);
  }
  return all;
}

}  // namespace meshing

bool Mesh::is_upright() const {
  if (base() == nullptr) return false;
  struct Answer {
    bool is_upright = false;
    std::optional<std::uint64_t> version;
  };
  auto& [is_upright, version] = cache().get<Answer>("upright", [] { return Answer{}; });
  const std::uint64_t current = coordinates().version();
  if (version == current) return is_upright;
  const meshing::ColumnPattern column = meshing::geometry_column(*this);
  const std::size_t dim = geometric_dimension();
  const auto values = coordinates().read();
  bool leans = false;
  for (std::size_t start = 0; start < values.size() && !leans; start += column.height() * dim) {
    for (int node = 0; node + 1 < column.nodes; ++node) {
      for (int layer = 0; layer < column.layers; ++layer) {
        const double *low = &values[start + (column.first(node) + layer) * dim],
                     *high = &values[start + (column.first(node + 1) + layer) * dim];
        leans = leans || !std::equal(low, low + dim - 1, high) || !(low[dim - 1] < high[dim - 1]);
      }
    }
  }
  version = current;
  return is_upright = !world().any(leans);
}

}  // namespace weft
