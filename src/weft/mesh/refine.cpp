#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/cell_cuts.hpp>
#include <weft/mesh/global_order.hpp>
#include <weft/mesh/matching.hpp>
#include <weft/mesh/mesh_state.hpp>
#include <weft/mesh/part_arrays.hpp>
#include <weft/mesh/partition.hpp>

#include <algorithm>
#include <limits>

namespace weft {
namespace {

using namespace meshing;

/// The highest number on any rank, which must leave room for those of the finer mesh.
std::int64_t highest(std::span<const std::int64_t> numbers) {
  const std::int64_t number = world().max<std::int64_t>(numbers.empty() ? 0 : std::ranges::max(numbers));
  if (number >= std::numeric_limits<std::int64_t>::max() / 8)
    fail("the number {} is too high for a mesh to be refined", number);
  return number;
}

/// Builds the finer part. Each edge, quadrilateral and hexahedron gets a new vertex at its centre.
class Refinement {
 public:
  Refinement(const Mesh& mesh, const MeshState& coarse)
      : mesh_(mesh),
        coarse_(coarse),
        topology_(coarse.topology()),
        coordinates_(mesh.coordinates().read_with_ghosts()),
        part_{.geometric_dimension = mesh.geometric_dimension(),
              .geometry_degree = mesh.geometry_degree(),
              .is_periodic = mesh.is_periodic(),
              .has_shifts = coarse.has_shifts,
              .vertex_numbers = coarse.vertex_numbers,
              .labels = coarse.labels} {
    if (!part_.has_points()) part_.coordinates.assign(coordinates_.begin(), coordinates_.end());
    for (const CellBlock& block : mesh.blocks()) {
      const GeometryElement& element = GeometryElement::get(block.type, 2);
      BlockNodes& nodes =
          blocks_.emplace_back(BlockNodes{points_by_entity(block.type, element.nodes()), element.node_count(),
                                          large_vector<std::int32_t>(block.cells.size() * element.nodes().size())});
      for (std::size_t k = 0; const std::int32_t vertex : block.vertices.values()) {
        nodes.vertices[k / block.vertices.arity() * nodes.count + element.vertex_nodes()[k % block.vertices.arity()]] =
            vertex;
        ++k;
      }
    }
  }

  Part part() && {
    const auto is_simplicial = [](const CellBlock& block) { return is_simplex(block.type); };
    for (int dim = 1; dim <= (std::ranges::all_of(mesh_.blocks(), is_simplicial) ? 1 : mesh_.dimension()); ++dim)
      add_centres(dim);
    for (int b = 0; b < std::ssize(blocks_); ++b) part_.blocks.push_back(cut_cells(b));
    return std::move(part_);
  }

 private:
  struct BlockNodes {
    std::vector<std::vector<std::vector<int>>> by_entity;
    int count;
    std::vector<std::int32_t> vertices;  // of the finer mesh, with shape (cells, count)
  };

  /// The lowest vertex of an entity and the one across from it, which tell it from all others of its winding.
  SortKey diagonal(const op2::MapRow& row, const std::vector<int>& corners) const {
    const auto number = [&](std::size_t k) { return coarse_.vertex_numbers[row[corners[k]]]; };
    std::size_t lowest = 0;
    for (std::size_t k = 1; k < corners.size(); ++k) lowest = number(k) < number(lowest) ? k : lowest;
    return {number(lowest), number(lowest ^ std::max<std::size_t>(corners.size() - 2, 1))};
  }

  /// Opposite corners are added first, so that every cell round an edge or face gets the same bits.
  void add_position(const op2::MapRow& row, const std::vector<int>& corners) {
    const Points points{part_.geometric_dimension, coordinates_};
    const auto at = [&](std::size_t k) { return points[row[corners[k]]]; };
    Point sum = corners.size() == 2 ? at(0) + at(1) : (at(0) + at(2)) + (at(1) + at(3));
    if (corners.size() == 8) sum = sum + ((at(4) + at(6)) + (at(5) + at(7)));
    for (int axis = 0; axis < points.dim; ++axis)
      part_.coordinates.push_back(sum[axis] / static_cast<double>(corners.size()));
  }

  /// They are numbered after all earlier vertices, in the order of their diagonals and then of their windings.
  void add_centres(int dim) {
    const Entities* shared = dim < mesh_.dimension() ? &mesh_.entities(dim) : nullptr;
    const auto first_vertex = static_cast<std::int32_t>(part_.vertex_numbers.size());
    std::vector<std::int32_t> centre_of(shared != nullptr ? shared->set.size_with_ghosts() : 0, -1), entities;
    std::vector<SortKey> owned_keys;
    std::vector<std::int64_t> owned_windings;
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      const CellBlock& block = mesh_.blocks()[b];
      const auto& corners = entity_vertices(block.type, dim);
      for (std::int32_t cell = 0, cells = block.cells.size(); cell < cells; ++cell) {
        for (std::size_t local = 0; local < corners.size(); ++local) {
          const std::vector<int>& inside = blocks_[b].by_entity[dim][local];
          if (inside.empty()) continue;
          if (shared == nullptr) centre_of.push_back(-1);
          const auto entity = shared != nullptr ? shared->from_cells[b].row(cell)[local]
                                                : static_cast<std::int32_t>(centre_of.size() - 1);
          if (centre_of[entity] < 0) {
            centre_of[entity] = first_vertex + static_cast<std::int32_t>(entities.size());
            entities.push_back(entity);
            if (shared == nullptr || entity < shared->set.size()) {
              owned_keys.push_back(diagonal(block.vertices.row(cell), corners[local]));
              if (part_.has_shifts)
                owned_windings.push_back(static_cast<std::int64_t>(
                    topology_.blocks[b].winding(cell, corners[local], coarse_.vertex_numbers)));
            }
            if (!part_.has_points()) add_position(block.vertices.row(cell), corners[local]);
          }
          blocks_[b].vertices[std::size_t{1} * cell * blocks_[b].count + inside[0]] = centre_of[entity];
        }
      }
    }
    if (part_.has_shifts) {
      const std::vector<std::int64_t> by_diagonal = shared_positions(owned_keys);
      for (std::size_t k = 0; k < owned_keys.size(); ++k) owned_keys[k] = {by_diagonal[k], owned_windings[k]};
    }
    const std::vector<std::int64_t> owned_positions = global_positions(owned_keys);
    std::vector<std::int64_t> positions(centre_of.size());
    for (auto next = owned_positions.begin(); const std::int32_t entity : entities) {
      if (shared == nullptr || entity < shared->set.size()) positions[entity] = *next++;
    }
    if (shared != nullptr) op2::update_ghosts(shared->set.halo(), std::span(positions));
    const std::int64_t first_number = highest(part_.vertex_numbers) + 1;
    for (const std::int32_t entity : entities) part_.vertex_numbers.push_back(first_number + positions[entity]);
  }

  /// The shortest diagonal keeps the children well shaped. Near ties go to the first, so rounding has no say.
  static std::uint8_t best_cut(const CellShapes& shapes, std::int32_t cell) {
    const auto& edges = entity_vertices(CellType::tetrahedron, 1);
    const auto middle = [&](int node) {
      return 0.5 * (shapes.node(cell, edges[node - 4][0]) + shapes.node(cell, edges[node - 4][1]));
    };
    std::uint8_t best = 0;
    double shortest = std::numeric_limits<double>::infinity();
    for (std::uint8_t cut = 0; cut < 3; ++cut) {
      const Point span = middle(octahedron_diagonals[cut][0]) - middle(octahedron_diagonals[cut][1]);
      if (dot(span, span) >= 0.999 * shortest) continue;
      shortest = dot(span, span);
      best = cut;
    }
    return best;
  }

  /// The centre of an entity is shifted as its lowest vertex is, on which all its cells agree.
  void append_child_shifts(int b, std::int32_t cell, const CellCut& cut, std::vector<std::int64_t>& shifts) const {
    const CellRows& rows = topology_.blocks[b];
    std::array<std::int64_t, max_geometry_nodes> of_nodes{};
    for (int dim = 0; dim <= mesh_.dimension(); ++dim) {
      for (int local = 0; const std::vector<int>& corners : entity_vertices(rows.type, dim)) {
        for (const int node : blocks_[b].by_entity[dim][local++])
          of_nodes[node] = rows.shift(cell, rows.lowest_corner(cell, corners, coarse_.vertex_numbers));
      }
    }
    for (const std::vector<int>& child : cut.children) {
      for (const int node : child) shifts.push_back(of_nodes[node]);
    }
  }

  Part::Block cut_cells(int b) const {
    const CellBlock& block = mesh_.blocks()[b];
    const CellShapes shapes = shapes_of(mesh_, b, coordinates_);
    const std::vector<CellCut> cuts = cell_cuts(shapes.element());
    const int children = 1 << mesh_.dimension();
    const std::size_t count = std::size_t{1} * block.cells.size() * children;
    Part::Block fine{block.type, large_vector<std::int32_t>(count * block.vertices.arity()),
                     large_vector<std::int64_t>(count)};
    std::vector<std::uint8_t> cut_of_cell(block.cells.size());
    auto corner = fine.vertices.begin();
    auto number = fine.numbers.begin();
    for (std::int32_t cell = 0; cell < std::ssize(cut_of_cell); ++cell) {
      const std::int32_t* nodes = &blocks_[b].vertices[std::size_t{1} * cell * blocks_[b].count];
      const CellCut& cut = cuts[cut_of_cell[cell] = cuts.size() > 1 ? best_cut(shapes, cell) : 0];
      for (std::int64_t next = coarse_.cell_numbers[b][cell] * children; const std::vector<int>& child : cut.children) {
        for (const int node : child) *corner++ = nodes[node];
        *number++ = next++;
      }
      if (part_.has_shifts) append_child_shifts(b, cell, cut, fine.shifts);
      if (!part_.has_points()) continue;
      const CellShape shape(shapes, cell);
      for (const GeometryElement::Basis& basis : cut.child_nodes)
        std::copy_n(shape.position(basis).begin(), part_.geometric_dimension, std::back_inserter(fine.points));
    }
    for (const Mark& mark : coarse_.marks[b]) {
      const std::int32_t first = mark.cell * children;
      if (mark.facet == Mark::whole_cell) {
        for (int child = 0; child < children; ++child) fine.marks.push_back({first + child, mark.group});
        continue;
      }
      for (const auto [child, facet] : cuts[cut_of_cell[mark.cell]].facet_pieces[mark.facet])
        fine.marks.push_back({first + child, mark.group, facet});
    }
    if (!is_simplex(block.type)) orient_cells(part_, fine);
    return fine;
  }

  const Mesh& mesh_;
  const MeshState& coarse_;
  Topology topology_;
  op2::View<const double> coordinates_;
  Part part_;
  std::vector<BlockNodes> blocks_;
};

}  // namespace

Mesh refine(const Mesh& mesh) {
  if (mesh.base() != nullptr)
    fail("an extruded mesh cannot be refined; refine its base, and extrude that in more layers");
  std::int64_t cells = 0;
  for (const std::vector<std::int64_t>& numbers : MeshState::of(mesh).cell_numbers) {
    highest(numbers);
    cells += std::ssize(numbers);
  }
  check_cell_limit(cells << mesh.dimension());
  Part part = Refinement(mesh, MeshState::of(mesh)).part();
  return Mesh(balanced(std::move(part)));
}

}  // namespace weft
