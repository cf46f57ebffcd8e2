#include <weft/forms/elements/reference_element.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/elements/simplex_basis.hpp>
#include <weft/kernels/denoise.hpp>
#include <weft/kernels/node.hpp>
#include <weft/mesh/node_numbering.hpp>
#include <weft/mesh/reference_cell.hpp>

#include <map>
#include <mutex>
#include <numeric>

namespace weft {
namespace {

/// Each of `count` rows of `width` numbers followed by each row of `more`, with the first running fastest.
std::vector<double> paired_rows(const std::vector<double>& rows, std::size_t count, const std::vector<double>& more,
                                int more_width) {
  const std::size_t width = rows.size() / count;
  std::vector<double> pairs;
  for (auto second = more.begin(); second != more.end(); second += more_width) {
    for (std::size_t row = 0; row < count; ++row) {
      std::copy_n(rows.data() + row * width, width, std::back_inserter(pairs));
      pairs.insert(pairs.end(), second, second + more_width);
    }
  }
  return pairs;
}

}  // namespace

struct ReferenceElement::Factor {
  DerivativeOrders share_of(DerivativeOrders derivative) const {
    DerivativeOrders own{};
    std::copy_n(&derivative[first_axis], dimension, own.begin());
    return own;
  }

  /// With shape (points, functions).
  std::vector<double> evaluate(std::span<const double> points, DerivativeOrders derivative) const {
    const std::vector<double> unordered = basis.evaluate(points, derivative);
    std::vector<double> values(unordered.size());
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] = unordered[k - k % order.size() + order[k % order.size()]];
    return values;
  }

  SimplexBasis basis;
  int first_axis, dimension, degree;
  bool is_continuous;
  std::vector<int> order;  // of the basis functions
};

const ReferenceElement& ReferenceElement::get(CellType cell, ScalarElement element) {
  static std::mutex mutex;
  static std::map<std::pair<CellType, ScalarElement>, ReferenceElement> known;
  const std::scoped_lock lock(mutex);
  const std::pair key{cell, element};
  if (!known.contains(key)) known.emplace(key, ReferenceElement(cell, element));
  return known.at(key);
}

ReferenceElement::ReferenceElement(CellType cell, ScalarElement element) : cell_(cell), element_(element) {
  if (element.family == Family::quadrature) {
    nodes_ = quadrature_rule(cell, element.degree).points;
    dimension_ = dimension(cell);
    node_count_ = static_cast<int>(nodes_.size()) / dimension_;
  } else {
    if (element.factors && is_simplex(cell))
      fail("{} has no meaning on {} cells", to_string(Element{{{element}}}), name(cell));
    for (const CellType simplex : meshing::factors(cell))
      add_factor(simplex, dimension_ + 1 == dimension(cell) ? element.vertical() : element.horizontal());
  }
  if (!element.is_nodal()) {
    entity_nodes_ = factors_[0]->basis.entity_nodes();
  } else if (element.family == Family::lagrange || element.family == Family::partly_continuous) {
    std::vector<meshing::Point> anchors(node_count_);
    for (int node = 0; node < node_count_; ++node) anchors[node] = anchor(node);
    entity_nodes_ = meshing::points_by_entity(cell, anchors);
  } else {
    entity_nodes_ = meshing::points_by_entity(cell, {});
    entity_nodes_[dimension_][0].resize(node_count_);
    std::iota(entity_nodes_[dimension_][0].begin(), entity_nodes_[dimension_][0].end(), 0);
  }
}

void ReferenceElement::add_factor(CellType simplex, ScalarElement element) {
  const int dim = dimension(simplex);
  const ScalarElement own = element.family == Family::real ? DG(0).fields[0].scalar : element;
  Factor factor{SimplexBasis(dim, own), dimension_, dim, own.degree, own.family == Family::lagrange};
  std::vector<double> points = factor.basis.points();
  factor.order.resize(factor.basis.size());
  std::iota(factor.order.begin(), factor.order.end(), 0);
  if (dim == 1 && simplex != cell_) {
    std::ranges::sort(factor.order, {}, [&](int node) { return points[node]; });
    std::ranges::sort(points);
  }
  nodes_ = paired_rows(nodes_, node_count_, points, dim);
  node_count_ *= factor.basis.size();
  dimension_ += dim;
  factors_.push_back(std::make_shared<const Factor>(std::move(factor)));
}

meshing::Point ReferenceElement::anchor(int node) const {
  meshing::Point point = meshing::reference_centre(cell_);
  for (const auto& factor : factors_) {
    if (factor->is_continuous)
      std::copy_n(&nodes_[node * dimension_ + factor->first_axis], factor->dimension, &point[factor->first_axis]);
  }
  return point;
}

std::vector<double> ReferenceElement::moment_weights() const { return factors_[0]->basis.moment_weights(); }

std::vector<int> ReferenceElement::closure_nodes(int dim, int entity) const {
  const std::vector<int>& corners = entity_vertices(cell_, dim)[entity];
  const auto is_corner = [&](int vertex) { return std::ranges::count(corners, vertex) > 0; };
  std::vector<int> nodes;
  for (int lower = 0; lower <= dim; ++lower) {
    for (int part = 0; const std::vector<int>& vertices : entity_vertices(cell_, lower)) {
      if (std::ranges::all_of(vertices, is_corner))
        std::ranges::copy(entity_nodes(lower, part), std::back_inserter(nodes));
      ++part;
    }
  }
  return nodes;
}

std::vector<std::vector<int>> ReferenceElement::oriented_nodes(int dim, int entity) const {
  const std::vector<int>& own = entity_nodes(dim, entity);
  if (own.empty() || meshing::orientation_count(cell_, dim, entity) == 1) return {own};
  const ReferenceElement& part = get(entity_type(cell_, dim, entity), element_);
  std::vector<meshing::Point> inside;
  for (const int node : part.entity_nodes(dim, 0)) inside.push_back(meshing::Points{dim, part.nodes()}[node]);
  return meshing::oriented_nodes(cell_, dim, entity, inside, meshing::as_points(nodes_, dimension_));
}

bool ReferenceElement::vanishes(DerivativeOrders derivative) const {
  return std::ranges::any_of(factors_, [&](const std::shared_ptr<const Factor>& factor) {
    const auto [x, y, z] = factor->share_of(derivative);
    return x + y + z > factor->degree;
  });
}

std::vector<double> ReferenceElement::evaluate(std::span<const double> points, DerivativeOrders derivative) const {
  const std::size_t point_count = points.size() / dimension_;
  std::vector<double> values(point_count * node_count_);
  if (vanishes(derivative)) return values;
  // Exactly, so that copying a function changes no bit.
  if (derivative == DerivativeOrders{} && element_.is_nodal() && std::ranges::equal(points, nodes_)) {
    for (std::size_t node = 0; node < point_count; ++node) values[node * (node_count_ + 1)] = 1;
    return values;
  }
  if (element_.family == Family::quadrature) {
    fail(
        "a function of Quadrature({}) has values only at the points of its rule, and no derivatives; project it into "
        "DG first",
        element_.degree);
  }
  std::ranges::fill(values, 1.0);
  for (std::size_t stride = 1; const auto& factor : factors_) {
    std::vector<double> own;
    for (std::size_t p = 0; p < point_count; ++p)
      std::copy_n(&points[p * dimension_ + factor->first_axis], factor->dimension, std::back_inserter(own));
    const std::vector<double> basis = factor->evaluate(own, factor->share_of(derivative));
    const std::size_t size = factor->order.size();
    for (std::size_t node = 0; node < static_cast<std::size_t>(node_count_); ++node) {
      const std::size_t function = node / stride % size;
      for (std::size_t p = 0; p < point_count; ++p) values[p * node_count_ + node] *= basis[p * size + function];
    }
    stride *= size;
  }
  return values;
}

std::vector<double> ReferenceElement::tabulate(std::span<const double> points, DerivativeOrders derivative) const {
  std::vector<double> values = evaluate(points, derivative);
  kernels::denoise(values);
  return values;
}

std::vector<kernels::TableFactor> ReferenceElement::tabulate_factors(std::span<const double> points,
                                                                     DerivativeOrders derivative) const {
  if (factors_.size() < 2 || vanishes(derivative)) return {};
  const std::size_t count = points.size() / dimension_;
  std::vector<kernels::TableFactor> tables;
  std::vector<double> product;
  std::size_t stride = 1;
  for (const auto& factor : factors_) {
    // A factor's points are those that come before any later axis moves.
    const int end = factor->first_axis + factor->dimension;
    std::vector<double> own;
    for (std::size_t p = 0; p < count && std::ranges::equal(points.subspan(p * dimension_ + end, dimension_ - end),
                                                            points.subspan(end, dimension_ - end));
         p += stride)
      std::copy_n(&points[p * dimension_ + factor->first_axis], factor->dimension, std::back_inserter(own));
    const DerivativeOrders share = factor->share_of(derivative);
    kernels::TableFactor table{static_cast<int>(own.size()) / factor->dimension, static_cast<int>(factor->order.size()),
                               factor->evaluate(own, share)};
    if (share != DerivativeOrders{}) table.base = factor->evaluate(own, {});
    for (std::vector<double>* values : {&table.values, &table.base}) kernels::denoise(*values);
    product = paired_rows(product, stride, own, factor->dimension);
    stride *= table.rows;
    tables.push_back(std::move(table));
  }
  return std::ranges::equal(product, points) ? tables : std::vector<kernels::TableFactor>();
}

QuadratureRule quadrature_rule(CellType cell, int degree, std::optional<int> last_degree) {
  if (is_simplex(cell)) return simplex_rule(dimension(cell), degree);
  QuadratureRule rule{{}, {1}};
  for (int axes = 0; const CellType simplex : meshing::factors(cell)) {
    axes += dimension(simplex);
    const QuadratureRule more =
        simplex_rule(dimension(simplex), axes == dimension(cell) ? last_degree.value_or(degree) : degree);
    QuadratureRule product{paired_rows(rule.points, rule.weights.size(), more.points, dimension(simplex))};
    for (const double second : more.weights) {
      for (const double first : rule.weights) product.weights.push_back(first * second);
    }
    rule = std::move(product);
  }
  return rule;
}

}  // namespace weft
