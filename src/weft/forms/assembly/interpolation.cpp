#include <weft/forms/assembly/interpolation.hpp>

#include <weft/base/cache.hpp>
#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/compiler/interpolation_kernel.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>
#include <weft/mesh/cell_shape.hpp>
#include <weft/op2/par_loop.hpp>

#include <map>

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

void store_from_cells(op2::Access access, const std::vector<op2::Subset>& cells, const Expr& value,
                      const FunctionSpace& space, const op2::Dat<double>& target) {
  const Scope scope{.mesh = space.mesh(), .test = space};  // moments are taken as if against test functions
  std::vector<op2::KernelLoop> loops;
  for (int block = 0; block < std::ssize(cells); ++block) {
    const KernelInterface interface(scope, value.entries(), Visit::cells(space.mesh(), block));
    const op2::Arg result = interface.arg(access, target, space.layout());
    loops.push_back({cell_interpolation_kernel(interface, space, access),
                     {"interpolation", cells[block], interface.args(result, space.mesh().coordinates())}});
  }
  op2::par_loops(loops);
}

// Where cells disagree on an unknown that they share, the mean does not depend on the partition, as the last one would.
Function mean_unknowns(const std::vector<op2::Subset>& cells, const Expr& value, const FunctionSpace& space) {
  const Function result(space);
  store_from_cells(op2::Access::inc, cells, value, space, result.dat());
  const op2::Dat<double> counts(space.layout().nodes, 1, "cells at a node");
  for (std::size_t block = 0; block < cells.size(); ++block) {
    const op2::Map& nodes = space.layout().cell_nodes[block];
    const auto count = [arity = nodes.arity()](double* const* round) {
      for (int k = 0; k < arity; ++k) *round[k] += 1;
    };
    op2::par_loop(count, cells[block], op2::inc(counts, nodes));
  }
  const auto divide = [dim = result.dat().dim()](double* sums, const double* round) {
    for (int k = 0; k < dim; ++k) sums[k] /= std::max(*round, 1.0);
  };
  op2::par_loop(divide, space.layout().nodes, op2::rw(result.dat()), op2::read(counts));
  return result;
}

// Whether neighbouring cells may find different values for an unknown of `element` that they share.
bool may_disagree(const Expr& entry, ScalarElement element) {
  if (element.family == Family::discontinuous || element.family == Family::quadrature) return false;
  return any_terminal(entry, [&](const Terminal& terminal) {
    if (terminal.order() > 0 || terminal.source->is_shape()) return true;
    if (!terminal.source->space) return false;
    const ScalarElement given = *element_of(terminal, {});
    if (given == element) return !element.is_nodal() && !is_linear_in_functions(entry.entries()[0]);
    return given.family != Family::lagrange && given.family != Family::real;
  });
}

// The same value, with the mean over some cells in each field on which those may disagree.
Expr single_valued(const std::vector<op2::Subset>& cells, const Expr& value, const FunctionSpace& space) {
  std::vector<kernels::Node> entries = value.entries();
  for (auto first = entries.begin(); const Field& field : space.element().fields) {
    const Element element{{field}};
    bool needs_mean = false;
    auto last = first;
    for (const ScalarElement component : element.components())
      needs_mean |= may_disagree({{}, {*last++}, {}}, component);
    if (needs_mean) {
      const Expr part(field.shape, {first, last}, value.scope());
      std::ranges::copy(mean_unknowns(cells, part, {space.mesh(), element}).entries(), first);
    }
    first = last;
  }
  return {value.shape(), std::move(entries), value.scope()};
}

void call_checked(const PointFunction& value, const Point& x, int components, std::vector<double>& result) {
  value(x, result);
  if (std::ssize(result) != components)
    fail("a callable returned {} values for a space with {} components", result.size(), components);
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
      call_checked(value, x, components, result);
      std::copy_n(&result[first], dim, &results[nodes[k] * dim]);
    }
  });
}

// A share of the way to the cell's centre. It passes the tolerances that callables compare with, and its cube is lost
// in rounding.
constexpr double inward_step = 1e-5;

// From the values at a node and one, two and three steps inwards. The node's own stays unless it clearly breaks with
// the others, so continuous functions keep every bit, even at a cusp.
double limit_from_inside(double at_node, double first, double second, double third) {
  const double limit = 3 * (first - second) + third;
  const double doubt =
      64 * std::abs(first - 2 * second + third) + 1e-6 * std::abs(first - second) + 1e-14 * std::abs(first);
  return std::isfinite(at_node) && std::abs(at_node - limit) > doubt ? limit : at_node;
}

// Mends the samples at nodes on the facets across which an element may jump.
void take_limits_from_inside(const PointFunction& value, int components, int first, const FunctionSpace& scalar,
                             const op2::Dat<double>& samples) {
  using namespace meshing;
  const Mesh& mesh = scalar.mesh();
  const auto coordinates = mesh.coordinates().read_with_ghosts();
  const auto results = samples.write();
  const std::size_t dim = samples.dim();
  world().fail_together([&] {
    std::array<std::vector<double>, 3> inner;
    for (int block = 0; block < std::ssize(mesh.blocks()); ++block) {
      const CellType type = mesh.blocks()[block].type;
      const CellShapes shapes = shapes_of(mesh, block, coordinates);
      const ReferenceElement& element = ReferenceElement::get(type, scalar.element().fields[0].scalar);
      const Points nodes{mesh.dimension(), element.nodes()};
      std::map<int, std::array<GeometryElement::Basis, 3>> paths;
      for (int k = 0; k < static_cast<int>(nodes.size()); ++k) {
        const auto holds_node = [&](const FacetDistance& distance) {
          return distance(nodes[k]) < 1e-12 && distance(element.anchor(k)) > 1e-12;
        };
        if (std::ranges::none_of(facet_distances(type), holds_node)) continue;
        const Point step = inward_step * (element.anchor(k) - nodes[k]);
        for (int s = 0; s < 3; ++s) paths[k][s] = shapes.element().evaluate(nodes[k] + (s + 1.0) * step);
      }
      for (std::int32_t cell = 0; cell < shapes.size() && !paths.empty(); ++cell) {
        const CellShape shape(shapes, cell);
        for (const auto& [k, path] : paths) {
          const std::int32_t node = scalar.layout().unknown(block, cell, 0, k);
          if (node >= scalar.layout().nodes.size()) continue;
          for (int s = 0; s < 3; ++s) call_checked(value, shape.position(path[s]), components, inner[s]);
          double* own = &results[node * dim];
          for (std::size_t c = 0; c < dim; ++c)
            own[c] = limit_from_inside(own[c], inner[0][first + c], inner[1][first + c], inner[2][first + c]);
        }
      }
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
  const Expr single = single_valued(all_cells(space.mesh()), value, space);
  if (const auto values = nodal_values(single, space)) return interpolate_at_nodes(*values, space, target);
  if (!any_terminal(single, [&](const Terminal& terminal) { return terminal.source->dat == target; })) {
    return interpolate_on(all_cells(space.mesh()), single, space, target);
  }
  // Later cells must not read what earlier ones have written.
  interpolate(Function(space).interpolate(single), space, target);
}

void interpolate_on(const std::vector<op2::Subset>& cells, const Expr& value, const FunctionSpace& space,
                    const op2::Dat<double>& target) {
  store_from_cells(op2::Access::write, cells, single_valued(cells, value, space), space, target);
}

Expr sampled(const PointFunction& value, const FunctionSpace& space,
             const std::function<op2::Subset(const FunctionSpace&)>& nodes_of, const PointFunction* inside) {
  const Mesh& mesh = space.mesh();
  std::vector<kernels::Node> entries;
  for (const Field& wanted : space.element().fields) {
    Field field = wanted;
    // Moments are taken of a finer interpolant.
    if (!field.scalar.is_nodal())
      field.scalar = (inside != nullptr || mesh.has_turning_seam() ? DG : Lagrange)(field.scalar.degree + 2, {},
                                                                                    NodeSpacing::lobatto)
                         .fields[0]
                         .scalar;
    if (field.scalar.family == Family::real) fail("Real takes a number or a Constant, and no function of position");
    const Function samples(FunctionSpace(mesh, {{field}}));
    const FunctionSpace scalar(mesh, {{{field.scalar, {}}}});
    const int components = space.component_count(), first = static_cast<int>(entries.size());
    call_at_nodes(value, components, first, nodes_of(scalar), node_coordinates(mesh, field.scalar), samples.dat());
    const Family family = field.scalar.family;
    if (inside != nullptr && (family == Family::discontinuous || family == Family::partly_continuous))
      take_limits_from_inside(*inside, components, first, scalar, samples.dat());
    const Function part = inside == nullptr || wanted.scalar.is_nodal()
                              ? samples
                              : mean_unknowns(all_cells(mesh), samples, FunctionSpace(mesh, {{wanted}}));
    entries.insert(entries.end(), part.entries().begin(), part.entries().end());
  }
  return {space.shape(), std::move(entries), {mesh}};
}

}  // namespace weft
