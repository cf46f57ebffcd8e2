#include <weft/forms/assembly/interpolation.hpp>

#include <weft/base/cache.hpp>
#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/compiler/interpolation_kernel.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft {
namespace {

std::vector<op2::Subset> all_cells(const Mesh& mesh) {
  std::vector<op2::Subset> cells;
  for (const CellBlock& block : mesh.blocks()) cells.emplace_back(block.cells);
  return cells;
}

// As scalars, which any periodic mesh can hold.
FunctionSpace coordinate_space(const Mesh& mesh, ScalarElement element) {
  return {mesh, {std::vector<Field>(mesh.geometric_dimension(), {element})}};
}

// Kept by the mesh, and computed again after it has moved.
op2::Dat<double> node_coordinates(const Mesh& mesh, ScalarElement element) {
  if (element == geometry_element(mesh)) return mesh.coordinates();
  struct Derived {
    op2::Dat<double> coordinates;
    std::optional<std::uint64_t> version;
  };
  const FunctionSpace space = coordinate_space(mesh, element);
  auto& [coordinates, version] =
      mesh.cache().get<Derived>(to_string(space.element()), [&] { return Derived{Function(space).dat()}; });
  if (const std::uint64_t current = mesh.coordinates().version(); version != current) {
    interpolate_on(all_cells(mesh), SpatialCoordinate(mesh), space, coordinates);
    version = current;
  }
  return coordinates;
}

template <class Test>
bool any_terminal(const Expr& value, const Test& test) {
  return std::ranges::any_of(kernels::post_order(value.entries()), [&](const kernels::Node& node) {
    const auto terminal = Terminal::of(node);
    return terminal && test(*terminal);
  });
}

// Whether each entry is one formula in its own component of some functions, as in `w + dt * k`.
bool is_one_formula(const Expr& value) {
  const auto in_component = [&](int component) {
    return kernels::rewrite({value.entries().data(), 1},
                            [&](const kernels::Node& node, std::vector<kernels::Node> operands) {
                              const auto terminal = Terminal::of(node);
                              if (terminal && terminal->source->space)
                                return Terminal{terminal->source, component}.node();
                              return rebuilt(node, std::move(operands));
                            });
  };
  for (int c = 0; c < std::ssize(value.entries()); ++c) {
    if (in_component(c).front() != value.entries()[c]) return false;
  }
  return !holds(value.entries(), Source::Kind::coordinate);
}

// Moments of a sum of multiples of functions are the same sum of their moments, but that holds for no other formula.
bool is_linear_in_functions(const kernels::Node& value) {
  const auto as_argument = [](const kernels::Node& node, std::vector<kernels::Node> operands) {
    const auto terminal = Terminal::of(node);
    return terminal && terminal->source->space ? Terminal{Source::shared(Source::Kind::test), 0}.node()
                                               : rebuilt(node, std::move(operands));
  };
  return (kernels::rewrite({&value, 1}, as_argument).front().arities() & ~kernels::arity::test) == 0;
}

// Expressions for a node's unknowns, if each node can be visited once and not from every cell round it.
std::optional<std::vector<kernels::Node>> nodal_values(const Expr& value, const FunctionSpace& space) {
  const Layout& layout = space.layout();
  const bool needs_cells = any_terminal(value, [&](const Terminal& terminal) {
    return terminal.order() > 0 || terminal.source->is_shape() ||
           (terminal.source->space && terminal.source->space->layout().nodes != layout.nodes);
  });
  if (needs_cells || (!layout.element.is_nodal() && !is_linear_in_functions(value.entries()[0]))) return std::nullopt;
  if (layout.block_size == entry_count(layout.element.shape())) return value.entries();
  if (!space.is_part() && is_one_formula(value)) return std::vector{value.entries()[0]};  // each unknown is a node
  return std::nullopt;
}

void interpolate_at_nodes(const std::vector<kernels::Node>& values, const FunctionSpace& space,
                          const op2::Dat<double>& target) {
  const Mesh& mesh = space.mesh();
  const ScalarElement element = space.element().fields[0].scalar;
  const KernelInterface interface({mesh}, values);
  std::optional<op2::Dat<double>> coordinates;
  if (interface.needs_coordinates()) coordinates = node_coordinates(mesh, element);
  const op2::KernelLoop loop{node_interpolation_kernel(interface, space),
                             {"interpolation", target.set(), interface.args(op2::write(target), coordinates)}};
  op2::par_loops({&loop, 1});
}

void call_at_nodes(const PointFunction& value, int components, int first, const op2::Subset& nodes,
                   const op2::Dat<double>& coordinates, const op2::Dat<double>& target) {
  // Not a par_loop, since users' callables need not be safe on threads.
  const auto positions = coordinates.read();
  const auto results = target.write();
  const std::size_t dimension = coordinates.dim(), dim = target.dim();
  world().fail_together([&] {
    std::vector<double> result;
    for (std::int32_t k = 0, count = nodes.size(); k < count; ++k) {
      Point x{};
      std::copy_n(&positions[nodes[k] * dimension], dimension, x.begin());
      value(x, result);
      if (std::ssize(result) != components) {
        fail("a callable returned {} values for a space with {} components", result.size(), components);
      }
      std::copy_n(&result[first], dim, &results[nodes[k] * dim]);
    }
  });
}

}  // namespace

Expr checked_value(std::string_view operation, const FunctionSpace& space, const Expr& value) {
  const Scope& scope = value.scope();
  if (scope.test || scope.trial) fail("{} needs a value without test or trial functions", operation);
  if (scope.mesh && *scope.mesh != space.mesh()) fail("{} needs a value on the mesh of its space", operation);
  if (holds(value.entries(), Source::Kind::normal) || holds(value.entries(), Source::Kind::facet_area) ||
      holds_restriction(value.entries())) {
    fail("{} cannot use FacetNormal, FacetArea or restrictions, which have values only in integrals over facets",
         operation);
  }
  if (value.rank() == 0 && !scope.mesh)
    return {space.shape(), std::vector(space.component_count(), value.entries()[0]), {}};
  if (value.shape() != space.shape()) {
    fail("{} needs a value of shape {} for {}, but got {}", operation, to_string(space.shape()),
         to_string(space.element()), to_string(value.shape()));
  }
  for (int c = 0; const ScalarElement component : space.element().components()) {
    const auto varies = [&](const Terminal& terminal) {
      const auto element = element_of(terminal, scope);
      return terminal.source->kind != Source::Kind::constant && !(element && element->family == Family::real);
    };
    if (const Expr entry({}, {value.entries()[c++]}, {});
        component.family == Family::real && any_terminal(entry, varies))
      fail("{} needs a value for Real that is the same everywhere; project gives the mean of another", operation);
  }
  return value;
}

void interpolate(const Expr& value, const FunctionSpace& space, const op2::Dat<double>& target) {
  if (const auto values = nodal_values(value, space)) return interpolate_at_nodes(*values, space, target);
  if (!any_terminal(value, [&](const Terminal& terminal) { return terminal.source->dat == target; })) {
    return interpolate_on(all_cells(space.mesh()), value, space, target);
  }
  // Later cells must not read what earlier ones have written.
  interpolate(Function(space).interpolate(value), space, target);
}

void interpolate_on(const std::vector<op2::Subset>& cells, const Expr& value, const FunctionSpace& space,
                    const op2::Dat<double>& target) {
  const Scope scope{.mesh = space.mesh(), .test = space};  // moments are taken as if against test functions
  std::vector<op2::KernelLoop> loops;
  for (int block = 0; block < std::ssize(cells); ++block) {
    const KernelInterface interface(scope, value.entries(), Visit::cells(space.mesh(), block));
    const op2::Arg result = interface.arg(op2::Access::write, target, space.layout());
    loops.push_back({cell_interpolation_kernel(interface, space),
                     {"interpolation", cells[block], interface.args(result, space.mesh().coordinates())}});
  }
  op2::par_loops(loops);
}

Expr sampled(const PointFunction& value, const FunctionSpace& space,
             const std::function<op2::Subset(const FunctionSpace&)>& nodes_of) {
  const Mesh& mesh = space.mesh();
  std::vector<kernels::Node> entries;
  for (Field field : space.element().fields) {
    // Moments are taken of a finer interpolant.
    if (!field.scalar.is_nodal())
      field.scalar =
          (mesh.has_turning_seam() ? DG : Lagrange)(field.scalar.degree + 2, {}, NodeSpacing::lobatto).fields[0].scalar;
    if (field.scalar.family == Family::real) fail("Real takes a number or a Constant, and no function of position");
    const Function samples(FunctionSpace(mesh, {{field}}));
    call_at_nodes(value, space.component_count(), static_cast<int>(entries.size()),
                  nodes_of(FunctionSpace(mesh, {{{field.scalar, {}}}})), node_coordinates(mesh, field.scalar),
                  samples.dat());
    entries.insert(entries.end(), samples.entries().begin(), samples.entries().end());
  }
  return {space.shape(), std::move(entries), {mesh}};
}

}  // namespace weft
