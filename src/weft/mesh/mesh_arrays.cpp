// The members of Mesh that take and give plain arrays.
#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/extrusion.hpp>
#include <weft/mesh/input_checks.hpp>
#include <weft/mesh/marking.hpp>
#include <weft/mesh/matching.hpp>
#include <weft/mesh/mesh_state.hpp>
#include <weft/mesh/neighbour_checks.hpp>
#include <weft/mesh/part_arrays.hpp>
#include <weft/mesh/partition.hpp>
#include <weft/mesh/periodic.hpp>
#include <weft/mesh/slices.hpp>

#include <algorithm>
#include <numeric>

namespace weft {
namespace {

using namespace meshing;

void count_from(std::int64_t first, std::size_t count, std::vector<std::int64_t>& numbers) {
  if (!numbers.empty()) return;
  numbers = large_vector<std::int64_t>(count);
  std::iota(numbers.begin(), numbers.end(), first);
}

MeshArrays numbered_on_rank_zero(MeshArrays arrays) {
  if (world().rank() != 0) arrays = {};
  world().fail_together([&] {
    count_from(0, arrays.coordinates.size() / std::max(arrays.geometric_dimension, 1), arrays.vertex_numbers);
    std::int64_t first = 0;
    for (CellArray& cells : arrays.cells) {
      count_from(first, cells.vertices.size() / vertex_count(cells.type), cells.numbers);
      first += std::ssize(cells.numbers);
    }
  });
  return arrays;
}

Part checked_part(MeshArrays slice) {
  world().fail_together([&] { check_arrays(slice); });
  const bool holds_data = !slice.coordinates.empty() || !slice.cells.empty() || !slice.cell_groups.empty();
  const bool scattered = world().sum<std::int32_t>(holds_data ? 1 : 0) > 1;
  align_slices(slice);
  if (scattered) complete_slices(slice);

  std::vector<TaggedCells> cell_groups = std::move(slice.cell_groups);
  std::vector<TaggedFacets> facet_groups = std::move(slice.facet_groups);
  const auto pairs = std::move(slice.periodic_pairs);
  Part part = to_part(std::move(slice));
  check_cells(part, scattered);
  if (world().any(!pairs.empty())) join_pairs(part, pairs, facet_groups);
  mark_cells(part, std::move(cell_groups));
  mark_facets(part, facet_groups);
  return part;
}

// Slices are spared the last check, so that a mesh that was saved after it had folded can be loaded.
Part whole_part(MeshArrays arrays) {
  Part part = checked_part(numbered_on_rank_zero(std::move(arrays)));
  check_neighbours(part);
  return part;
}

template <class Group>
Group& group_numbered(std::vector<Group>& groups, int number) {
  return *std::ranges::lower_bound(groups, number, {}, &Group::number);
}

/// In the order of the facet's key, and counted from its first vertex so that both its sides give the same.
void append_shifts(const Topology& topology, const Incidence& side, std::vector<std::int64_t>& shifts) {
  const CellRows& rows = topology.blocks[side.block];
  std::vector<int> corners = entity_vertices(rows.type, topology.dimension() - 1)[side.local];
  std::ranges::sort(corners, {}, [&](int corner) { return topology.vertex_numbers[rows[side.cell][corner]]; });
  for (const int corner : corners) shifts.push_back(rows.shift(side.cell, corner) - rows.shift(side.cell, corners[0]));
}

void list_members(const MeshState& mesh, MeshArrays& slice) {
  std::vector<Incidence> sides;
  std::vector<int> groups;
  for (int block = 0; block < std::ssize(mesh.blocks); ++block) {
    for (const Mark& mark : mesh.marks[block]) {
      if (mark.facet == Mark::whole_cell) {
        group_numbered(slice.cell_groups, mark.group).cells.push_back(mesh.cell_numbers[block][mark.cell]);
      } else {
        sides.push_back({block, mark.cell, mark.facet});
        groups.push_back(mark.group);
      }
    }
  }
  // Of the two sides of an interior facet one is listed.
  const Topology topology = mesh.topology();
  const int dim = topology.dimension() - 1;
  std::vector<Claim> claims;
  claims.reserve(sides.size());
  for (std::int32_t i = 0; i < std::ssize(sides); ++i) {
    claims.push_back(claim_on(topology, dim, sides[i], i, groups[i]));
  }
  const std::vector<Match> matches = match(claims);
  for (std::int32_t i = 0; i < std::ssize(sides); ++i) {
    if (matches[i].winner.rank != world().rank() || matches[i].winner.index != i) continue;
    TaggedFacets& group = group_numbered(slice.facet_groups, groups[i]);
    const EntityKey& key = claims[i].key;
    std::copy(key.begin(), std::ranges::find(key, no_vertex),
              std::back_inserter(key[3] == no_vertex ? group.vertices : group.quadrilaterals));
    if (topology.has_shifts)
      append_shifts(topology, sides[i], key[3] == no_vertex ? group.vertex_shifts : group.quadrilateral_shifts);
  }
}

}  // namespace

Mesh::Mesh(MeshArrays arrays) : Mesh(partition_by_graph(whole_part(std::move(arrays)))) {}

Mesh Mesh::from_slices(MeshArrays slice) {
  if (world().any(!slice.periodic_pairs.empty()))
    fail("periodic_pairs need the whole mesh on rank 0, as in Mesh(arrays)");
  return Mesh(partition_along_curve(checked_part(std::move(slice))));
}

MeshArrays Mesh::slice() const {
  if (base() != nullptr) return MeshState::handle_to(written_out(*this, *state_)).slice();
  MeshArrays slice{.geometric_dimension = geometric_dimension(),
                   .vertex_numbers = {vertex_numbers().begin(), vertex_numbers().begin() + vertices().size()},
                   .geometry_degree = geometry_degree(),
                   .is_joined = is_periodic(),
                   .has_shifts = state_->has_shifts};
  const op2::View<const double> view = coordinates().read_with_ghosts();
  std::vector<double> all(view.begin(), view.end());
  for (std::size_t b = 0; b < blocks().size(); ++b) {
    const CellBlock& block = blocks()[b];
    slice.cells.push_back(
        {block.type, take_rows(state_->vertex_numbers, 1, block.vertices.values()), state_->cell_numbers[b],
         take_rows(all, slice.has_points() ? geometric_dimension() : 0, block.nodes.values()), state_->shifts[b]});
  }
  all.resize(slice.has_points() ? 0 : slice.vertex_numbers.size() * geometric_dimension());
  slice.coordinates = std::move(all);
  for (const GroupLabel& label : cell_tags()) slice.cell_groups.push_back({label.number, label.name});
  for (const GroupLabel& label : facet_tags()) slice.facet_groups.push_back({label.number, label.name});
  list_members(*state_, slice);
  return slice;
}

}  // namespace weft
