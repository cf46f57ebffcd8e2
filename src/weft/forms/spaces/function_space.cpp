#include <weft/forms/spaces/function_space.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/elements/reference_element.hpp>

namespace weft {

namespace {

Element fitted_to_mesh(Element element, const Mesh& mesh) {
  for (Field& field : element.fields) {
    if (field.scalar.horizontal().family == Family::lagrange && !field.shape.empty() && mesh.has_turning_seam()) {
      fail(
          "{} would join vectors without turning them, on a mesh that is periodic by a rotation or reflection; read "
          "the mesh "
          "with {{.periodic = false}} and use a PeriodicBC, or for several scalars use a mixed element",
          to_string(element));
    }
    if (field.scalar.factors && mesh.base() == nullptr) fail("{} needs an extruded mesh", to_string(element));
    if (field.scalar.is_nodal()) continue;
    for (const CellBlock& block : mesh.blocks()) {
      if (!is_simplex(block.type))
        fail("{} needs triangles or tetrahedra, but the mesh has {} cells", to_string(element), name(block.type));
    }
    if (mesh.dimension() < 2) fail("{} needs a mesh of two or three dimensions", to_string(element));
    field.shape = {mesh.geometric_dimension()};
  }
  return element;
}

}  // namespace

FunctionSpace::FunctionSpace(const Mesh& mesh, const Element& element)
    : mesh_(mesh), layout_(&layout_of(mesh, fitted_to_mesh(element, mesh))), element_(layout_->element) {}

std::int64_t FunctionSpace::dim() const {
  return is_part() ? world().sum<std::int64_t>(std::ssize(owned_unknowns()))
                   : layout_->nodes.global_size() * layout_->block_size;
}

FunctionSpace FunctionSpace::sub(int index) const {
  const Field& first = element_.fields[0];
  if (!element_.is_mixed() && !element_.is_nodal()) {
    fail("the components of {} share their unknowns, so they are no spaces; u[i] gives one as an expression",
         to_string(element_));
  }
  const int parts = element_.is_mixed()   ? static_cast<int>(element_.fields.size())
                    : first.shape.empty() ? 0
                                          : first.shape[0];
  if (index < 0 || index >= parts)
    fail("a space of {} has {} parts, so there is no sub({})", to_string(element_), parts, index);

  FunctionSpace part = *this;
  if (element_.is_mixed()) {
    part.element_.fields = {element_.fields[index]};
    for (int f = 0; f < index; ++f) part.first_component_ += entry_count(element_.fields[f].shape);
  } else {
    part.element_.fields = {{first.scalar, Shape(first.shape.begin() + 1, first.shape.end())}};
    part.first_component_ += index * part.component_count();
  }
  return part;
}

std::vector<std::int32_t> FunctionSpace::owned_unknowns() const {
  const int block_size = layout_->block_size, components = component_count();
  const std::int32_t owned = layout_->nodes.size() * block_size;
  std::vector<bool> ours(owned, !is_part());
  if (is_part() && block_size > 1) {
    for (std::int32_t first = first_component_; first < owned; first += block_size) {
      std::fill_n(ours.begin() + first, components, true);
    }
  } else if (is_part()) {
    for (int b = 0; b < std::ssize(mesh_.blocks()); ++b) {
      const CellBlock& block = mesh_.blocks()[b];
      const int nodes = ReferenceElement::get(block.type, element_.fields[0].scalar).node_count();
      for (std::int32_t cell = 0, cells = block.cells.size(); cell < cells; ++cell) {
        for (int k = 0; k < components * nodes; ++k) {
          const std::int32_t unknown = layout_->unknown(b, cell, first_component_ + k / nodes, k % nodes);
          if (unknown < owned) ours[unknown] = true;
        }
      }
    }
  }
  std::vector<std::int32_t> unknowns;
  for (std::int32_t unknown = 0; unknown < owned; ++unknown) {
    if (ours[unknown]) unknowns.push_back(unknown);
  }
  return unknowns;
}

}  // namespace weft
