#include <weft/io/checkpoint/stored_mesh.hpp>

#include <weft/base/fail.hpp>
#include <weft/io/checkpoint/entity_kind.hpp>
#include <weft/io/checkpoint/stored_extrusion.hpp>

#include <cmath>
#include <limits>

namespace weft::checkpointing {
namespace {

using hdf5::Extents;
using Integers = std::vector<std::int64_t>;

constexpr const char* mesh_path = "/mesh";
constexpr const char* vertex_numbers_path = "/mesh/vertex_numbers";
constexpr const char* coordinates_path = "/mesh/coordinates";
constexpr const char* cells_path = "/mesh/cells";
constexpr const char* cell_groups_path = "/mesh/cell_groups";
constexpr const char* facet_groups_path = "/mesh/facet_groups";
constexpr std::int64_t periodic_with_shifts = 2;

std::string path_of(CellType type) { return fmt::format("{}/{}", cells_path, name(type)); }

std::string points_path(CellType type) { return path_of(type) + "/points"; }

Extents points_extents(const MeshArrays& share, CellType type, std::int64_t cells) {
  return {cells, meshing::GeometryElement::get(type, share.geometry_degree).node_count(), share.geometric_dimension};
}

/// Calls `use(path, extents, slice)` for each array that says how the mesh is connected.
template <class Use>
void for_each_topology_array(const Mesh& mesh, const MeshArrays& share, const Use& use) {
  const FileOrder& vertices = EntityKind(mesh, CellType::point).order();
  use(vertex_numbers_path, {vertices.size()}, vertices.to_file(share.vertex_numbers, 1));
  for (const CellArray& cells : share.cells) {
    const FileOrder& order = EntityKind(mesh, cells.type).order();
    const int arity = vertex_count(cells.type);
    use(path_of(cells.type) + "/numbers", {order.size()}, order.to_file(cells.numbers, 1));
    use(path_of(cells.type) + "/vertices", {order.size(), arity}, order.to_file(cells.vertices, arity));
    if (share.has_shifts)
      use(path_of(cells.type) + "/shifts", {order.size(), arity}, order.to_file(cells.shifts, arity));
  }
}

/// The same for each array that says where the mesh lies.
template <class Use>
void for_each_position_array(const Mesh& mesh, const MeshArrays& share, const Use& use) {
  if (!share.has_points()) {
    const FileOrder& vertices = EntityKind(mesh, CellType::point).order();
    const int dim = share.geometric_dimension;
    return use(coordinates_path, {vertices.size(), dim}, vertices.to_file(share.coordinates, dim));
  }
  for (const CellArray& cells : share.cells) {
    const FileOrder& order = EntityKind(mesh, cells.type).order();
    const Extents extents = points_extents(share, cells.type, order.size());
    use(points_path(cells.type), extents, order.to_file(cells.points, hdf5::row_width(extents)));
  }
}

/// An array in a group's folder that lists members, a row each.
template <class Group>
struct MemberArray {
  std::string name;
  int width;
  Integers Group::* members;
  Integers Group::* shifts = nullptr;  ///< for a second array of the same shape
};
template <class Group>
using MemberArrays = std::vector<MemberArray<Group>>;

MemberArrays<TaggedCells> cell_members() { return {{"cells", 1, &TaggedCells::cells}}; }

MemberArrays<TaggedFacets> facet_members(const std::vector<CellType>& cells, bool has_shifts) {
  MemberArrays<TaggedFacets> arrays;
  for (const CellType shape : entity_shapes(cells, dimension(cells[0]) - 1)) {
    arrays.push_back({std::string(name(shape)), vertex_count(shape),
                      is_simplex(shape) ? &TaggedFacets::vertices : &TaggedFacets::quadrilaterals});
    if (has_shifts)
      arrays.back().shifts = is_simplex(shape) ? &TaggedFacets::vertex_shifts : &TaggedFacets::quadrilateral_shifts;
  }
  return arrays;
}

/// Orders facets by their vertices, and then by their shifts.
FileOrder shifted_order(const Integers& vertices, const Integers& shifts, int width) {
  Integers keys;
  for (std::size_t first = 0; first < vertices.size(); first += width) {
    for (const Integers* list : {&vertices, &shifts}) std::copy_n(&(*list)[first], width, std::back_inserter(keys));
  }
  return {keys, 2 * width};
}

template <class Group>
void store_groups(hdf5::Writer& file, const std::string& list, const std::vector<Group>& groups,
                  const MemberArrays<Group>& arrays) {
  file.add_group(list);
  for (int index = 0; const Group& group : groups) {
    const std::string path = fmt::format("{}/{}", list, index++);
    file.add_group(path, {{"number", std::int64_t{group.number}}, {"name", group.name}});
    for (const auto& [array, width, members, shifts] : arrays) {
      const FileOrder order =
          shifts ? shifted_order(group.*members, group.*shifts, width) : FileOrder(group.*members, width);
      file.add_array(fmt::format("{}/{}", path, array), {order.size(), width}, order.to_file(group.*members, width));
      if (shifts)
        file.add_array(fmt::format("{}/{}_shifts", path, array), {order.size(), width},
                       order.to_file(group.*shifts, width));
    }
  }
}

Extents extents_of(const hdf5::Reader& file, const std::string& array, int dimensions) {
  Extents extents;
  world().fail_together([&] { extents = file.extents(array, dimensions); });
  return extents;
}

template <class Group>
std::vector<Group> load_groups(const hdf5::Reader& file, const std::string& list, const MemberArrays<Group>& arrays) {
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
    for (const auto& [array, width, members, shifts] : arrays) {
      const std::string path = fmt::format("{}/{}", paths[i], array);
      const Extents extents{extents_of(file, path, 2)[0], width};
      groups[i].*members = file.read<std::int64_t>(path, extents);
      if (shifts) groups[i].*shifts = file.read<std::int64_t>(path + "_shifts", extents);
    }
  }
  return groups;
}

CellType cell_type_named(const std::string& text) {
  using enum CellType;
  for (const CellType type : {interval, triangle, quadrilateral, tetrahedron, hexahedron, prism}) {
    if (name(type) == text) return type;
  }
  fail("its mesh has {} cells, which this version of Weft does not know", text);
}

std::vector<CellType> stored_cell_types(const hdf5::Reader& file) {
  std::vector<CellType> types;
  world().fail_together([&] {
    std::ranges::transform(file.members(cells_path), std::back_inserter(types), cell_type_named);
    if (types.empty()) fail("its mesh has no cells");
    std::ranges::sort(types);
    if (dimension(types.front()) != dimension(types.back())) fail("its cells differ in dimension");
  });
  return types;
}

/// The dimension, degree and periodicity of the stored mesh, without any of its arrays.
MeshArrays stored_geometry(const hdf5::Reader& file) {
  MeshArrays geometry;
  world().fail_together([&] {
    if (!file.has_attribute(mesh_path, "geometry_degree")) return;  // as in format 1
    const auto degree = file.number<std::int64_t>(mesh_path, "geometry_degree");
    if (degree < 1 || degree > meshing::max_geometry_degree)
      fail("its cells have the degree {}, which this version of Weft does not know", degree);
    geometry.geometry_degree = static_cast<int>(degree);
    const auto periodic = file.number<std::int64_t>(mesh_path, "periodic");
    geometry.is_joined = periodic != 0;
    geometry.has_shifts = periodic == periodic_with_shifts;
  });
  const std::int64_t dim = geometry.has_points() ? extents_of(file, points_path(stored_cell_types(file)[0]), 3)[2]
                                                 : extents_of(file, coordinates_path, 2)[1];
  if (dim < 1 || dim > 3) fail("its vertices have {} coordinates each", dim);
  geometry.geometric_dimension = static_cast<int>(dim);
  return geometry;
}

std::string geometry_summary(const MeshArrays& share) {
  return fmt::format(" of degree {} in {}D{}{}", share.geometry_degree, share.geometric_dimension,
                     share.is_joined ? ", periodic" : "", share.has_shifts ? " with shifts" : "");
}

std::string stored_summary(const hdf5::Reader& file) {
  std::string text = fmt::format("{} vertices", extents_of(file, vertex_numbers_path, 1)[0]);
  for (const CellType type : stored_cell_types(file)) {
    text += fmt::format(", {} {} cells", extents_of(file, path_of(type) + "/numbers", 1)[0], name(type));
  }
  return text + geometry_summary(stored_geometry(file));
}

std::string mesh_summary(const Mesh& mesh, const MeshArrays& share) {
  std::string text = fmt::format("{} vertices", mesh.vertices().global_size());
  for (const CellBlock& block : mesh.blocks()) {
    text += fmt::format(", {} {} cells", block.cells.global_size(), name(block.type));
  }
  return text + geometry_summary(share);
}

}  // namespace

void store_mesh(hdf5::Writer& file, const Mesh& mesh) {
  if (world().any(!std::ranges::all_of(mesh.coordinates().read(), [](double x) { return std::isfinite(x); }))) {
    fail("a mesh with coordinates that are not finite cannot be saved, as it could not be loaded again");
  }
  if (mesh.base() != nullptr) {
    store_mesh(file, *mesh.base());
    return store_extrusion(file, mesh);
  }
  const MeshArrays share = mesh.slice();
  file.add_group(mesh_path,
                 {{"geometry_degree", std::int64_t{share.geometry_degree}},
                  {"periodic", share.has_shifts ? periodic_with_shifts : std::int64_t{share.is_joined ? 1 : 0}}});
  file.add_group(cells_path);
  for (const CellArray& cells : share.cells) file.add_group(path_of(cells.type));
  const auto add = [&](const std::string& path, const Extents& extents, auto slice) {
    file.add_array(path, extents, std::move(slice));
  };
  for_each_topology_array(mesh, share, add);
  for_each_position_array(mesh, share, add);
  store_groups(file, cell_groups_path, share.cell_groups, cell_members());
  store_groups(file, facet_groups_path, share.facet_groups, facet_members(cell_types(mesh), share.has_shifts));
}

Mesh load_mesh(const hdf5::Reader& file) {
  MeshArrays share = stored_geometry(file);
  const std::int64_t vertices = extents_of(file, vertex_numbers_path, 1)[0];
  share.vertex_numbers = file.read<std::int64_t>(vertex_numbers_path, {vertices});
  if (!share.has_points())
    share.coordinates = file.read<double>(coordinates_path, {vertices, share.geometric_dimension});
  const std::vector<CellType> types = stored_cell_types(file);
  for (const CellType type : types) {
    const std::string path = path_of(type);
    const std::int64_t cells = extents_of(file, path + "/numbers", 1)[0];
    CellArray& array = share.cells.emplace_back(CellArray{type});
    array.vertices = file.read<std::int64_t>(path + "/vertices", {cells, vertex_count(type)});
    array.numbers = file.read<std::int64_t>(path + "/numbers", {cells});
    if (share.has_shifts) array.shifts = file.read<std::int64_t>(path + "/shifts", {cells, vertex_count(type)});
    if (share.has_points()) array.points = file.read<double>(points_path(type), points_extents(share, type, cells));
  }
  share.cell_groups = load_groups(file, cell_groups_path, cell_members());
  share.facet_groups = load_groups(file, facet_groups_path, facet_members(types, share.has_shifts));
  return load_extrusions(file, Mesh::from_slices(std::move(share)));
}

void check_topology(const hdf5::Reader& file, const Mesh& whole) {
  check_extrusions(file, whole);
  Mesh mesh = whole;
  while (mesh.base() != nullptr) mesh = Mesh(*mesh.base());
  const MeshArrays share = mesh.slice();
  if (const std::string stored = stored_summary(file), given = mesh_summary(mesh, share); stored != given) {
    fail("it was saved on a different mesh ({}) from this one ({})", stored, given);
  }
  for_each_topology_array(mesh, share, [&](const std::string& path, const Extents& extents, const Integers& slice) {
    std::uint64_t sum = hdf5::partial_checksum(extents, slice);
    hdf5::complete_checksums({&sum, 1});
    world().fail_together([&] {
      if (sum != file.checksum(path)) fail("it was saved on a different mesh of the same size: {} differs", path);
    });
  });
}

void check_coordinates(const hdf5::Reader& file, const Mesh& mesh) {
  double distance = 0, largest = 0;
  const auto compare = [&](const std::vector<double>& saved, std::span<const double> current) {
    for (std::size_t i = 0; const double stored : saved) {
      distance = std::isfinite(current[i]) ? std::max(distance, std::abs(current[i] - stored)) : HUGE_VAL;
      largest = std::max(largest, std::abs(stored));
      ++i;
    }
  };
  if (mesh.base() != nullptr) {
    const std::vector<double> saved = stored_coordinates(file, mesh);
    compare(saved, mesh.coordinates().read());
  } else {
    for_each_position_array(mesh, mesh.slice(),
                            [&](const std::string& path, const Extents& extents, const std::vector<double>& current) {
                              compare(file.read<double>(path, extents), current);
                            });
  }
  distance = world().max(distance);
  constexpr double rounding = 16 * std::numeric_limits<double>::epsilon();  // between two builds of one mesh
  if (distance <= rounding * world().max(largest)) return;
  fail(
      "it was saved on a different mesh, whose coordinates differ from this one's by up to {:.3g}; if this is that "
      "mesh moved, load with {{.allow_moved_mesh = true}}",
      distance);
}

}  // namespace weft::checkpointing
