#include <weft/stencils/equation.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/kernels/differentiate.hpp>
#include <weft/stencils/data/field.hpp>
#include <weft/stencils/data/series.hpp>
#include <weft/stencils/language/symbol.hpp>

#include <fmt/format.h>

namespace weft::stencils {
namespace {

bool holds_node(const Node& expression, const Node& part) {
  return std::ranges::count(kernels::post_order({&expression, 1}), part) != 0;
}

std::shared_ptr<Series> make_series(const Grid& grid, const std::string& name, const std::vector<Point>& coordinates,
                                    int nt) {
  world().fail_together([&] {
    if (nt < 1 || coordinates.empty()) {
      fail("'{}' needs at least one time step and one point, but has {} and {}", name, nt, coordinates.size());
    }
    for (std::size_t k = 0; k < coordinates.size(); ++k) {
      if (is_inside(grid.state(), coordinates[k])) continue;
      fail("point {} of '{}', at ({}), is outside the grid", k, name,
           fmt::join(std::span(coordinates[k]).first(grid.dimension()), ", "));
    }
  });
  std::vector<Point> first_ranks = coordinates;
  world().broadcast(first_ranks);
  if (world().any(first_ranks != coordinates) || world().min(nt) != world().max(nt)) {
    fail("every rank must give '{}' the same points and number of steps", name);
  }
  return std::make_shared<Series>(
      Series{grid, name, coordinates, {op2::Set(nt, "time steps"), static_cast<int>(coordinates.size()), name}});
}

Node series_symbol(const std::shared_ptr<Series>& series) {
  const auto symbol = std::make_shared<Symbol>(Symbol::Kind::series);
  symbol->series = series;
  return kernels::symbol(symbol, 0);
}

}  // namespace

Eq::Eq(Expr lhs, Expr rhs, std::optional<SubDomain> subdomain)
    : lhs(std::move(lhs)), rhs(std::move(rhs)), subdomain(std::move(subdomain)) {
  const std::optional<Grid> grid = common_grid(this->lhs.grid(), this->rhs.grid());
  if (this->subdomain && grid != this->subdomain->grid()) fail("an equation and its sub-domain are on different grids");
}

Expr solve(const Expr& residual, const Expr& target) {
  const Node& unknown = target.node();
  const auto symbol = Symbol::of(unknown);
  if (!symbol || !symbol->field)
    fail("an equation can only be solved for a function or a time level, such as u.forward()");
  const std::string& name = symbol->field->name;
  const auto seed = [&](const Node& node) -> std::optional<Node> {
    if (node->op == kernels::Op::label && holds_node(node, unknown)) {
      fail("the equation is implicit: it has a derivative or a neighbour of the level of '{}' that it is solved for",
           name);
    }
    return kernels::literal(node == unknown ? 1 : 0);
  };
  const Node slope = kernels::differentiate({&residual.node(), 1}, seed)[0];
  // A step function has no slope, so the derivative alone would miss it.
  const auto is_jump = [&](const Node& node) {
    return (yields_boolean(node->op) || node->op == kernels::Op::floor) && holds_node(node, unknown);
  };
  if (holds_node(slope, unknown) || std::ranges::any_of(kernels::post_order({&residual.node(), 1}), is_jump)) {
    fail("the equation is not linear in the level of '{}' that it is solved for", name);
  }
  if (slope.is(0)) fail("the equation does not hold the level of '{}' that it is solved for", name);
  const Node rest = kernels::substitute({&residual.node(), 1}, {{unknown, kernels::literal(0)}})[0];
  return {-rest / slope, common_grid(residual.grid(), target.grid())};
}

SparseTimeFunction::SparseTimeFunction(const std::shared_ptr<Series>& series)
    : Expr(series_symbol(series), series->grid), series_(series) {}

SparseTimeFunction::SparseTimeFunction(const Grid& grid, const std::string& name, const std::vector<Point>& coordinates,
                                       int nt)
    : SparseTimeFunction(make_series(grid, name, coordinates, nt)) {}

const std::string& SparseTimeFunction::name() const { return series_->name; }
const std::vector<Point>& SparseTimeFunction::coordinates() const { return series_->coordinates; }
int SparseTimeFunction::nt() const { return series_->steps(); }

std::vector<double> SparseTimeFunction::values() const {
  const auto view = series_->values.read();
  return {view.begin(), view.end()};
}

SparseTimeFunction SparseTimeFunction::assign(std::span<const double> values) const {
  series_->values.storage()->assign(std::as_bytes(values));
  series_->values.storage()->mark_overwritten();
  return *this;
}

SparseTimeFunction SparseTimeFunction::assign(const std::function<double(int, int)>& value) const {
  std::vector<double> values(static_cast<std::size_t>(nt()) * npoint());
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = value(static_cast<int>(k / npoint()), static_cast<int>(k % npoint()));
  return assign(values);
}

Eq SparseTimeFunction::inject(const Expr& field, const Expr& value) const {
  Eq equation(field, {value.node(), common_grid(grid(), value.grid())});
  equation.kind = Eq::Kind::injection;
  equation.series = series_;
  return equation;
}

Eq SparseTimeFunction::interpolate(const Expr& value) const {
  Eq equation(*this, value);
  equation.kind = Eq::Kind::interpolation;
  equation.series = series_;
  return equation;
}

}  // namespace weft::stencils
