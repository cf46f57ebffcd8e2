#include <weft/io/checkpoint/entity_kind.hpp>

#include <weft/base/cache.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/spaces/layout.hpp>
#include <weft/mesh/number_index.hpp>

#include <algorithm>

namespace weft::checkpointing {
namespace {

/// The numbers of a cell's entities that have a shape.
std::vector<int> entities_shaped(CellType cell, CellType shape) {
  std::vector<int> found;
  for (int local = 0; local < std::ssize(entity_vertices(cell, dimension(shape))); ++local) {
    if (entity_type(cell, dimension(shape), local) == shape) found.push_back(local);
  }
  return found;
}

}  // namespace

std::vector<CellType> entity_shapes(const std::vector<CellType>& cells, int dim) {
  std::vector<CellType> shapes;
  for (const CellType cell : cells) {
    for (int local = 0; local < std::ssize(entity_vertices(cell, dim)); ++local)
      shapes.push_back(entity_type(cell, dim, local));
  }
  meshing::sort_unique(shapes);
  return shapes;
}

std::vector<CellType> cell_types(const Mesh& mesh) {
  std::vector<CellType> types(mesh.blocks().size());
  std::ranges::transform(mesh.blocks(), types.begin(), &CellBlock::type);
  return types;
}

std::vector<EntityKind> EntityKind::all(const Mesh& mesh) {
  std::vector<EntityKind> kinds;
  for (int dim = 0; dim <= mesh.dimension(); ++dim) {
    for (const CellType shape : entity_shapes(cell_types(mesh), dim)) kinds.emplace_back(mesh, shape);
  }
  return kinds;
}

std::pair<CellType, int> EntityKind::example() const {
  for (const CellBlock& block : mesh_.blocks()) {
    const std::vector<int> locals = entities_shaped(block.type, shape_.value_or(block.type));
    if (!locals.empty()) return {block.type, locals[0]};
  }
  fail("the mesh has no {}", name());
}

// For the whole mesh, the first block that has a cell here.
int EntityKind::cell_block() const {
  const auto is_wanted = [&](const CellBlock& block) { return shape_ ? block.type == shape_ : block.cells.size() > 0; };
  return static_cast<int>(std::ranges::find_if(mesh_.blocks(), is_wanted) - mesh_.blocks().begin());
}

const FileOrder& EntityKind::order() const {
  return mesh_.cache().get<FileOrder>(name(), [&] { return make_order(); });
}

FileOrder EntityKind::make_order() const {
  std::vector<std::int64_t> keys;
  if (!shape_) {
    for_each_owned([&](const EntityInCell&, std::int32_t) { keys.push_back(0); });
    return {keys, 1};
  }
  if (is_cell()) return {mesh_.cell_numbers(cell_block()), 1};
  const std::span<const std::int64_t> numbers = mesh_.vertex_numbers();
  const int dim = dimension();
  if (dim == 0) return {numbers.first(mesh_.vertices().size()), 1};
  const auto& symmetries = meshing::symmetries(*shape_);
  const meshing::Topology topology = mesh_.topology();
  for_each_owned([&](const EntityInCell& entity, std::int32_t) {
    const meshing::CellRows& rows = topology.blocks[entity.block];
    const std::vector<int>&corners = entity_vertices(rows.type, dim)[entity.local],
          &turned = symmetries[entity.orientation];
    for (const int k : turned) keys.push_back(numbers[rows[entity.cell][corners[k]]]);
    if (!topology.has_shifts) return;
    for (const int k : turned)
      keys.push_back(rows.shift(entity.cell, corners[k]) - rows.shift(entity.cell, corners[turned[0]]));
  });
  return {keys, vertex_count(*shape_) * (topology.has_shifts ? 2 : 1)};
}

void EntityKind::for_each_owned(const std::function<void(const EntityInCell&, std::int32_t row)>& visit) const {
  if (is_cell()) {
    const int block = cell_block();
    const std::int32_t count = (shape_ ? mesh_.blocks()[block].cells : layout_of(mesh_, Real()).nodes).size();
    for (std::int32_t cell = 0; cell < count; ++cell) visit({block, cell, 0, 0}, cell);
    return;
  }
  const int dim = dimension();
  const Entities& entities = mesh_.entities(dim);
  const std::span<const std::int64_t> numbers = mesh_.vertex_numbers();
  std::vector<bool> seen(entities.set.size());
  std::int32_t visited = 0;
  for (int block = 0; const op2::Map& map : entities.from_cells) {
    const meshing::CellRows rows(mesh_.blocks()[block].type, mesh_.blocks()[block].vertices.values());
    const std::vector<int> locals = entities_shaped(rows.type, *shape_);
    for (std::int32_t cell = 0, cells = rows.size(); cell < cells; ++cell) {
      for (const int local : locals) {
        const std::int32_t entity = map.row(cell)[local];
        if (entity >= std::ssize(seen) || seen[entity]) continue;
        seen[entity] = true;
        const int orientation = rows.is_sorted || dim == 0 ? 0 : rows.orientation(cell, dim, local, numbers);
        visit({block, cell, local, orientation}, dim == 0 ? entity : visited++);
      }
    }
    ++block;
  }
}

}  // namespace weft::checkpointing
