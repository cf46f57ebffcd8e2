#include <weft/forms/elements/reference_element.hpp>

#include <weft/kernels/denoise.hpp>

#include <basix/finite-element.h>
#include <basix/indexing.h>
#include <basix/quadrature.h>

#include <map>
#include <mutex>
#include <numeric>

namespace weft {
namespace {

basix::cell::type simplex(int dimension) {
  using enum basix::cell::type;
  return std::array{point, interval, triangle, tetrahedron}.at(dimension);
}

basix::element::family basix_family(Family family) {
  using enum basix::element::family;
  return std::array{P, P, RT, BDM, N1E}.at(static_cast<int>(family));
}

basix::element::lagrange_variant basix_variant(ScalarElement element) {
  using enum basix::element::lagrange_variant;
  return !element.is_nodal() ? legendre : element.spacing == NodeSpacing::equispaced ? equispaced : gll_warped;
}

// Basix became generic in its number type with version 0.7.
#if __has_include(<basix/types.h>)
basix::FiniteElement<double> create_basis(int dimension, ScalarElement element) {
  return basix::create_element<double>(basix_family(element.family), simplex(dimension), element.degree,
                                       basix_variant(element), basix::element::dpc_variant::unset,
                                       element.family == Family::discontinuous);
}
auto create_rule(basix::quadrature::type family, int dimension, int degree) {
  return basix::quadrature::make_quadrature<double>(family, simplex(dimension), basix::polyset::type::standard, degree);
}
#else
basix::FiniteElement create_basis(int dimension, ScalarElement element) {
  return basix::create_element(basix_family(element.family), simplex(dimension), element.degree, basix_variant(element),
                               element.family == Family::discontinuous);
}
auto create_rule(basix::quadrature::type family, int dimension, int degree) {
  return basix::quadrature::make_quadrature(family, simplex(dimension), degree);
}
#endif

}  // namespace

struct ReferenceElement::Basis {
  decltype(create_basis(0, {})) element;
};

const ReferenceElement& ReferenceElement::get(CellType cell, ScalarElement element) {
  static std::mutex mutex;
  static std::map<std::pair<CellType, ScalarElement>, ReferenceElement> known;
  const std::scoped_lock lock(mutex);
  const std::pair key{cell, element};
  if (!known.contains(key)) known.emplace(key, ReferenceElement(cell, element));
  return known.at(key);
}

ReferenceElement::ReferenceElement(CellType cell, ScalarElement element)
    : basis_(std::make_shared<const Basis>(Basis{create_basis(dimension(cell), element)})),
      dimension_(dimension(cell)),
      value_size_(element.is_nodal() ? 1 : dimension_),
      element_(element) {
  node_count_ = basis_->element.dim();
  nodes_ = basis_->element.points().first;
}

std::vector<double> ReferenceElement::moment_weights() const {
  const std::vector<double>& all = basis_->element.interpolation_matrix().first;  // (nodes, components, points)
  const std::size_t points = nodes_.size() / dimension_;
  std::vector<double> weights(node_count_ * points);
  for (std::size_t node = 0; node < weights.size() / points; ++node) {
    std::copy_n(&all[(node * value_size_ + element_.axis) * points], points, &weights[node * points]);
  }
  return weights;
}

const std::vector<int>& ReferenceElement::entity_nodes(int dim, int entity) const {
  return basis_->element.entity_dofs()[dim][entity];
}

const std::vector<int>& ReferenceElement::closure_nodes(int dim, int entity) const {
  return basis_->element.entity_closure_dofs()[dim][entity];
}

std::vector<double> ReferenceElement::evaluate(std::span<const double> points, DerivativeOrders derivative) const {
  const std::size_t point_count = points.size() / dimension_, size = point_count * node_count_;
  const auto [x, y, z] = derivative;
  std::vector<double> values(size);
  if (x + y + z > element_.degree) return values;
  if (x + y + z == 0 && element_.is_nodal() &&
      std::ranges::equal(points, nodes_)) {  // exactly, so that copying a function changes no bit
    for (int node = 0; node < node_count_; ++node) values[node * (node_count_ + 1)] = 1;
    return values;
  }
  const auto all =
      basis_->element.tabulate(x + y + z, points, {point_count, static_cast<std::size_t>(dimension_)}).first;
  const int slice = dimension_ == 1 ? x : dimension_ == 2 ? basix::indexing::idx(x, y) : basix::indexing::idx(x, y, z);
  for (std::size_t k = 0; k < size; ++k) values[k] = all[(slice * size + k) * value_size_ + element_.axis];
  return values;
}

std::vector<double> ReferenceElement::tabulate(std::span<const double> points, DerivativeOrders derivative) const {
  std::vector<double> values = evaluate(points, derivative);
  kernels::denoise(values);
  return values;
}

QuadratureRule quadrature_rule(int dimension, int degree) {
  if (dimension == 0) return {{}, {1}};
  // Xiao-Gimbutas rules have the fewest points, as far as they go. Basix's default has negative weights on tetrahedra.
  const bool tabulated = (dimension == 2 && degree <= 30) || (dimension == 3 && degree <= 15);
  using enum basix::quadrature::type;
  auto [points, weights] = create_rule(tabulated ? xiao_gimbutas : gauss_jacobi, dimension, std::max(degree, 1));
  return {std::move(points), std::move(weights)};
}

}  // namespace weft
