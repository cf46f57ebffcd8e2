#include <weft/io/checkpoint/stored_function.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/io/checkpoint/stored_element.hpp>

namespace weft::checkpointing {
namespace {

constexpr const char* elements_path = "/elements";

std::string element_path(std::int64_t index) { return fmt::format("{}/{}", elements_path, index); }

hdf5::Extents extents_on(const EntityKind& kind, const Field& field) {
  return {kind.order().size(), nodes_inside(kind, field.scalar), field.copies()};
}

FunctionSpace field_of(const FunctionSpace& space, int field) {
  return space.element().is_mixed() ? space.sub(field) : space;
}

/// The unknowns of a space with one field, with shape (owned entities, nodes inside one, components).
std::vector<std::int32_t> unknowns_on(const EntityKind& kind, const FunctionSpace& field) {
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

void store_values(hdf5::Writer& file, const std::string& path, const FunctionSpace& space,
                  const op2::View<const double>& values) {
  const Field& field = space.element().fields[0];
  for (const EntityKind& kind : kinds_with_nodes(space.mesh(), field.scalar)) {
    const std::vector<std::int32_t> unknowns = unknowns_on(kind, space);
    auto rows = large_vector<double>(unknowns.size());
    std::ranges::transform(unknowns, rows.begin(), [&](std::int32_t unknown) { return values[unknown]; });
    const hdf5::Extents extents = extents_on(kind, field);
    file.add_array(path + "/" + kind.name(), extents, kind.order().to_file(rows, hdf5::row_width(extents)));
  }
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
  for (Piece& piece : pieces_) {
    const hdf5::Extents extents = extents_on(piece.kind, element_.fields[piece.field]);
    piece.values = piece.kind.order().from_file(file.read<double>(piece.path, extents), hdf5::row_width(extents));
  }
}

void LoadedFunction::add_field(const hdf5::Reader& file, const std::string& path, const Mesh& mesh) {
  const std::string description = element_path(file.number<std::int64_t>(path, "element"));
  const ScalarElement scalar = stored_element(file, description);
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
    const std::size_t components = field.element().fields[0].copies(), width = piece.node_order.size() * components;
    auto unknown = unknowns.begin();
    for (std::size_t row = 0; row < unknowns.size(); row += width) {
      for (const int node : piece.node_order) {
        for (std::size_t c = 0; c < components; ++c) values[*unknown++] = piece.values[row + node * components + c];
      }
    }
  }
}

}  // namespace weft::checkpointing
