#include <weft/io/checkpoint/stored_mesh.hpp>

#include <weft/base/fail.hpp>
#include <weft/io/checkpoint/entity_kind.hpp>

#include <cmath>
#include <limits>

namespace weft::checkpointing {
namespace {

using hdf5::Extents;
using Integers = std::vector<std::int64_t>;

constexpr const char* vertex_numbers_path = "/mesh/vertex_numbers";
constexpr const char* coordinates_path = "/mesh/coordinates";
constexpr const char* cells_path = "/mesh/cells";
constexpr const char* cell_groups_path = "/mesh/cell_groups";
constexpr const char* facet_groups_path = "/mesh/facet_groups";

std::string path_of(CellType type) { return fmt::format("{}/{}", cells_path, name(type)); }

/// Calls `use(path, extents, slice)` for each array that says how the mesh is connected.
template <class Use>
void for_each_topology_array(const Mesh& mesh, const MeshArrays& share, const Use& use) {
  const FileOrder& vertices = EntityKind::of_dimension(mesh, 0).order();
  use(vertex_numbers_path, {vertices.size()}, vertices.to_file(share.vertex_numbers, 1));
  for (int block = 0; const CellArray& cells : share.cells) {
    const FileOrder& order = EntityKind::of_block(mesh, block++).order();
    const int arity = vertex_count(cells.type);
    use(path_of(cells.type) + "/numbers", {order.size()}, order.to_file(cells.numbers, 1));
    use(path_of(cells.type) + "/vertices", {order.size(), arity}, order.to_file(cells.vertices, arity));
  }
}

/// The array in a group's folder that lists its members, a row each.
struct MemberArray {
  std::string name;
  int width;
};

MemberArray cell_members() { return {"cells", 1}; }
MemberArray facet_members(int cell_dimension) { return {simplex_name(cell_dimension - 1), cell_dimension}; }

template <class Group>
void store_groups(hdf5::Writer& file, const std::string& list, const std::vector<Group>& groups,
                  Integers Group::* members, const MemberArray& array) {
  file.add_group(list);
  for (int index = 0; const Group& group : groups) {
    const std::string path = fmt::format("{}/{}", list, index++);
    const FileOrder order(group.*members, array.width);
    file.add_group(path, {{"number", std::int64_t{group.number}}, {"name", group.name}});
    file.add_array(path + "/" + array.name, {order.size(), array.width}, order.to_file(group.*members, array.width));
  }
}

Extents extents_of(const hdf5::Reader& file, const std::string& array, int dimensions) {
  Extents extents;
  world().fail_together([&] { extents = file.extents(array, dimensions); });
  return extents;
}

template <class Group>
std::vector<Group> load_groups(const hdf5::Reader& file, const std::string& list, Integers Group::* members,
                               const MemberArray& array) {
  std::vector<Group> groups;
  std::vector<std::string> paths;
  world().fail_together([&] {
    paths = file.numbered_members(list);
    for (const std::string& path : paths) {
      const auto number = file.number<std::int64_t>(path, "number");
      if (!std::in_range<int>(number)) fail("the number {} of {} is too large for a tag", number, path);
      groups.push_back({static_cast<int>(number), file.text(path, "name")});
    }
  });
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::string path = paths[i] + "/" + array.name;
    groups[i].*members = file.read<std::int64_t>(path, {extents_of(file, path, 2)[0], array.width});
  }
  return groups;
}

CellType cell_type_named(const std::string& text) {
  for (const CellType type : {CellType::interval, CellType::triangle, CellType::tetrahedron}) {
    if (name(type) == text) return type;
  }
  fail("its mesh has {} cells, which this version of Weft does not know", text);
}

std::vector<CellType> stored_cell_types(const hdf5::Reader& file) {
  std::vector<CellType> types;
  world().fail_together([&] {
    std::ranges::transform(file.members(cells_path), std::back_inserter(types), cell_type_named);
    if (types.empty()) fail("its mesh has no cells");
  });
  std::ranges::sort(types);
  return types;
}

std::string stored_counts(const hdf5::Reader& file) {
  std::string text = fmt::format("{} vertices", extents_of(file, vertex_numbers_path, 1)[0]);
  for (const CellType type : stored_cell_types(file)) {
    text += fmt::format(", {} {} cells", extents_of(file, path_of(type) + "/numbers", 1)[0], name(type));
  }
  return text;
}

std::string counts(const Mesh& mesh) {
  std::string text = fmt::format("{} vertices", mesh.vertices().global_size());
  for (const CellBlock& block : mesh.blocks()) {
    text += fmt::format(", {} {} cells", block.cells.global_size(), name(block.type));
  }
  return text;
}

/// How far apart two builds of one mesh may put a vertex, along an axis. Collective.
double rounding_distance(const std::vector<double>& coordinates) {
  double largest = 0;
  for (const double x : coordinates) largest = std::max(largest, std::abs(x));
  return 16 * std::numeric_limits<double>::epsilon() * world().max(largest);
}

}  // namespace

void store_mesh(hdf5::Writer& file, const Mesh& mesh) {
  const MeshArrays share = mesh.slice();
  if (world().any(!std::ranges::all_of(share.coordinates, [](double x) { return std::isfinite(x); }))) {
    fail("a mesh with coordinates that are not finite cannot be saved, as it could not be loaded again");
  }
  file.add_group("/mesh");
  file.add_group(cells_path);
  for (const CellArray& cells : share.cells) file.add_group(path_of(cells.type));
  for_each_topology_array(mesh, share, [&](const std::string& path, const Extents& extents, Integers slice) {
    file.add_array(path, extents, std::move(slice));
  });
  const FileOrder& vertices = EntityKind::of_dimension(mesh, 0).order();
  const int dim = share.geometric_dimension;
  file.add_array(coordinates_path, {vertices.size(), dim}, vertices.to_file(share.coordinates, dim));
  store_groups(file, cell_groups_path, share.cell_groups, &TaggedCells::cells, cell_members());
  store_groups(file, facet_groups_path, share.facet_groups, &TaggedFacets::vertices, facet_members(mesh.dimension()));
}

Mesh load_mesh(const hdf5::Reader& file) {
  const Extents points = extents_of(file, coordinates_path, 2);
  if (points[1] < 1 || points[1] > 3) fail("its vertices have {} coordinates each", points[1]);
  MeshArrays share{.geometric_dimension = static_cast<int>(points[1]),
                   .coordinates = file.read<double>(coordinates_path, points),
                   .vertex_numbers = file.read<std::int64_t>(vertex_numbers_path, {points[0]})};
  for (const CellType type : stored_cell_types(file)) {
    const std::string path = path_of(type);
    const std::int64_t cells = extents_of(file, path + "/numbers", 1)[0];
    CellArray& array = share.cells.emplace_back(CellArray{type});
    array.vertices = file.read<std::int64_t>(path + "/vertices", {cells, vertex_count(type)});
    array.numbers = file.read<std::int64_t>(path + "/numbers", {cells});
  }
  const MemberArray facets = facet_members(dimension(share.cells[0].type));
  share.cell_groups = load_groups(file, cell_groups_path, &TaggedCells::cells, cell_members());
  share.facet_groups = load_groups(file, facet_groups_path, &TaggedFacets::vertices, facets);
  return Mesh::from_slices(std::move(share));
}

void check_topology(const hdf5::Reader& file, const Mesh& mesh) {
  if (const std::string stored = stored_counts(file); stored != counts(mesh)) {
    fail("it was saved on a different mesh ({}) from this one ({})", stored, counts(mesh));
  }
  for_each_topology_array(mesh, mesh.slice(),
                          [&](const std::string& path, const Extents& extents, const Integers& slice) {
                            std::uint64_t sum = hdf5::partial_checksum(extents, slice);
                            hdf5::complete_checksums({&sum, 1});
                            world().fail_together([&] {
                              if (sum != file.checksum(path))
                                fail("it was saved on a different mesh of the same size: {} differs", path);
                            });
                          });
}

void check_coordinates(const hdf5::Reader& file, const Mesh& mesh) {
  const FileOrder& order = EntityKind::of_dimension(mesh, 0).order();
  const int dim = mesh.geometric_dimension();
  const std::vector<double> stored = order.from_file(file.read<double>(coordinates_path, {order.size(), dim}), dim);
  const auto current = mesh.coordinates().read();
  double distance = 0;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    distance = std::isfinite(current[i]) ? std::max(distance, std::abs(current[i] - stored[i])) : HUGE_VAL;
  }
  distance = world().max(distance);
  if (distance <= rounding_distance(stored)) return;
  fail(
      "it was saved on a different mesh, whose coordinates differ from this one's by up to {:.3g}; if this is that "
      "mesh moved, load with {{.allow_moved_mesh = true}}",
      distance);
}

}  // namespace weft::checkpointing
