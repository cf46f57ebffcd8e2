#pragma once

#include <weft/forms/language/measure.hpp>
#include <weft/forms/language/source.hpp>
#include <weft/op2/ir_kernel.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace weft {

/// What a kernel visits.
struct Visit {
  static Visit cells(const Mesh& mesh, int block) { return {Region::cells, {block}, mesh.blocks()[block].type}; }

  /// The ways in which the first or the second cell may see such a facet.
  std::vector<FacetView> views(const Mesh& mesh, int side) const;

  Region region;
  std::vector<int> blocks;          ///< of the cell, or of the first and the second at an interior facet
  CellType shape;                   ///< of the cells or facets
  int turned_side = -1;             ///< as in InteriorFacets
  FacetKind kind = FacetKind::any;  ///< on an extruded mesh: vertical, horizontal if interior, bottom or top
};

/// Makes another kernel from one, before the passes run.
struct Derivation {
  std::string name;  ///< tells it from all others
  std::function<kernels::Kernel(kernels::Kernel)> derive = std::identity();
};

/// The arguments of a kernel made from expressions, as its compiler and its loops both need to know them:
/// the result, each function and constant, the coordinates if needed, and on facets each cell's view of them.
class KernelInterface {
 public:
  /// Collective.
  KernelInterface(const Scope& scope, std::vector<kernels::Node> expressions, Visit visit);

  /// A kernel that visits nodes, on which all the functions live too.
  KernelInterface(const Scope& scope, std::vector<kernels::Node> expressions);

  bool needs_coordinates() const { return needs_coordinates_; }
  const Scope& scope() const { return scope_; }
  const std::vector<kernels::Node>& expressions() const { return expressions_; }
  const Visit& visit() const { return *visit_; }
  CellType cell(Side side = Side::none) const { return scope_.mesh->blocks()[block(side)].type; }
  bool is_on_facets() const { return visit_ && visit_->region != Region::cells; }

  /// Whether the kernel counts on upright columns, as the mesh had when this was made.
  bool is_upright() const { return is_upright_; }

  /// The element in which the kernel expands a terminal. Horizontal coordinates of upright columns need only the nodes
  /// at the bottom of a cell, which come first.
  std::optional<ScalarElement> element(const Terminal& terminal) const;

  /// Those of the cells that the kernel sees: none, and minus for the second cell at an interior facet.
  std::span<const Side> sides() const;

  /// The ways in which a cell may see the facet, and the argument that picks one, and so a slice of each table.
  std::vector<FacetView> views(Side side) const;
  kernels::Node view_number(Side side) const;

  /// One of the two signs of surface_sides(), as a terminal on the reference cell.
  kernels::Node surface_sign(int which, Side side) const;

  /// How many unknowns of a space the kernel sees, and where those of one component are.
  int local_size(const Layout& layout) const;
  kernels::Offset offset(const Layout& layout, int component, std::optional<kernels::Index> basis_function,
                         Side side = Side::none) const;

  int argument_of(const std::shared_ptr<const Source>& source) const;

  /// An unknown of a function or of the coordinates, or a constant.
  kernels::Node load(const Terminal& terminal, std::optional<kernels::Index> basis_function) const;
  kernels::Node load_at(const Terminal& terminal, int basis_function) const;

  /// The kernel whose stores to `result` `make_stores` gives, or one made earlier from expressions of the same
  /// structure. `variant` must tell apart all else that the stores depend on.
  op2::IrKernel kernel(const kernels::Parameter& result, const std::string& variant, Optimisation level,
                       const std::function<std::vector<kernels::Store>()>& make_stores,
                       const Derivation& derivation = {}) const;

  /// A loop's argument for the unknowns of a space.
  op2::Arg arg(op2::Access access, const op2::Dat<double>& dat, const Layout& layout) const;

  using Reader = std::function<op2::Arg(const op2::Dat<double>&, const Layout&)>;

  /// All of a loop's arguments. `coordinates` are the mesh's, or at nodes their own, if they are used. Interior facets
  /// need a `reader` in place of arg().
  std::vector<op2::Arg> args(const op2::Arg& result, const std::optional<op2::Dat<double>>& coordinates,
                             std::span<const FacetView> seen = {}, const Reader& reader = {}) const;

 private:
  std::string signature() const;
  int block(Side side) const { return side == Side::minus ? visit_->blocks.back() : visit_->blocks.front(); }
  bool needs_surface_signs() const;

  Scope scope_;
  std::vector<kernels::Node> expressions_;
  std::optional<Visit> visit_;
  std::shared_ptr<const Source> surface_signs_;  // the last of the inputs, if it is needed
  std::vector<std::shared_ptr<const Source>> inputs_;
  bool needs_coordinates_;
  bool is_upright_ = false;
  const Layout* coordinate_layout_;
};

}  // namespace weft
