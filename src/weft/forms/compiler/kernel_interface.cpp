#include <weft/forms/compiler/kernel_interface.hpp>

#include <weft/base/recent_cache.hpp>
#include <weft/forms/elements/simplex_basis.hpp>
#include <weft/forms/spaces/surface_signs.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>
#include <weft/mesh/extruded_facets.hpp>
#include <weft/mesh/node_numbering.hpp>

#include <fmt/format.h>

namespace weft {
namespace {

using kernels::Access;
using kernels::Node;

}  // namespace

std::vector<FacetView> Visit::views(const Mesh& mesh, int side) const {
  const CellType cell = mesh.blocks()[blocks[side]].type;
  const FacetKind own_kind = kind != FacetKind::horizontal ? kind : side == 0 ? FacetKind::top : FacetKind::bottom;
  std::vector<FacetView> all;
  for (int facet = 0; facet < facet_count(cell); ++facet) {
    if (facet_type(cell, facet) != shape || (kind != FacetKind::any && meshing::kind_of_facet(cell, facet) != own_kind))
      continue;
    const int count = turned_side == side ? meshing::orientation_count(cell, dimension(shape), facet) : 1;
    for (int symmetry = 0; symmetry < count; ++symmetry) {
      if (kind == FacetKind::any || symmetry == 0 || symmetry == meshing::mirrored_wall())
        all.push_back({facet, symmetry});
    }
  }
  return all;
}

KernelInterface::KernelInterface(const Scope& scope, std::vector<Node> expressions)
    : scope_(scope),
      expressions_(std::move(expressions)),
      inputs_(inputs_of(expressions_)),
      needs_coordinates_(holds(expressions_, Source::Kind::coordinate)),
      coordinate_layout_(
          &layout_of(*scope.mesh, {{{geometry_element(*scope.mesh), {scope.mesh->geometric_dimension()}}}})) {}

KernelInterface::KernelInterface(const Scope& scope, std::vector<Node> expressions, Visit visit)
    : KernelInterface(scope, std::move(expressions)) {
  visit_ = std::move(visit);
  needs_coordinates_ = true;
  is_upright_ = scope.mesh->is_upright();
  if (!needs_surface_signs()) return;
  const auto signs = std::make_shared<Source>(Source::Kind::function);
  signs->space = FunctionSpace(*scope.mesh, DG(0, {2}));
  signs->dat = surface_signs(*scope.mesh);
  inputs_.push_back(surface_signs_ = signs);
}

bool KernelInterface::needs_surface_signs() const {
  if (scope_.mesh->dimension() == scope_.mesh->geometric_dimension()) return false;
  const auto has_fluxes = [](const std::optional<FunctionSpace>& space) {
    return space && std::ranges::any_of(space->element().components(), &ScalarElement::is_contravariant);
  };
  return has_fluxes(scope_.test) || has_fluxes(scope_.trial) || holds(expressions_, Source::Kind::cell_normal) ||
         std::ranges::any_of(inputs_, has_fluxes, &Source::space);
}

Node KernelInterface::surface_sign(int which, Side side) const {
  return Terminal{surface_signs_, which, {}, true, side}.node();
}

std::optional<ScalarElement> KernelInterface::element(const Terminal& terminal) const {
  const auto own = element_of(terminal, scope_);
  const bool is_horizontal =
      terminal.source->kind == Source::Kind::coordinate && terminal.component + 1 < scope_.mesh->geometric_dimension();
  return is_upright_ && is_horizontal ? TensorProductElement({{{*own}}}, DG(0)).fields[0].scalar : own;
}

std::span<const Side> KernelInterface::sides() const {
  static constexpr std::array both{Side::none, Side::minus};
  return std::span(both).first(visit_ ? visit_->blocks.size() : 1);
}

// The coordinates are not among the inputs, and so come right after them.
int KernelInterface::argument_of(const std::shared_ptr<const Source>& source) const {
  return 1 + static_cast<int>(std::ranges::find(inputs_, source) - inputs_.begin());
}

int KernelInterface::local_size(const Layout& layout) const {
  int nodes = 0;
  for (const Side side : sides()) nodes += visit_ ? layout.cell_nodes[block(side)].arity() : 1;
  return nodes * layout.block_size;
}

kernels::Offset KernelInterface::offset(const Layout& layout, int component,
                                        std::optional<kernels::Index> basis_function, Side side) const {
  if (!visit_) return {component};
  const auto [start, stride] = layout.placements[block(side)][component];
  const int first_size = layout.cell_nodes[block(Side::none)].arity() * layout.block_size;

  return {start + (side == Side::minus ? first_size : 0), {{*basis_function, stride}}};
}

Node KernelInterface::load(const Terminal& terminal, std::optional<kernels::Index> basis_function) const {
  const Source& source = *terminal.source;
  if (source.values) return kernels::load(argument_of(terminal.source), {terminal.component});
  const Layout& layout = source.space ? source.space->layout() : *coordinate_layout_;
  return kernels::load(argument_of(terminal.source), offset(layout, terminal.component, basis_function, terminal.side));
}

Node KernelInterface::load_at(const Terminal& terminal, int basis_function) const {
  const kernels::Index any(1);
  const Node all = load(terminal, any);
  return with_offset(all, all->offset.with_value(any, basis_function));
}

Node KernelInterface::view_number(Side side) const {
  return kernels::load(argument_of(Source::shared(Source::Kind::coordinate)) + 1, {side == Side::minus ? 1 : 0},
                       kernels::ScalarType::int32);
}

std::vector<FacetView> KernelInterface::views(Side side) const {
  return visit_->views(*scope_.mesh, side == Side::minus ? 1 : 0);
}

// Functions and constants appear by position, so the text is the same for all that could take their places.
std::string KernelInterface::signature() const {
  const auto describe = [](const std::optional<FunctionSpace>& space) {
    return space ? to_string(space->element()) : "";
  };
  std::string text =
      fmt::format("{};{};{};", to_string(coordinate_layout_->element), describe(scope_.test), describe(scope_.trial));
  if (visit_) {
    text += fmt::format("{} {} {} {} {} {} {}", is_upright_, static_cast<int>(visit_->kind),
                        static_cast<int>(visit_->region), name(cell()), name(cell(Side::minus)), name(visit_->shape),
                        visit_->turned_side);
  }
  for (const auto& input : inputs_)
    text += ";" + (input->space ? describe(input->space) : std::to_string(input->values->dim()));

  const auto append = [&](auto number) { append_bytes(text, number); };
  kernels::NodeMap<std::int32_t> positions;
  for (const Node& node : kernels::post_order(expressions_)) {
    positions.emplace(node, positions.size());
    append(node->op);
    for (const Node& operand : node->operands) append(positions.at(operand));
    if (node->op == kernels::Op::literal) append(node->value);
    if (const auto terminal = Terminal::of(node)) {
      append(terminal->source->kind);
      append(argument_of(terminal->source));
      append(node->number);
    }
  }
  for (const Node& expression : expressions_) append(positions.at(expression));
  return text;
}

op2::IrKernel KernelInterface::kernel(const kernels::Parameter& result, const std::string& variant, Optimisation level,
                                      const std::function<std::vector<kernels::Store>()>& make_stores,
                                      const Derivation& derivation) const {
  // Bounded, to keep memory flat in a program that puts a new number into its forms at every step.
  static RecentCache<op2::IrKernel> known(256);
  const std::string key =
      fmt::format("{};{};{};{};{}", basix_version(), variant, derivation.name, static_cast<int>(level), signature());
  return known.get(key, [&] {
    std::vector<kernels::Parameter> parameters{result};
    for (const auto& input : inputs_) {
      parameters.push_back({Access::read, input->space ? local_size(input->space->layout()) : input->values->dim()});
    }
    if (needs_coordinates_) parameters.push_back({Access::read, local_size(*coordinate_layout_)});
    if (is_on_facets())
      parameters.push_back({Access::read, static_cast<int>(sides().size()), kernels::ScalarType::int32});
    return op2::IrKernel(key, [&] { return derivation.derive({parameters, make_stores()}); }, level);
  });
}

op2::Arg KernelInterface::arg(op2::Access access, const op2::Dat<double>& dat, const Layout& layout) const {
  return {access, dat.storage(), visit_ ? std::optional(layout.cell_nodes[block(Side::none)]) : std::nullopt};
}

std::vector<op2::Arg> KernelInterface::args(const op2::Arg& result, const std::optional<op2::Dat<double>>& coordinates,
                                            std::span<const FacetView> seen, const Reader& reader) const {
  const auto read = [&](const op2::Dat<double>& dat, const Layout& layout) {
    return reader ? reader(dat, layout) : arg(Access::read, dat, layout);
  };
  std::vector<op2::Arg> args{result};
  for (const auto& input : inputs_) {
    args.push_back(input->space ? read(*input->dat, input->space->layout()) : op2::read(*input->values));
  }
  if (needs_coordinates_) args.push_back(read(coordinates.value(), *coordinate_layout_));
  if (is_on_facets()) {
    std::vector<std::int32_t> numbers;
    for (const Side side : sides()) {
      const std::vector<FacetView> all = views(side);
      numbers.push_back(static_cast<std::int32_t>(std::ranges::find(all, seen[numbers.size()]) - all.begin()));
    }
    args.push_back(op2::read(op2::Global<std::int32_t>(static_cast<int>(numbers.size()), numbers, "facet")));
  }
  return args;
}

}  // namespace weft
