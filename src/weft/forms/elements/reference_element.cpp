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

// Basix became generic in its number type with version 0.7.
#if __has_include(<basix/types.h>)
basix::FiniteElement<double> create_lagrange(int dimension, int degree, basix::element::lagrange_variant variant) {
  return basix::create_element<double>(basix::element::family::P, simplex(dimension), degree, variant,
                                       basix::element::dpc_variant::unset, false);
}
auto create_rule(basix::quadrature::type family, int dimension, int degree) {
  return basix::quadrature::make_quadrature<double>(family, simplex(dimension), basix::polyset::type::standard, degree);
}
#else
basix::FiniteElement create_lagrange(int dimension, int degree, basix::element::lagrange_variant variant) {
  return basix::create_element(basix::element::family::P, simplex(dimension), degree, variant);
}
auto create_rule(basix::quadrature::type family, int dimension, int degree) {
  return basix::quadrature::make_quadrature(family, simplex(dimension), degree);
}
#endif

}  // namespace

struct ReferenceElement::Basis {
  decltype(create_lagrange(0, 0, {})) element;
};

const ReferenceElement& ReferenceElement::get(CellType cell, ScalarElement element) {
  static std::mutex mutex;
  static std::map<std::tuple<CellType, int, NodeSpacing>, ReferenceElement> known;
  const std::scoped_lock lock(mutex);
  const std::tuple key{cell, element.degree, element.spacing};
  if (!known.contains(key)) known.emplace(key, ReferenceElement(cell, element));
  return known.at(key);
}

ReferenceElement::ReferenceElement(CellType cell, ScalarElement element)
    : dimension_(dimension(cell)), degree_(element.degree) {
  using enum basix::element::lagrange_variant;
  const auto variant = element.spacing == NodeSpacing::equispaced ? equispaced : gll_warped;
  basis_ = std::make_shared<const Basis>(Basis{create_lagrange(dimension_, degree_, variant)});
  node_count_ = basis_->element.dim();
  nodes_ = basis_->element.points().first;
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
  if (x + y + z > degree_) return values;
  if (x + y + z == 0 && std::ranges::equal(points, nodes_)) {  // exactly, so that copying a function changes no bit
    for (int node = 0; node < node_count_; ++node) values[node * (node_count_ + 1)] = 1;
    return values;
  }
  const auto all =
      basis_->element.tabulate(x + y + z, points, {point_count, static_cast<std::size_t>(dimension_)}).first;
  const int slice = dimension_ == 1 ? x : dimension_ == 2 ? basix::indexing::idx(x, y) : basix::indexing::idx(x, y, z);
  std::copy_n(all.data() + slice * size, size, values.begin());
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
