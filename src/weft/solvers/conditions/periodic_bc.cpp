#include <weft/solvers/conditions/periodic_bc.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/assembly/interpolation.hpp>
#include <weft/solvers/conditions/nodes.hpp>

#include <algorithm>
#include <cmath>

namespace weft {

using namespace solvers;

namespace {

using FactorRows = std::vector<std::vector<double>>;

void check_periodic_factor(const FactorRows& rows, const FunctionSpace& space) {
  if (rows.size() > 1 && space.element().is_mixed()) {
    fail("the matrix of a PeriodicBC acts on one field of a mixed space: give a condition for each W.sub(i)");
  }
  const auto is_square = [&](const std::vector<double>& row) { return row.size() == rows.size(); };
  if ((rows.size() != 1 && std::ssize(rows) != space.component_count()) || !std::ranges::all_of(rows, is_square)) {
    fail("the factor of a PeriodicBC on {0} must be a number or a {1} by {1} matrix", to_string(space.element()),
         space.component_count());
  }
  for (const std::vector<double>& row : rows) {
    if (std::ranges::all_of(row, [](double entry) { return std::isfinite(entry); })) continue;
    fail("the factor of a PeriodicBC is not finite");
  }
}

// The components that one component follows.
std::vector<std::pair<int, double>> factor_row(const FactorRows& rows, int component) {
  if (rows.size() == 1) return {{component, rows[0][0]}};
  const std::vector<double>& row = rows[component];
  const double largest = std::abs(std::ranges::max(row, {}, [](double entry) { return std::abs(entry); }));
  std::vector<std::pair<int, double>> entries;
  for (int c = 0; c < std::ssize(row); ++c) {
    if (std::abs(row[c]) > coefficient_rounding * largest) entries.emplace_back(c, row[c]);
  }
  return entries;
}

AdjacencyList<TieTerm> masters_of(const FunctionSpace& field, const std::vector<Point>& positions,
                                  const PointMapping& mapping) {
  std::vector<Point> images(positions.size());
  world().fail_together([&] { std::ranges::transform(positions, images.begin(), mapping); });
  AdjacencyList<TieTerm> masters = basis_at(field, images);
  const int dimension = field.mesh().geometric_dimension();
  world().fail_together([&] {
    for (std::size_t k = 0; k < images.size(); ++k) {
      if (!masters[k].empty()) continue;
      fail(
          "a PeriodicBC maps {} to {}, which is outside the mesh; the mapping must lead from the tagged facets to "
          "their partners",
          point_text(positions[k], dimension), point_text(images[k], dimension));
    }
  });
  return masters;
}

// Adds a tie for each unknown of a field on the facets, and the unknown itself.
void tie_field(const FunctionSpace& field, const Tags& tags, const PointMapping& mapping, const FactorRows& factor,
               std::vector<Tie>& ties, std::vector<std::int32_t>& unknowns) {
  const FacetNodes nodes(field, tags);
  const AdjacencyList<TieTerm> masters = masters_of(field, nodes.positions, mapping);
  for (std::size_t k = 0; k < masters.size(); ++k) {
    const std::int64_t node = global_unknown(field, nodes.unknowns[k]);
    const TieKind kind = masters[k].size() > 1           ? TieKind::interpolation
                         : masters[k][0].unknown == node ? TieKind::general
                                                         : TieKind::copy;
    for (int c = 0; c < field.component_count(); ++c) {
      Tie tie{kind, nodes.positions[k], {{node + c, 1}}};
      for (const auto& [column, entry] : factor_row(factor, c)) {
        for (const auto [master, weight] : masters[k]) tie.terms.push_back({master + column, -entry * weight});
      }
      ties.push_back(std::move(tie));
      unknowns.push_back(nodes.unknowns[k] + c);
    }
  }
}

MultiPointConstraint::Definition define_periodic(const FunctionSpace& space, const Tags& tags,
                                                 const PointMapping& mapping, const FactorRows& factor,
                                                 const Expr& offset) {
  require_lagrange(space, "PeriodicBC");
  check_periodic_factor(factor, space);
  const DirichletBC offsets(space, checked_value("PeriodicBC", space, offset), tags);
  std::vector<Tie> ties;
  std::vector<std::int32_t> unknowns;
  for (int i = 0; i < std::ssize(space.element().fields); ++i) {
    tie_field(space.element().is_mixed() ? space.sub(i) : space, tags, mapping, factor, ties, unknowns);
  }
  return {"PeriodicBC", space.whole(), std::move(ties), [=] { return prescribed_values(offsets, unknowns); }};
}

}  // namespace

PeriodicBC::PeriodicBC(const FunctionSpace& space, const Tags& tags, const PointMapping& mapping,
                       const PeriodicFactor& factor, const Expr& offset)
    : MultiPointConstraint(define_periodic(space, tags, mapping, factor.rows, offset)) {}

}  // namespace weft
