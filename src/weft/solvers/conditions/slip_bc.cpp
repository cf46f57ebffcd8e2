#include <weft/solvers/conditions/slip_bc.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/assembly/interpolation.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/solvers/conditions/nodes.hpp>

#include <Eigen/LU>

#include <algorithm>
#include <cmath>

namespace weft {

using namespace solvers;

namespace {

// Of the basis functions, by axis, at the nodes of `at`.
std::vector<std::vector<double>> gradients_at_nodes(const ReferenceElement& element, const ReferenceElement& at,
                                                    int dimension) {
  std::vector<std::vector<double>> gradients(dimension);
  for (int axis = 0; axis < dimension; ++axis) {
    DerivativeOrders orders{};
    orders[axis] = 1;
    gradients[axis] = element.evaluate(at.nodes(), orders);
  }
  return gradients;
}

// The linear basis functions of a facet's corners add up to a function that is largest all over that facet.
Eigen::Vector3d reference_facet_normal(CellType type, int dimension, int facet) {
  const ReferenceElement& linear = ReferenceElement::get(type, Lagrange(1).fields[0].scalar);
  const auto gradients = gradients_at_nodes(linear, linear, dimension);
  Eigen::Vector3d normal = Eigen::Vector3d::Zero();
  for (int axis = 0; axis < dimension; ++axis) {
    for (const int corner : linear.closure_nodes(dimension - 1, facet)) normal[axis] += gradients[axis][corner];
  }
  return normal;
}

struct NormalAtNode {
  op2::Owner node;
  Point normal;  // outward, and longer for a larger facet
};

std::vector<NormalAtNode> local_facet_normals(const FunctionSpace& nodes, const Tags& tags) {
  const Mesh& mesh = nodes.mesh();
  const Layout& layout = nodes.layout();
  const int dimension = mesh.dimension();
  const std::vector<CellEntities> groups = select_entities(mesh, tags);
  // Cell by cell, since positions jump across the seam of a periodic mesh.
  const Function geometry(FunctionSpace(mesh, DG(mesh.geometry_degree(), {dimension})));
  geometry.interpolate(SpatialCoordinate(mesh));
  const auto positions = geometry.dat().read_with_ghosts();
  std::vector<NormalAtNode> normals;
  for (const CellEntities& group : groups) {
    const CellType type = mesh.blocks()[group.block].type;
    const ReferenceElement& element = ReferenceElement::get(type, layout.element.fields[0].scalar);
    const ReferenceElement& shape = ReferenceElement::get(type, geometry.space().element().fields[0].scalar);
    const auto gradients = gradients_at_nodes(shape, element, dimension);
    const Eigen::Vector3d reference = reference_facet_normal(type, dimension, group.local);
    const auto normal_at = [&](std::int32_t cell, int node) {
      Eigen::Matrix3d jacobian = Eigen::Matrix3d::Identity();
      jacobian.topLeftCorner(dimension, dimension).setZero();
      for (int k = 0, count = shape.node_count(); k < count; ++k) {
        const double* x = &positions[geometry.space().layout().unknown(group.block, cell, 0, k)];
        for (int i = 0; i < dimension; ++i) {
          for (int j = 0; j < dimension; ++j) jacobian(i, j) += x[i] * gradients[j][node * count + k];
        }
      }
      const Eigen::Vector3d normal = std::abs(jacobian.determinant()) * jacobian.inverse().transpose() * reference;
      return Point{normal[0], normal[1], normal[2]};
    };
    for (std::int32_t k = 0; k < group.cells.size(); ++k) {
      for (const int node : element.closure_nodes(group.dim, group.local)) {
        const std::int32_t number = layout.unknown(group.block, group.cells[k], 0, node) / dimension;
        const std::int32_t ghost = number - layout.nodes.size();
        normals.push_back({ghost < 0 ? op2::Owner{world().rank(), number} : layout.nodes.ghosts()[ghost],
                           normal_at(group.cells[k], node)});
      }
    }
  }
  return normals;
}

double length_of_normal(const Point& normal) { return std::hypot(normal[0], normal[1], normal[2]); }

// Adds up the normals of each smooth side.
std::vector<Point> normals_of_sides(std::span<const Point> of_facets) {
  constexpr double smooth = 0.82;  // the cosine of 35 degrees
  std::vector<Point> normals(of_facets.begin(), of_facets.end()), sides;
  std::ranges::sort(normals);  // the partition must not matter
  for (const Point& normal : normals) {
    const auto side = std::ranges::find_if(sides, [&](const Point& sum) {
      return std::inner_product(sum.begin(), sum.end(), normal.begin(), 0.0) >
             smooth * length_of_normal(sum) * length_of_normal(normal);
    });
    if (side == sides.end()) {
      sides.push_back(normal);
    } else {
      std::ranges::transform(*side, normal, side->begin(), std::plus());
    }
  }
  return sides;
}

AdjacencyList<Point> estimated_normals(const FacetNodes& nodes, const Tags& tags) {
  const std::vector<NormalAtNode> local = local_facet_normals(nodes.space, tags);
  const AdjacencyList<NormalAtNode> owned = world().exchange(bucket<NormalAtNode>(world().size(), [&](auto add) {
    for (const NormalAtNode& entry : local) add(entry.node.rank, entry);
  }));
  const AdjacencyList<Point> of_facets = bucket<Point>(nodes.numbers.size(), [&](auto add) {
    for (const NormalAtNode& entry : owned.values) {
      add(std::ranges::lower_bound(nodes.numbers, entry.node.index) - nodes.numbers.begin(), entry.normal);
    }
  });
  AdjacencyList<Point> normals;
  for (std::size_t k = 0; k < of_facets.size(); ++k) {
    std::ranges::copy(normals_of_sides(of_facets[k]), std::back_inserter(normals.values));
    normals.end_row();
  }
  return normals;
}

AdjacencyList<Point> given_normals(const FunctionSpace& space, const Tags& tags, const Expr& normal) {
  const DirichletBC condition(space, normal, tags);
  const std::vector<double> values = prescribed_values(condition, condition.unknowns());
  AdjacencyList<Point> normals;
  for (std::size_t first = 0; first < values.size(); first += space.component_count()) {
    std::copy_n(&values[first], space.component_count(), normals.values.emplace_back().begin());
    normals.end_row();
  }
  return normals;
}

// The ties as the mesh and the normal are now, each with the first unknown of its node.
struct SlipTies {
  SlipTies(const FunctionSpace& space, const Tags& tags, const std::optional<Expr>& given) {
    const FacetNodes nodes(space, tags);
    const AdjacencyList<Point> normals = given ? given_normals(space, tags, *given) : estimated_normals(nodes, tags);
    const TieKind kind = given ? TieKind::given_normal : TieKind::estimated_normal;
    world().fail_together([&] {
      for (std::size_t k = 0; k < normals.size(); ++k) {
        for (const Point& normal : normals[k]) add(space, nodes.unknowns[k], {kind, nodes.positions[k], {}}, normal);
      }
    });
  }

  void add(const FunctionSpace& space, std::int32_t node, Tie tie, const Point& normal) {
    const double length = length_of_normal(normal);
    if (!std::isnormal(length)) {
      fail("the normal of a SlipBC is zero or not finite at {}", point_text(tie.position, space.component_count()));
    }
    for (int c = 0; c < space.component_count(); ++c) {
      const double entry = normal[c] / length;
      tie.terms.push_back({global_unknown(space, node) + c, std::abs(entry) > tie_noise ? entry : 0});
    }
    ties.push_back(std::move(tie));
    unknowns.push_back(node);
  }

  std::vector<Tie> ties;
  std::vector<std::int32_t> unknowns;
};

bool have_same_normal(const Tie& a, const Tie& b) {
  const auto is_near = [](double p, double q) { return std::abs(p - q) <= 2 * tie_noise; };
  return std::ranges::equal(a.terms, b.terms, is_near, &TieTerm::coefficient, &TieTerm::coefficient);
}

MultiPointConstraint::Definition define_slip(const FunctionSpace& space, const Expr& value, const Tags& tags,
                                             const std::optional<Expr>& normal) {
  const Mesh& mesh = space.mesh();
  require_lagrange(space, "SlipBC");
  if (space.element().is_mixed() || space.shape() != Shape{mesh.geometric_dimension()}) {
    fail("a SlipBC needs a vector field with {} components, not {}", mesh.geometric_dimension(),
         to_string(space.element()));
  }
  if (normal && normal->rank() != 1) fail("the normal of a SlipBC must be a vector");
  if (normal) checked_value("the normal of a SlipBC", space, *normal);
  if (!normal && mesh.dimension() != mesh.geometric_dimension()) fail("a SlipBC on a surface needs a given normal");
  const DirichletBC speeds(space.sub(0), checked_value("SlipBC", space.sub(0), value), tags);
  const SlipTies made(space, tags, normal);
  const auto values = [=, version = mesh.coordinates().version()] {
    if ((normal || space.mesh().coordinates().version() != version) &&
        world().any(!std::ranges::equal(SlipTies(space, tags, normal).ties, made.ties, have_same_normal))) {
      fail("the normals of a SlipBC have changed since it was made: make the condition and its solver again");
    }
    return prescribed_values(speeds, made.unknowns);
  };
  return {"SlipBC", space.whole(), made.ties, values};
}

}  // namespace

SlipBC::SlipBC(const FunctionSpace& space, const Expr& value, const Tags& tags, const std::optional<Expr>& normal)
    : MultiPointConstraint(define_slip(space, value, tags, normal)) {}

}  // namespace weft
