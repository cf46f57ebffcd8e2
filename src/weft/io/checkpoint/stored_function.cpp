#include <weft/io/checkpoint/stored_function.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/forms/spaces/extruded_layout.hpp>
#include <weft/io/checkpoint/stored_element.hpp>

namespace weft::checkpointing {
namespace {

constexpr const char* elements_path = "/elements";

std::string element_path(std::int64_t index) { return fmt::format("{}/{}", elements_path, index); }

/// On an extruded mesh, a node of the base holds the values of its whole column.
std::int64_t values_at_node(const Mesh& mesh, const Field& field) {
  if (mesh.base() == nullptr) return field.copies();
  return column_height(mesh, field.scalar) * values_at_node(*mesh.base(), {field.scalar.horizontal(), field.shape});
}

hdf5::Extents extents_on(const EntityKind& kind, const Mesh& mesh, const Field& field) {
  return {kind.order().size(), nodes_inside(kind, field.scalar), values_at_node(mesh, field)};
}

std::vector<double> read_rows(const hdf5::Reader& file, const std::string& array, const EntityKind& kind,
                              const Mesh& mesh, const Field& field) {
  const hdf5::Extents extents = extents_on(kind, mesh, field);
  return kind.order().from_file(file.read<double>(array, extents), hdf5::row_width(extents));
}

FunctionSpace field_of(const FunctionSpace& space, int field) {
  return space.element().is_mixed() ? space.sub(field) : space;
}

/// The unknowns of a space with one field, with shape (owned entities, nodes inside one, values at a node).
std::vector<std::int32_t> unknowns_on(const EntityKind& kind, const FunctionSpace& field) {
  if (field.mesh().base() != nullptr) {
    const FieldColumns columns(field);
    return meshing::take_rows(columns.unknowns, static_cast<std::size_t>(columns.height) * field.component_count(),
                              unknowns_on(kind, columns.below));
  }
  const ScalarElement element = field.element().fields[0].scalar;
  const int components = field.element().fields[0].copies();
  const std::size_t width = nodes_inside(kind, element) * components;
  using NodeOrders = std::vector<std::vector<int>>;  // by orientation
  std::vector<std::vector<NodeOrders>> nodes;        // by block, and by entity within a cell
  for (const CellBlock& block : field.mesh().blocks()) {
    std::vector<NodeOrders>& orders = nodes.emplace_back(entity_vertices(block.type, kind.dimension()).size());
    for (int local = 0; local < std::ssize(orders); ++local)
      orders[local] = ReferenceElement::get(block.type, element).oriented_nodes(kind.dimension(), local);
  }
  auto unknowns = large_vector<std::int32_t>(kind.order().local_size() * width);
  kind.for_each_owned([&](const EntityInCell& entity, std::int32_t row) {
    std::int32_t* next = &unknowns[row * width];
    for (const int node : nodes[entity.block][entity.local][entity.orientation]) {
      for (int c = 0; c < components; ++c)
        *next++ = field.layout().unknown(entity.block, entity.cell, field.first_component() + c, node);
    }
  });
  return unknowns;
}

Shape stored_shape(const hdf5::Reader& file, const std::string& path) {
  Shape shape;
  for (const std::int64_t extent : file.numbers<std::int64_t>(path, "shape")) {
    if (!std::in_range<int>(extent)) fail("the shape of {} has the extent {}", path, extent);
    shape.push_back(static_cast<int>(extent));
  }
  entry_count(shape);
  return shape;
}

}  // namespace

void store_values(hdf5::Writer& file, const std::string& path, const FunctionSpace& space,
                  const op2::View<const double>& values) {
  const Field& field = space.element().fields[0];
  for (const EntityKind& kind : kinds_with_nodes(space.mesh(), field.scalar)) {
    const std::vector<std::int32_t> unknowns = unknowns_on(kind, space);
    auto rows = large_vector<double>(unknowns.size());
    std::ranges::transform(unknowns, rows.begin(), [&](std::int32_t unknown) { return values[unknown]; });
    const hdf5::Extents extents = extents_on(kind, space.mesh(), field);
    file.add_array(path + "/" + kind.name(), extents, kind.order().to_file(rows, hdf5::row_width(extents)));
  }
}

std::vector<double> load_values(const hdf5::Reader& file, const std::string& path, const FunctionSpace& space) {
  const Field& field = space.element().fields[0];
  std::vector<double> values;
  for (const EntityKind& kind : kinds_with_nodes(space.mesh(), field.scalar)) {
    const std::vector<double> rows = read_rows(file, path + "/" + kind.name(), kind, space.mesh(), field);
    values.resize(static_cast<std::size_t>(space.layout().nodes.size()) * space.layout().block_size);
    for (auto value = rows.begin(); const std::int32_t unknown : unknowns_on(kind, space)) values[unknown] = *value++;
  }
  return values;
}

void store_functions(hdf5::Writer& file, const Mesh& mesh, const std::vector<Function>& functions) {
  file.add_group(elements_path);
  file.add_group(functions_path);
  std::vector<ScalarElement> elements;
  const auto index_of = [&](ScalarElement element) -> std::int64_t {
    const std::int64_t index = std::ranges::find(elements, element) - elements.begin();
    if (index < std::ssize(elements)) return index;
    elements.push_back(element);
    file.add_group(element_path(index), describe(element, mesh));
    return index;
  };
  for (int index = 0; const Function& function : functions) {
    const std::string path = fmt::format("{}/{}", functions_path, index++);
    file.add_group(path, {{"name", function.name()}});
    const auto values = function.dat().read();
    for (int f = 0; const auto& [scalar, shape] : function.space().element().fields) {
      const std::string field_path = fmt::format("{}/{}", path, f);
      file.add_group(field_path, {{"element", index_of(scalar)}, {"shape", hdf5::Extents(shape.begin(), shape.end())}});
      store_values(file, field_path, field_of(function.space(), f++), values);
    }
  }
}

LoadedFunction::LoadedFunction(const hdf5::Reader& file, const std::string& path, const Mesh& mesh) {
  world().fail_together([&] {
    for (const std::string& field : file.numbered_members(path)) add_field(file, field, mesh);
    if (element_.fields.empty()) fail("{} has no fields", path);
  });
  for (Piece& piece : pieces_)
    piece.values = read_rows(file, piece.path, piece.kind, mesh, element_.fields[piece.field]);
}

void LoadedFunction::add_field(const hdf5::Reader& file, const std::string& path, const Mesh& mesh) {
  const std::string description = element_path(file.number<std::int64_t>(path, "element"));
  const ScalarElement scalar = stored_element(file, description, mesh);
  const int field = static_cast<int>(element_.fields.size());
  element_.fields.push_back({scalar, stored_shape(file, path)});
  for (const EntityKind& kind : kinds_with_nodes(mesh, scalar)) {
    pieces_.push_back({path + "/" + kind.name(), kind, field, stored_node_order(file, description, scalar, kind)});
  }
}

void LoadedFunction::copy_to(const Function& target) const {
  const auto values = target.dat().write();
  for (const Piece& piece : pieces_) {
    const FunctionSpace field = field_of(target.space(), piece.field);
    const std::vector<std::int32_t> unknowns = unknowns_on(piece.kind, field);
    const std::size_t components = values_at_node(field.mesh(), field.element().fields[0]),
                      width = piece.node_order.size() * components;
    auto unknown = unknowns.begin();
    for (std::size_t row = 0; row < unknowns.size(); row += width) {
      for (const int node : piece.node_order) {
        for (std::size_t c = 0; c < components; ++c) values[*unknown++] = piece.values[row + node * components + c];
      }
    }
  }
}

}  // namespace weft::checkpointing
