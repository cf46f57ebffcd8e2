#include <weft/forms/compiler/kernel_interface.hpp>

#include <weft/base/recent_cache.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

#include <fmt/core.h>

namespace weft {
namespace {

using kernels::Access;
using kernels::Node;

}  // namespace

KernelInterface::KernelInterface(const Scope& scope, std::vector<Node> expressions)
    : scope_(scope),
      expressions_(std::move(expressions)),
      inputs_(inputs_of(expressions_)),
      needs_coordinates_(holds(expressions_, Source::Kind::coordinate)),
      coordinate_layout_(&layout_of(*scope.mesh, Lagrange(1, {scope.mesh->geometric_dimension()}))) {}

KernelInterface::KernelInterface(const Scope& scope, std::vector<Node> expressions, int block, Region region)
    : KernelInterface(scope, std::move(expressions)) {
  block_ = block;
  region_ = region;
  needs_coordinates_ = true;
}

// The coordinates are not among the inputs, and so come right after them.
int KernelInterface::argument_of(const std::shared_ptr<const Source>& source) const {
  return 1 + static_cast<int>(std::ranges::find(inputs_, source) - inputs_.begin());
}

int KernelInterface::local_size(const Layout& layout) const {
  return cell_count() * layout.block_size * (block_ ? layout.cell_nodes[*block_].arity() : 1);
}

kernels::Offset KernelInterface::offset(const Layout& layout, int component,
                                        std::optional<kernels::Index> basis_function, Side side) const {
  if (!block_) return {component};
  const auto [start, stride] = layout.placements[*block_][component];
  return {start + (side == Side::minus ? local_size(layout) / 2 : 0), {{*basis_function, stride}}};
}

Node KernelInterface::load(const Terminal& terminal, std::optional<kernels::Index> basis_function) const {
  const Source& source = *terminal.source;
  if (source.values) return kernels::load(argument_of(terminal.source), {terminal.component});
  const Layout& layout = source.space ? source.space->layout() : *coordinate_layout_;
  return kernels::load(argument_of(terminal.source), offset(layout, terminal.component, basis_function, terminal.side));
}

std::optional<Node> KernelInterface::facet() const {
  if (region_ == Region::cells) return std::nullopt;
  return kernels::load(argument_of(Source::shared(Source::Kind::coordinate)) + 1, {}, kernels::ScalarType::int32);
}

int KernelInterface::facet_number(std::span<const int> local_facets) const {
  return local_facets[0] + (local_facets.size() > 1 ? facets_per_cell() * local_facets[1] : 0);
}

std::vector<int> KernelInterface::local_facets(Side side) const {
  const int count = facets_per_cell();
  std::vector<int> facets(cell_count() == 1 ? count : count * count);
  for (int number = 0; number < std::ssize(facets); ++number)
    facets[number] = side == Side::minus ? number / count : number % count;
  return facets;
}

// Functions and constants appear by position, so the text is the same for all that could take their places.
std::string KernelInterface::signature() const {
  const auto describe = [](const std::optional<FunctionSpace>& space) {
    return space ? to_string(space->element()) : "";
  };
  std::string text = fmt::format("{};{};{};{};{}", block_ ? name(cell()) : "node", static_cast<int>(region_),
                                 coordinate_layout_->block_size, describe(scope_.test), describe(scope_.trial));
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
                                      const std::function<std::vector<kernels::Store>()>& make_stores) const {
  // Bounded, to keep memory flat in a program that puts a new number into its forms at every step.
  static RecentCache<op2::IrKernel> known(256);
  return known.get(fmt::format("{};{};{}", variant, static_cast<int>(level), signature()), [&] {
    std::vector<kernels::Parameter> parameters{result};
    for (const auto& input : inputs_) {
      parameters.push_back({Access::read, input->space ? local_size(input->space->layout()) : input->values->dim()});
    }
    if (needs_coordinates_) parameters.push_back({Access::read, local_size(*coordinate_layout_)});
    if (facet()) parameters.push_back({Access::read, 1, kernels::ScalarType::int32});
    return op2::IrKernel({std::move(parameters), make_stores()}, level);
  });
}

op2::Arg KernelInterface::arg(op2::Access access, const op2::Dat<double>& dat, const Layout& layout) const {
  return {access, dat.storage(), block_ ? std::optional(layout.cell_nodes[*block_]) : std::nullopt};
}

std::vector<op2::Arg> KernelInterface::args(const op2::Arg& result, const std::optional<op2::Dat<double>>& coordinates,
                                            int facet_number, const Reader& reader) const {
  const auto read = [&](const op2::Dat<double>& dat, const Layout& layout) {
    return reader ? reader(dat, layout) : arg(Access::read, dat, layout);
  };
  std::vector<op2::Arg> args{result};
  for (const auto& input : inputs_) {
    args.push_back(input->space ? read(*input->dat, input->space->layout()) : op2::read(*input->values));
  }
  if (needs_coordinates_) args.push_back(read(coordinates.value(), *coordinate_layout_));
  if (facet()) {
    const op2::Global<std::int32_t> number(1, "facet");
    number.write()[0] = facet_number;
    args.push_back(op2::read(number));
  }
  return args;
}

}  // namespace weft
