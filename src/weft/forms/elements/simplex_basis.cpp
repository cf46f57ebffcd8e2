#include <weft/forms/elements/simplex_basis.hpp>

#include <basix/finite-element.h>
#include <basix/indexing.h>
#include <basix/quadrature.h>

#include <numeric>

namespace weft {
namespace {

basix::cell::type simplex(int dimension) {
  using enum basix::cell::type;
  return std::array{point, interval, triangle, tetrahedron}.at(dimension);
}

basix::element::family basix_family(Family family) {
  using enum basix::element::family;
  return family == Family::raviart_thomas          ? RT
         : family == Family::brezzi_douglas_marini ? BDM
         : family == Family::nedelec               ? N1E
                                                   : P;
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

struct SimplexBasis::State {
  decltype(create_basis(0, {})) element;
};

SimplexBasis::SimplexBasis(int dimension, ScalarElement element)
    : state_(std::make_shared<const State>(State{create_basis(dimension, element)})),
      dimension_(dimension),
      value_size_(element.is_nodal() ? 1 : dimension),
      axis_(element.axis) {}

int SimplexBasis::size() const { return state_->element.dim(); }
std::vector<double> SimplexBasis::points() const { return state_->element.points().first; }
const NodesByEntity& SimplexBasis::entity_nodes() const { return state_->element.entity_dofs(); }

std::vector<double> SimplexBasis::moment_weights() const {
  const std::vector<double> all = state_->element.interpolation_matrix().first;  // (nodes, components, points)
  const std::size_t count = points().size() / dimension_;
  std::vector<double> weights(size() * count);
  for (std::size_t node = 0; node < weights.size() / count; ++node) {
    std::copy_n(&all[(node * value_size_ + axis_) * count], count, &weights[node * count]);
  }
  return weights;
}

std::vector<double> SimplexBasis::evaluate(std::span<const double> points, DerivativeOrders derivative) const {
  const std::size_t point_count = points.size() / dimension_, count = point_count * size();
  const auto [x, y, z] = derivative;
  const auto all =
      state_->element.tabulate(x + y + z, points, {point_count, static_cast<std::size_t>(dimension_)}).first;
  const int slice = dimension_ == 1 ? x : dimension_ == 2 ? basix::indexing::idx(x, y) : basix::indexing::idx(x, y, z);
  std::vector<double> values(count);
  for (std::size_t k = 0; k < count; ++k) values[k] = all[(slice * count + k) * value_size_ + axis_];
  return values;
}

std::string basix_version() { return basix::version(); }

QuadratureRule simplex_rule(int dimension, int degree) {
  if (dimension == 0) return {{}, {1}};
  // Xiao-Gimbutas rules have the fewest points, as far as they go. Basix's default has negative weights on tetrahedra.
  const bool tabulated = (dimension == 2 && degree <= 30) || (dimension == 3 && degree <= 15);
  using enum basix::quadrature::type;
  auto [points, weights] = create_rule(tabulated ? xiao_gimbutas : gauss_jacobi, dimension, std::max(degree, 1));
  return {std::move(points), std::move(weights)};
}

}  // namespace weft
