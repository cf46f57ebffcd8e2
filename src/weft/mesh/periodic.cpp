#include <weft/mesh/periodic.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/matching.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/part_arrays.hpp>
#include <weft/mesh/periods.hpp>

#include <map>
#include <numeric>

namespace weft::meshing {
namespace {

/// For each vertex, the first that pairs link it with. The numbers are in increasing order.
std::vector<std::int32_t> first_copies(const std::vector<std::int64_t>& numbers,
                                       const std::vector<std::array<std::int64_t, 2>>& pairs) {
  const NumberIndex index(numbers);
  std::vector<std::int32_t> first(numbers.size());
  std::iota(first.begin(), first.end(), 0);
  const auto root = [&](std::int64_t number) {
    std::int32_t vertex = index.find(number);
    if (vertex == NumberIndex::absent) fail("a periodic pair has vertex {}, which is in no cell", number);
    while (first[vertex] != vertex) vertex = first[vertex] = first[first[vertex]];
    return vertex;
  };
  for (const auto& [a, b] : pairs) {
    const auto [low, high] = std::minmax({root(a), root(b)});
    first[high] = low;
  }
  for (std::int32_t& vertex : first) vertex = first[vertex];
  return first;
}

std::vector<std::uint8_t> paired_vertices(const std::vector<std::int32_t>& first) {
  std::vector<std::uint8_t> is_paired(first.size());
  for (std::int32_t vertex = 0; vertex < std::ssize(first); ++vertex) {
    if (first[vertex] != vertex) is_paired[vertex] = is_paired[first[vertex]] = 1;
  }
  return is_paired;
}

/// A paired vertex, and another that is in a cell with it.
struct Sighting {
  std::int32_t from, copy;
};

std::vector<Sighting> sightings_of_copies(const Part& part, const std::vector<std::int32_t>& first) {
  const std::vector<std::uint8_t> is_paired = paired_vertices(first);
  std::vector<Sighting> sightings;
  for (const Part::Block& block : part.blocks) {
    const CellRows rows = block.rows();
    for (std::size_t k = 0; k < rows.vertices.size(); ++k) {
      const std::int32_t copy = rows.vertices[k];
      if (is_paired[copy] == 0) continue;
      for (const std::int32_t vertex : rows[k / rows.arity]) {
        if (vertex == copy) continue;
        if (first[vertex] == first[copy]) {
          fail(
              "the periodic vertices {} and {} are both in cell {}, so they cannot be joined; refine the mesh, or "
              "leave it open and use a PeriodicBC",
              part.vertex_numbers[copy], part.vertex_numbers[vertex], block.numbers[k / rows.arity]);
        }
        sightings.push_back({vertex, copy});
      }
    }
  }
  return sightings;
}

/// Two sightings with one `subject` that differ in their `detail`, if there are such.
template <class Subject, class Detail>
std::optional<std::array<Sighting, 2>> find_conflict(std::vector<Sighting> sightings, const Subject& subject,
                                                     const Detail& detail) {
  std::ranges::sort(sightings, {}, [&](const Sighting& s) { return std::pair(subject(s), detail(s)); });
  const auto found = std::ranges::adjacent_find(sightings, [&](const Sighting& a, const Sighting& b) {
    return subject(a) == subject(b) && detail(a) != detail(b);
  });
  return found == sightings.end() ? std::nullopt : std::optional(std::array{found[0], found[1]});
}

/// Whether joining the facets that are translates of each other would join all copies. The vertices of a seam that
/// turns can lie whole periods apart by chance, but its facets cannot.
bool are_seams_translated(const Part& part, const std::vector<std::int32_t>& first,
                          const std::vector<std::int64_t>& shifts) {
  const Topology topology = part.topology();
  const int dim = topology.dimension() - 1;
  std::map<std::vector<std::int64_t>, std::vector<std::int32_t>> facets;  // by their joined vertices and shifts
  std::vector<std::array<std::int64_t, 2>> pairs;
  for (const Incidence& side : incidences_among(topology, dim, paired_vertices(first))) {
    const CellRows& rows = topology.blocks[side.block];
    const std::vector<int>& corners = entity_vertices(rows.type, dim)[side.local];
    std::vector<std::int32_t> copies(corners.size());
    std::ranges::transform(corners, copies.begin(), [&](int corner) { return rows[side.cell][corner]; });
    std::ranges::sort(copies, {}, [&](std::int32_t copy) { return first[copy]; });
    std::vector<std::int64_t> key;
    for (const std::int32_t copy : copies) key.insert(key.end(), {first[copy], shifts[copy] - shifts[copies[0]]});
    const std::vector<std::int32_t>& others = facets.try_emplace(std::move(key), copies).first->second;
    for (std::size_t k = 0; k < copies.size(); ++k)
      pairs.push_back({part.vertex_numbers[copies[k]], part.vertex_numbers[others[k]]});
  }
  return first_copies(part.vertex_numbers, pairs) == first;
}

std::vector<Point> offsets_from_first(const Part& part, const std::vector<std::int32_t>& first) {
  std::vector<Point> positions(first.size()), offsets(first.size());
  for (std::size_t b = 0; b < part.blocks.size(); ++b) {
    const CellShapes shapes = part.shapes(b);
    const CellRows rows = part.blocks[b].rows();
    for (std::int32_t cell = 0; cell < rows.size(); ++cell) {
      for (int corner = 0; corner < rows.arity; ++corner) positions[rows[cell][corner]] = shapes.vertex(cell, corner);
    }
  }
  for (std::size_t vertex = 0; vertex < first.size(); ++vertex)
    offsets[vertex] = positions[vertex] - positions[first[vertex]];
  return offsets;
}

/// The shift of each vertex, or none if the joined vertices are enough to tell all entities apart.
std::vector<std::int64_t> needed_shifts(const Part& part, const std::vector<std::int32_t>& first) {
  const std::vector<Sighting> sightings = sightings_of_copies(part, first);
  // The vertices of a part that is joined already have no single position.
  if (auto shifts = part.is_periodic ? std::nullopt : shifts_of_offsets(offsets_from_first(part, first))) {
    const auto ends = [&](const Sighting& s) { return std::pair(first[s.from], first[s.copy]); };
    const auto step = [&](const Sighting& s) { return (*shifts)[s.copy] - (*shifts)[s.from]; };
    if (find_conflict(sightings, ends, step) && are_seams_translated(part, first, *shifts)) return std::move(*shifts);
  }
  const auto ends = [&](const Sighting& s) { return std::pair(s.from, first[s.copy]); };
  if (const auto twice = find_conflict(sightings, ends, [](const Sighting& s) { return s.copy; })) {
    fail(
        "the periodic vertices {} and {} are fewer than 3 cells apart, which needs sides that match by translations; "
        "refine the mesh, or leave it open and use a PeriodicBC",
        part.vertex_numbers[(*twice)[0].copy], part.vertex_numbers[(*twice)[1].copy]);
  }
  return {};
}

}  // namespace

void join_vertices(Part& part, const std::function<VertexCopy(std::int64_t)>& joined) {
  for (std::size_t b = 0; b < part.blocks.size() && !part.has_points(); ++b) {
    const CellShapes shapes = part.shapes(b);
    for (std::int32_t cell = 0; cell < shapes.size(); ++cell) shapes.append_nodes(cell, part.blocks[b].points);
  }
  part.coordinates.clear();
  part.is_periodic = true;
  std::vector<VertexCopy> copies(part.vertex_numbers.size());
  std::ranges::transform(part.vertex_numbers, copies.begin(), joined);
  std::ranges::transform(copies, part.vertex_numbers.begin(), &VertexCopy::number);
  sort_unique(part.vertex_numbers);
  const NumberIndex index(part.vertex_numbers);
  for (Part::Block& block : part.blocks) {
    for (std::int32_t& vertex : block.vertices) {
      if (part.has_shifts) block.shifts.push_back(copies[vertex].shift);
      vertex = index.find(copies[vertex].number);
    }
    orient_cells(part, block);
  }
}

void join_pairs(Part& part, const std::vector<std::array<std::int64_t, 2>>& pairs, std::vector<TaggedFacets>& groups) {
  if (part.has_shifts) fail("a mesh that has shifts cannot be joined again; give all periodic_pairs at once");
  const std::vector<std::int64_t> numbers = part.vertex_numbers;
  std::vector<std::int32_t> first;
  std::vector<std::int64_t> shifts;
  world().fail_together([&] {
    first = first_copies(numbers, pairs);
    shifts = needed_shifts(part, first);
  });
  part.has_shifts = world().any(!shifts.empty());
  const auto joined = [&, index = NumberIndex(numbers)](std::int64_t number) {
    const std::int32_t vertex = index.find(number);
    if (vertex == NumberIndex::absent) return VertexCopy{number, 0};
    return VertexCopy{numbers[first[vertex]], part.has_shifts ? shifts[vertex] : 0};
  };
  join_vertices(part, joined);
  const auto join_list = [&](std::vector<std::int64_t>& list, std::vector<std::int64_t>& list_shifts) {
    for (std::int64_t& number : list) {
      const VertexCopy copy = joined(number);
      number = copy.number;
      if (part.has_shifts) list_shifts.push_back(copy.shift);
    }
  };
  for (TaggedFacets& group : groups) {
    join_list(group.vertices, group.vertex_shifts);
    join_list(group.quadrilaterals, group.quadrilateral_shifts);
  }
}

}  // namespace weft::meshing
