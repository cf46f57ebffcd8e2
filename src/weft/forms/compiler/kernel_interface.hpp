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

/// The arguments of a kernel made from expressions, as its compiler and its loops both need to know them:
/// the result, each function and constant, the coordinates if needed, and on facets the facet's local number.
class KernelInterface {
 public:
  /// A kernel that visits the cells of a block, or the facets of those.
  KernelInterface(const Scope& scope, std::vector<kernels::Node> expressions, int block, Region region);

  /// A kernel that visits nodes, on which all the functions live too.
  KernelInterface(const Scope& scope, std::vector<kernels::Node> expressions);

  bool needs_coordinates() const { return needs_coordinates_; }
  const Scope& scope() const { return scope_; }
  const std::vector<kernels::Node>& expressions() const { return expressions_; }
  int block() const { return *block_; }
  CellType cell() const { return scope_.mesh->blocks()[block()].type; }

  /// How many cells the kernel sees: those on both sides of an interior facet, first and second, or else one.
  int cell_count() const { return region_ == Region::interior_facets ? 2 : 1; }

  /// The local facet of the first or second cell, for each value of facet().
  std::vector<int> local_facets(Side side) const;

  /// How many unknowns of a space the kernel sees, and where those of one component are.
  int local_size(const Layout& layout) const;
  kernels::Offset offset(const Layout& layout, int component, std::optional<kernels::Index> basis_function,
                         Side side = Side::none) const;

  /// An unknown of a function or of the coordinates, or a constant.
  kernels::Node load(const Terminal& terminal, std::optional<kernels::Index> basis_function) const;
  /// Tells the local facets of the kernel's cells in one number, which picks a slice of each table.
  std::optional<kernels::Node> facet() const;
  int facet_number(std::span<const int> local_facets) const;

  /// The kernel whose stores to `result` `make_stores` gives, or one made earlier from expressions of the same
  /// structure. `variant` must tell apart all else that the stores depend on.
  op2::IrKernel kernel(const kernels::Parameter& result, const std::string& variant, Optimisation level,
                       const std::function<std::vector<kernels::Store>()>& make_stores) const;

  /// A loop's argument for the unknowns of a space.
  op2::Arg arg(op2::Access access, const op2::Dat<double>& dat, const Layout& layout) const;

  using Reader = std::function<op2::Arg(const op2::Dat<double>&, const Layout&)>;

  /// All of a loop's arguments. `coordinates` are the mesh's, or at nodes their own, if they are used. Interior facets
  /// need a `reader` in place of arg().
  std::vector<op2::Arg> args(const op2::Arg& result, const std::optional<op2::Dat<double>>& coordinates,
                             int facet_number = 0, const Reader& reader = {}) const;

 private:
  std::string signature() const;
  int facets_per_cell() const { return static_cast<int>(entity_vertices(cell(), dimension(cell()) - 1).size()); }
  int argument_of(const std::shared_ptr<const Source>& source) const;

  Scope scope_;
  std::vector<kernels::Node> expressions_;
  std::optional<int> block_;
  Region region_ = Region::cells;
  std::vector<std::shared_ptr<const Source>> inputs_;
  bool needs_coordinates_;
  const Layout* coordinate_layout_;
};

}  // namespace weft
