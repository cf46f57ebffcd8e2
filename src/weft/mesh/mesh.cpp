#include <weft/mesh/mesh.hpp>

#include <weft/base/fail.hpp>
#include <weft/mesh/extrusion.hpp>
#include <weft/mesh/geometry_nodes.hpp>
#include <weft/mesh/mesh_state.hpp>
#include <weft/mesh/numbering.hpp>

namespace weft {

Mesh::Mesh(meshing::Part part) : state_(std::make_shared<meshing::MeshState>(meshing::number_mesh(part))) {
  if (part.has_points()) meshing::attach_points(*this, *state_, part);
}

int Mesh::dimension() const { return weft::dimension(blocks().front().type); }
int Mesh::geometric_dimension() const { return coordinates().dim(); }
std::span<const CellBlock> Mesh::blocks() const { return state_->blocks; }
int Mesh::geometry_degree() const { return state_->geometry_degree; }
bool Mesh::is_periodic() const { return state_->is_periodic; }
const op2::Set& Mesh::vertices() const { return blocks().front().vertices.to(); }
const op2::Dat<double>& Mesh::coordinates() const { return state_->coordinates; }
const Mesh* Mesh::base() const { return state_->extrusion ? &state_->extrusion->base : nullptr; }
int Mesh::layers() const { return state_->extrusion ? state_->extrusion->layers : 1; }
std::span<const GroupLabel> Mesh::cell_tags() const { return state_->labels.cells; }
std::span<const GroupLabel> Mesh::facet_tags() const { return state_->labels.facets; }
Cache& Mesh::cache() const { return state_->cache; }

bool Mesh::is_affine() const {
  return geometry_degree() == 1 && std::ranges::all_of(blocks(), is_simplex, &CellBlock::type);
}

meshing::Topology Mesh::topology() const {
  if (base() != nullptr) fail("an extruded mesh does not store the vertices of each cell; slice() lists them");
  return state_->topology();
}

std::span<const std::int64_t> Mesh::vertex_numbers() const {
  std::vector<std::int64_t>& numbers = state_->vertex_numbers;
  if (state_->extrusion && numbers.empty())
    numbers = meshing::extruded_numbers(base()->vertex_numbers(), state_->extrusion->vertex_step, layers() + 1);
  return numbers;
}

std::int64_t Mesh::cell_number(int block, std::int32_t cell) const {
  if (base() == nullptr) return cell_numbers(block)[cell];
  return base()->cell_number(block, cell / layers()) + cell % layers() * state_->extrusion->cell_step;
}

std::span<const std::int64_t> Mesh::cell_numbers(int block) const {
  if (block < 0 || block >= std::ssize(blocks())) fail("there is no block {} in a mesh of {}", block, blocks().size());
  std::vector<std::int64_t>& numbers = state_->cell_numbers[block];
  if (state_->extrusion && numbers.empty())
    numbers = meshing::extruded_numbers(base()->cell_numbers(block), state_->extrusion->cell_step, layers());
  return numbers;
}

const Entities& Mesh::entities(int dim) const {
  if (dim < 0 || dim >= dimension()) {
    fail("the entities of this mesh have dimensions 0 to {}, not {}; its cells are in blocks()", dimension() - 1, dim);
  }
  std::optional<Entities>& kept = state_->entities[dim];
  if (kept) return *kept;
  if (dim > 0)
    return kept.emplace(base() != nullptr ? meshing::extruded_entities(*this, dim)
                                          : meshing::number_entities(*state_, dim));
  kept = Entities{vertices()};
  for (const CellBlock& block : blocks()) kept->from_cells.push_back(block.vertices);
  return *kept;
}

}  // namespace weft
