#include <weft/io/nodal_grid.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/io/cell_means.hpp>

#include <algorithm>

namespace weft::io {
namespace {

void append_entries(const Expr& tensor, std::vector<Expr>& entries) {
  if (tensor.rank() == 0) return entries.push_back(tensor);
  for (int i = 0; i < tensor.shape()[0]; ++i) append_entries(tensor[i], entries);
}

// One vector of everything needs one loop and one halo exchange, and gives all entries the same numbering.
Function interpolate_together(const std::vector<Function>& functions) {
  if (functions.empty()) fail("there is nothing to write: the list of functions is empty");
  const Mesh& mesh = functions[0].space().mesh();
  std::vector<Expr> entries;
  append_entries(SpatialCoordinate(mesh), entries);
  for (const Function& function : functions) {
    if (function.space().mesh() != mesh) {
      fail("'{}' and '{}' are on different meshes, and need a file each", functions[0].name(), function.name());
    }
  }
  int degree = mesh.geometry_degree();
  bool jumps = mesh.is_periodic();  // if the position or a function does, each cell needs nodes of its own
  for (Function& field : fields_of(functions)) {
    if (field.space().element().fields[0].scalar.family == Family::quadrature) field = cell_means(field);
    append_entries(field, entries);
    const ScalarElement element = field.space().element().fields[0].scalar;
    degree = std::max(degree, element.degree);
    jumps = jumps || (element.family != Family::lagrange && element.family != Family::real);
  }
  const Family family = jumps ? Family::discontinuous : Family::lagrange;
  const FunctionSpace space(
      mesh, element_of_family(family, degree, {static_cast<int>(entries.size())}, NodeSpacing::equispaced));
  return Function(space, "output").interpolate(as_vector(entries));
}

}  // namespace

std::vector<Function> fields_of(const std::vector<Function>& functions) {
  std::vector<Function> fields;
  for (const Function& function : functions) {
    const Element& element = function.space().element();
    for (int i = 0; i < std::ssize(element.fields); ++i) {
      fields.push_back(element.is_mixed() ? function.sub(i) : function);
    }
  }
  return fields;
}

NodalGrid::NodalGrid(const std::vector<Function>& functions)
    : function_(interpolate_together(functions)),
      rows_(function_.dat().read_with_ghosts()),
      dimension_(mesh().geometric_dimension()),
      row_size_(function_.space().component_count()) {}

const ReferenceElement& NodalGrid::element(int block) const {
  return ReferenceElement::get(mesh().blocks()[block].type, scalar_element());
}

}  // namespace weft::io
