#include <weft/mesh/slices.hpp>

#include <weft/base/fail.hpp>
#include <weft/mesh/input_checks.hpp>
#include <weft/mesh/number_index.hpp>
#include <weft/mesh/part_arrays.hpp>
#include <weft/mesh/routing.hpp>

#include <algorithm>
#include <limits>
#include <map>

namespace weft::meshing {
namespace {

template <class T>
void append(std::vector<T>& values, std::vector<T> more) {
  if (values.empty()) {
    values = std::move(more);
  } else {
    values.insert(values.end(), more.begin(), more.end());
  }
}

void align_geometry(MeshArrays& slice) {
  const bool has_geometry = !slice.coordinates.empty() || std::ranges::any_of(slice.cells, [](const CellArray& cells) {
    return !cells.points.empty();
  });
  const auto own = std::tuple(slice.geometric_dimension, slice.geometry_degree, slice.is_joined);
  slice.geometric_dimension = world().max(has_geometry ? slice.geometric_dimension : 0);
  slice.geometry_degree = world().max(has_geometry ? slice.geometry_degree : 1);
  slice.is_joined = world().any(has_geometry && slice.is_joined);
  if (slice.geometric_dimension == 0) fail("the mesh has no vertices");
  if (world().any(has_geometry && own != std::tie(slice.geometric_dimension, slice.geometry_degree, slice.is_joined)))
    fail("the slices differ in their geometric dimension, their degree or whether they are joined");
}

void align_cells(MeshArrays& slice) {
  std::erase_if(slice.cells, [](const CellArray& cells) { return cells.numbers.empty(); });
  std::vector<CellType> types(slice.cells.size());
  std::ranges::transform(slice.cells, types.begin(), &CellArray::type);
  types = join_lists(types);
  sort_unique(types);
  if (types.empty()) fail("the mesh has no cells");
  if (dimension(types.front()) != dimension(types.back())) {
    fail("{} and {} cells differ in dimension, so they cannot be in one mesh", name(types.front()), name(types.back()));
  }
  std::vector<CellArray> merged;
  for (const CellType type : types) {
    check_cell_type(type, slice.geometric_dimension);
    merged.push_back({type});
    for (CellArray& cells : slice.cells) {
      if (cells.type != type) continue;
      append(merged.back().vertices, std::move(cells.vertices));
      append(merged.back().numbers, std::move(cells.numbers));
      append(merged.back().points, std::move(cells.points));
      append(merged.back().shifts, std::move(cells.shifts));
    }
  }
  slice.cells = std::move(merged);
}

/// The names that any rank has for the groups, by number.
template <class Group>
std::map<int, std::string> all_names(const std::vector<Group>& groups, std::string_view kind) {
  struct Header {
    int number;
    std::size_t name_length;
  };
  std::vector<Header> headers;
  std::vector<char> letters;
  for (const Group& group : groups) {
    headers.push_back({group.number, group.name.size()});
    letters.insert(letters.end(), group.name.begin(), group.name.end());
  }
  letters = join_lists(letters);
  std::map<int, std::string> names;
  const char* next = letters.data();
  for (const Header& header : join_lists(headers)) {
    const std::string_view name(next, header.name_length);
    next += name.size();
    std::string& known = names[header.number];
    if (known.empty()) known = name;
    if (!name.empty() && known != name)
      fail("the {} groups \"{}\" and \"{}\" both have the number {}", kind, known, name, header.number);
  }
  return names;
}

template <class Group>
void align_groups(std::vector<Group>& groups, std::initializer_list<std::vector<std::int64_t> Group::*> lists,
                  std::string_view kind) {
  std::vector<Group> merged;
  for (const auto& [number, name] : all_names(groups, kind)) merged.push_back({number, name});
  for (Group& group : groups) {
    Group& whole = *std::ranges::lower_bound(merged, group.number, {}, &Group::number);
    for (const auto members : lists) append(whole.*members, std::move(group.*members));
  }
  groups = std::move(merged);
}

void sort_facets_by_shape(MeshArrays& slice) {
  const bool are_all_quadrilaterals = slice.cells.size() == 1 && slice.cells[0].type == CellType::hexahedron;
  for (TaggedFacets& group : slice.facet_groups) {
    if (are_all_quadrilaterals) {
      append(group.quadrilaterals, std::exchange(group.vertices, {}));
      append(group.quadrilateral_shifts, std::exchange(group.vertex_shifts, {}));
    }
    for (const auto& [count, width] : {std::pair(group.vertices.size(), dimension(slice.cells[0].type)),
                                       std::pair(group.quadrilaterals.size(), 4)}) {
      if (count % width != 0)
        fail("the {} vertices of facet group {} do not make facets of {} each", count, group.number, width);
    }
  }
}

/// Each rank takes one range of numbers, so cells that were read in order hardly move.
void collect_cells(MeshArrays& slice) {
  std::int64_t lowest = std::numeric_limits<std::int64_t>::max(), highest = 0;
  for (const CellArray& cells : slice.cells) {
    for (const std::int64_t number : cells.numbers) {
      lowest = std::min(lowest, number);
      highest = std::max(highest, number);
    }
  }
  lowest = world().min(lowest);
  highest = world().max(highest);
  const std::int64_t width = (highest - lowest) / world().size() + 1;
  const auto home = [&](std::int64_t number) { return (std::clamp(number, lowest, highest) - lowest) / width; };
  for (CellArray& cells : slice.cells) {
    const auto rows = rows_by_rank(cells.numbers.size(), [&](std::size_t row) { return home(cells.numbers[row]); });
    cells.vertices = send_rows(cells.vertices, vertex_count(cells.type), rows).values;
    cells.numbers = send_rows(cells.numbers, 1, rows).values;
    cells.shifts = send_rows(cells.shifts, slice.has_shifts ? vertex_count(cells.type) : 0, rows).values;
    const int nodes = slice.has_points() ? GeometryElement::get(cells.type, slice.geometry_degree).node_count() : 0;
    cells.points = send_rows(cells.points, nodes * slice.geometric_dimension, rows).values;
  }
  for (TaggedCells& group : slice.cell_groups) group.cells = deliver(group.cells, home).values;
}

void send_vertices(MeshArrays& slice, const AdjacencyList<std::int32_t>& rows) {
  slice.coordinates = send_rows(slice.coordinates, slice.geometric_dimension, rows).values;
  slice.vertex_numbers = send_rows(slice.vertex_numbers, 1, rows).values;
}

/// Vertices that nobody asks for stay on their meeting rank, where they are later reported as unused.
void collect_vertices(MeshArrays& slice) {
  const AdjacencyList<std::int64_t> requests = deliver(used_vertices(slice), meeting_rank);
  const std::vector<std::int64_t>& numbers = slice.vertex_numbers;
  send_vertices(slice, rows_by_rank(numbers.size(), [&](std::size_t row) { return meeting_rank(numbers[row]); }));
  world().fail_together([&] { sort_vertices(slice); });
  const NumberIndex index(numbers);
  const auto replies = bucket<std::int32_t>(world().size(), [&](auto add) {
    std::vector<bool> requested(numbers.size());
    for (int rank = 0; rank < world().size(); ++rank) {
      for (const std::int64_t number : requests[rank]) {
        const std::int32_t row = index.find(number);
        if (row == NumberIndex::absent) continue;
        requested[row] = true;
        add(rank, row);
      }
    }
    for (std::int32_t row = 0; row < std::ssize(numbers); ++row) {
      if (!requested[row]) add(world().rank(), row);
    }
  });
  send_vertices(slice, replies);
}

}  // namespace

void align_slices(MeshArrays& slice) {
  align_geometry(slice);
  slice.has_shifts = world().any(slice.has_shifts);
  world().fail_together([&] { check_shifts(slice); });
  align_cells(slice);
  world().fail_together([&] { sort_facets_by_shape(slice); });
  align_groups(slice.cell_groups, {&TaggedCells::cells}, "cell");
  align_groups(slice.facet_groups,
               {&TaggedFacets::vertices, &TaggedFacets::quadrilaterals, &TaggedFacets::vertex_shifts,
                &TaggedFacets::quadrilateral_shifts},
               "facet");
}

void complete_slices(MeshArrays& slice) {
  collect_cells(slice);
  if (!slice.has_points()) collect_vertices(slice);
}

}  // namespace weft::meshing
