#include <weft/solvers/conditions/point_constraint.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/solvers/conditions/nodes.hpp>
#include <weft/solvers/methods/requirements.hpp>

#include <algorithm>
#include <cmath>

namespace weft {

using namespace solvers;

namespace {

void check_point_term(const PointTerm& term, const FunctionSpace& first) {
  require_lagrange(term.space, "PointConstraint");
  if (term.space.element().is_mixed()) fail("a term of a PointConstraint takes one field of a mixed space: W.sub(i)");
  require_same_space(term.space.whole(), "a term of a PointConstraint", first.whole(), "its first term");
  if (term.space.shape() != first.shape()) {
    fail("the terms of a PointConstraint have the shapes {} and {}", to_string(first.shape()),
         to_string(term.space.shape()));
  }
  std::vector<double> agreed{term.point[0], term.point[1], term.point[2], term.coefficient};
  const std::vector<double> own = agreed;
  world().broadcast(agreed);
  if (world().any(own != agreed || !std::isfinite(term.coefficient))) {
    fail("the points and coefficients of a PointConstraint must be finite, and the same on all ranks");
  }
}

MultiPointConstraint::Definition define_point_constraint(const std::vector<PointTerm>& terms, const Constant& value) {
  if (terms.empty()) fail("a PointConstraint needs at least one term");
  const FunctionSpace& first = terms.front().space;
  if (value.rank() > 0 && value.shape() != first.shape()) {
    fail("a PointConstraint has terms of shape {} and a value of shape {}", to_string(first.shape()),
         to_string(value.shape()));
  }
  const auto size_of = [](const PointTerm& term) { return std::abs(term.coefficient); };
  const double largest = size_of(std::ranges::max(terms, {}, size_of));
  const bool holds_ties = world().rank() == 0;
  std::vector<Tie> ties(holds_ties ? first.component_count() : 0, {TieKind::general, terms.front().point, {}});
  for (const PointTerm& term : terms) {
    check_point_term(term, first);
    const AdjacencyList<TieTerm> basis = basis_at(term.space, {&term.point, holds_ties ? 1U : 0U});
    if (!world().any(!basis.values.empty())) {
      fail("the point {} of a PointConstraint is outside the mesh",
           point_text(term.point, first.mesh().geometric_dimension()));
    }
    if (size_of(term) < coefficient_rounding * largest) continue;
    for (int c = 0; c < std::ssize(ties); ++c) {
      for (const auto [node, weight] : basis.values) ties[c].terms.push_back({node + c, term.coefficient * weight});
    }
  }
  const auto values = [value, count = ties.size()] {
    std::vector<double> now = value.values();
    now.resize(count, now.front());
    return now;
  };
  return {"PointConstraint", first.whole(), std::move(ties), values};
}

}  // namespace

PointConstraint::PointConstraint(const std::vector<PointTerm>& terms, const Constant& value)
    : MultiPointConstraint(define_point_constraint(terms, value)) {}

}  // namespace weft
