#pragma once

#include <weft/forms/elements/element.hpp>
#include <weft/forms/spaces/layout.hpp>
#include <weft/mesh/mesh.hpp>

#include <cstdint>
#include <vector>

namespace weft {

/// An element on a mesh, or a part of such a space. Spaces made from the same mesh and element are equal.
class FunctionSpace {
 public:
  /// Collective.
  FunctionSpace(const Mesh& mesh, const Element& element);

  const Mesh& mesh() const { return mesh_; }
  const Element& element() const { return element_; }
  Shape shape() const { return element_.shape(); }

  /// The number of unknowns on all ranks together. Collective for a part.
  std::int64_t dim() const;

  /// A field of a mixed space, or a component (row, for a matrix) of a field. It shares the whole space's numbering.
  FunctionSpace sub(int index) const;
  bool is_part() const { return element_ != layout_->element; }

  /// The space that this is a part of, or itself.
  FunctionSpace whole() const { return {mesh_, layout_->element}; }

  /// The same element with a numbering of its own.
  FunctionSpace collapse() const { return {mesh_, element_}; }

  /// The whole space's numbering, and which of its components are this space's.
  const Layout& layout() const { return *layout_; }
  int first_component() const { return first_component_; }
  int component_count() const { return entry_count(shape()); }

  /// The local indices, in the whole space and in increasing order, of the unknowns that this rank owns.
  std::vector<std::int32_t> owned_unknowns() const;

  bool operator==(const FunctionSpace&) const = default;

 private:
  Mesh mesh_;
  const Layout* layout_;  // kept by the mesh
  Element element_;
  int first_component_ = 0;
};

}  // namespace weft
