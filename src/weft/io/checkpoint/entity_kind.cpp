#include <weft/io/checkpoint/entity_kind.hpp>

#include <weft/base/cache.hpp>

#include <algorithm>
#include <array>

namespace weft::checkpointing {

std::string simplex_name(int dim) { return std::array{"point", "interval", "triangle", "tetrahedron"}.at(dim); }

std::vector<EntityKind> EntityKind::all(const Mesh& mesh) {
  std::vector<EntityKind> kinds;
  kinds.reserve(mesh.dimension() + mesh.blocks().size());
  for (int dim = 0; dim < mesh.dimension(); ++dim) kinds.push_back(of_dimension(mesh, dim));
  for (int block = 0; block < std::ssize(mesh.blocks()); ++block) kinds.push_back(of_block(mesh, block));
  return kinds;
}

std::string EntityKind::name() const { return is_cell() ? std::string(weft::name(cell_type())) : simplex_name(dim_); }

std::int32_t EntityKind::owned_count() const {
  return (is_cell() ? mesh_.blocks()[block_].cells : mesh_.entities(dim_).set).size();
}

const FileOrder& EntityKind::order() const {
  return mesh_.cache().get<FileOrder>(name(), [&] {
    if (is_cell()) return FileOrder(mesh_.cell_numbers(block_), 1);
    const std::span<const std::int64_t> numbers = mesh_.vertex_numbers();
    if (dim_ == 0) return FileOrder(numbers.first(owned_count()), 1);
    const std::size_t width = dim_ + 1;
    std::vector<std::int64_t> keys(owned_count() * width);
    for_each_owned([&](int b, std::int32_t cell, int local, std::int32_t entity) {
      const CellBlock& block = mesh_.blocks()[b];
      std::ranges::transform(entity_vertices(block.type, dim_)[local], &keys[entity * width],
                             [&](int corner) { return numbers[block.vertices.row(cell)[corner]]; });
    });
    return FileOrder(keys, dim_ + 1);
  });
}

}  // namespace weft::checkpointing
