#include <weft/forms/language/terminals.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/entrywise.hpp>
#include <weft/forms/language/source.hpp>

namespace weft {
namespace {

using Kind = Source::Kind;

Expr geometric_vector(Kind kind, const Mesh& mesh) {
  return terminal_expr(Source::shared(kind), {mesh.geometric_dimension()}, {mesh});
}

Expr constant_expr(const Shape& shape, const op2::Global<double>& values) {
  const auto source = std::make_shared<Source>(Kind::constant);
  source->values = values;
  return terminal_expr(source, shape, {});
}

std::vector<double> joined(std::initializer_list<std::initializer_list<double>> rows) {
  std::vector<double> values;
  for (const auto& row : rows) {
    if (row.size() != rows.begin()->size()) {
      fail("the rows of a Constant need equal lengths, but have {} and {}", rows.begin()->size(), row.size());
    }
    values.insert(values.end(), row);
  }
  return values;
}

}  // namespace

TestFunction::TestFunction(const FunctionSpace& space)
    : Expr(terminal_expr(Source::shared(Kind::test), space.collapse(),
                         {.mesh = space.mesh(), .test = space.collapse()})) {}

TrialFunction::TrialFunction(const FunctionSpace& space)
    : Expr(terminal_expr(Source::shared(Kind::trial), space.collapse(),
                         {.mesh = space.mesh(), .trial = space.collapse()})) {}

SpatialCoordinate::SpatialCoordinate(const Mesh& mesh) : Expr(geometric_vector(Kind::coordinate, mesh)) {}

FacetNormal::FacetNormal(const Mesh& mesh) : Expr(geometric_vector(Kind::normal, mesh)) {}

CellNormal::CellNormal(const Mesh& mesh) : Expr(geometric_vector(Kind::cell_normal, mesh)) {
  if (mesh.dimension() != 2 || mesh.geometric_dimension() != 3) fail("CellNormal needs a surface in 3D");
}

CellVolume::CellVolume(const Mesh& mesh) : Expr(terminal_expr(Source::shared(Kind::cell_volume), Shape{}, {mesh})) {}

CellDiameter::CellDiameter(const Mesh& mesh)
    : Expr(terminal_expr(Source::shared(Kind::cell_diameter), Shape{}, {mesh})) {}

FacetArea::FacetArea(const Mesh& mesh) : Expr(terminal_expr(Source::shared(Kind::facet_area), Shape{}, {mesh})) {}

Constant::Constant(std::initializer_list<double> values)
    : Constant(values.size() == 1 ? Shape{} : Shape{static_cast<int>(values.size())}, std::vector(values)) {}

Constant::Constant(std::initializer_list<std::initializer_list<double>> rows)
    : Constant({static_cast<int>(rows.size()), std::empty(rows) ? 0 : static_cast<int>(rows.begin()->size())},
               joined(rows)) {}

Constant::Constant(const Shape& shape, const std::vector<double>& values)
    : Constant(shape, op2::Global<double>(entry_count(shape), "constant")) {
  assign(values);
}

Constant::Constant(const Shape& shape, const op2::Global<double>& values)
    : Expr(constant_expr(shape, values)), values_(values) {}

void Constant::assign(const std::vector<double>& values) const {
  if (std::ssize(values) != values_.dim()) {
    fail("a Constant of shape {} needs {} values, but got {}", to_string(shape()), values_.dim(), values.size());
  }
  // Setting the same value in every time step must not make solvers factorise again.
  if (std::ranges::equal(std::as_bytes(std::span(values)), std::as_bytes(values_.local()))) return;
  std::ranges::copy(values, values_.write().begin());
}

double Constant::value() const {
  require_scalar("Constant::value", *this);
  return values_.local()[0];
}

std::vector<double> Constant::values() const { return {values_.local().begin(), values_.local().end()}; }

}  // namespace weft
