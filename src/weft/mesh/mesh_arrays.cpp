// The members of Mesh that take and give plain arrays.
#include <weft/base/communicator.hpp>
#include <weft/mesh/input_checks.hpp>
#include <weft/mesh/marking.hpp>
#include <weft/mesh/matching.hpp>
#include <weft/mesh/mesh_state.hpp>
#include <weft/mesh/part_arrays.hpp>
#include <weft/mesh/partition.hpp>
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
  const std::vector<TaggedFacets> facet_groups = std::move(slice.facet_groups);
  Part part = to_part(std::move(slice));
  check_cells(part, scattered);
  mark_cells(part, std::move(cell_groups));
  mark_facets(part, facet_groups);
  return part;
}

template <class Group>
Group& group_numbered(std::vector<Group>& groups, int number) {
  return *std::ranges::lower_bound(groups, number, {}, &Group::number);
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
  // Of the two sides of an interior facet one is listed. A facet's key has room for its group at the end.
  const Topology topology = mesh.topology();
  const int dim = topology.dimension() - 1;
  std::vector<Claim> claims;
  for (std::int32_t i = 0; i < std::ssize(sides); ++i) {
    claims.push_back({entity_key(topology, dim, sides[i]), i});
    claims.back().key.back() = groups[i];
  }
  const std::vector<Match> matches = match(claims);
  for (std::int32_t i = 0; i < std::ssize(sides); ++i) {
    if (matches[i].winner.rank != world().rank() || matches[i].winner.index != i) continue;
    std::copy_n(claims[i].key.begin(), dim + 1,
                std::back_inserter(group_numbered(slice.facet_groups, groups[i]).vertices));
  }
}

}  // namespace

Mesh::Mesh(MeshArrays arrays) : Mesh(partition_by_graph(checked_part(numbered_on_rank_zero(std::move(arrays))))) {}

Mesh Mesh::from_slices(MeshArrays slice) { return Mesh(partition_along_curve(checked_part(std::move(slice)))); }

MeshArrays Mesh::slice() const {
  const op2::View<const double> owned = coordinates().read();
  MeshArrays slice{.geometric_dimension = geometric_dimension(),
                   .coordinates = {owned.begin(), owned.end()},
                   .vertex_numbers = {vertex_numbers().begin(), vertex_numbers().begin() + vertices().size()}};
  for (std::size_t b = 0; b < blocks().size(); ++b) {
    slice.cells.push_back({blocks()[b].type, take_rows(state_->vertex_numbers, 1, blocks()[b].vertices.values()),
                           state_->cell_numbers[b]});
  }
  for (const GroupLabel& label : cell_tags()) slice.cell_groups.push_back({label.number, label.name});
  for (const GroupLabel& label : facet_tags()) slice.facet_groups.push_back({label.number, label.name});
  list_members(*state_, slice);
  return slice;
}

}  // namespace weft
