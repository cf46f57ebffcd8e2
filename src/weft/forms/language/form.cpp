#include <weft/forms/language/form.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/degree.hpp>
#include <weft/forms/language/entrywise.hpp>
#include <weft/forms/language/source.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft {
namespace {

namespace arity = kernels::arity;

kernels::Arities arities_of(const std::vector<Integral>& integrals) {
  kernels::Arities arities = 0;
  for (const Integral& integral : integrals) arities |= integral.integrand.arities();
  return arities;
}

void check_arities(kernels::Arities arities) {
  if ((arities & arity::nonlinear) != 0) fail("a form must be linear in its test and trial functions");
  if ((arities & arity::trial) != 0) fail("a term of a form has a trial function but no test function");
  if ((arities & arity::constant) != 0 && arities != arity::constant) {
    fail("some terms of a form have a test function and others have none");
  }
}

const Field& field_of(const Element& element, int component) {
  auto field = element.fields.begin();
  for (; component >= entry_count(field->shape); ++field) component -= entry_count(field->shape);
  return *field;
}

// Whether it depends on the directions of the axes.
bool is_directed(const Terminal& terminal, const Scope& scope) {
  using Kind = Source::Kind;
  const Kind kind = terminal.source->kind;
  const auto& space = space_of(terminal, scope);
  if (terminal.order() > 0 || !space) return terminal.order() > 0 || kind == Kind::normal || kind == Kind::cell_normal;
  return !field_of(space->element(), terminal.component).shape.empty();
}

void check_terminal(const Terminal& terminal, Region region, const Scope& scope) {
  using Kind = Source::Kind;
  const Kind kind = terminal.source->kind;
  if (region == Region::cells && (kind == Kind::normal || kind == Kind::facet_area)) {
    fail("{} has no value inside cells: integrate it with ds or dS, not dx",
         kind == Kind::normal ? "FacetNormal" : "FacetArea");
  }
  if (region != Region::interior_facets && terminal.side != Side::none) {
    fail("restrictions, avg and jump have values only on interior facets: integrate them with dS");
  }
  const auto element = element_of(terminal, scope);
  if (element && element->family == Family::quadrature && (region != Region::cells || terminal.order() > 0))
    fail("a function of Quadrature({}) has no derivatives, and no values on facets; project it into DG first",
         element->degree);
  if (region != Region::interior_facets || kind == Kind::constant || kind == Kind::facet_area) return;
  if (terminal.side != Side::none) {
    if (!is_directed(terminal, scope) || !scope.mesh->has_turning_seam()) return;
    fail(
        "on a mesh that is periodic by a rotation or reflection, the two sides of a facet differ in their axes, so dS "
        "cannot "
        "hold restricted vectors, normals or derivatives");
  }
  const bool is_continuous =
      element && (element->family == Family::lagrange || element->family == Family::real || kind == Kind::coordinate);
  if (is_continuous && terminal.order() == 0) return;
  fail("{} has two values on an interior facet: restrict it, as in u('+'), or use avg or jump",
       !element               ? "a normal or a size of the cell"
       : terminal.order() > 0 ? "a derivative"
                              : fmt::format("a function of {}", name(element->family)));
}

void absorb(Integral& integral, const Integral& other, const Scope& scope) {
  if (integral.sufficient_degree || other.sufficient_degree) {
    integral.sufficient_degree = std::max(quadrature_degree(integral, scope), quadrature_degree(other, scope));
  }
  integral.integrand += other.integrand;
}

}  // namespace

Form::Form(const std::vector<Integral>& integrals, Scope scope) {
  std::vector<Integral> distinct;
  for (const Integral& integral : integrals) {
    const auto same = std::ranges::find_if(distinct, [&](const Integral& other) {
      return other.measure == integral.measure &&
             required_degree(other.integrand, scope) == required_degree(integral.integrand, scope);
    });
    same == distinct.end() ? distinct.push_back(integral) : absorb(*same, integral, scope);
  }
  check_arities(arities_of(distinct));
  for (const Integral& integral : distinct) {
    for (const kernels::Node& node : kernels::post_order({&integral.integrand, 1})) {
      if (const auto terminal = Terminal::of(node)) check_terminal(*terminal, integral.measure.region, scope);
    }
  }
  state_ = std::make_shared<const State>(State{std::move(distinct), std::move(scope)});
}

std::vector<kernels::Node> Form::integrands() const {
  std::vector<kernels::Node> result;
  for (const Integral& integral : integrals()) result.push_back(integral.integrand);
  return result;
}

int Form::arity() const {
  switch (arities_of(integrals())) {
    case 0:
      return scope().trial ? 2 : scope().test ? 1 : 0;
    case arity::constant:
      return 0;
    case arity::test:
      return 1;
    case arity::bilinear:
      return 2;
    default:
      fail("some terms of a form have a trial function and others have none; lhs() and rhs() separate them");
  }
}

const Mesh& Form::mesh() const {
  if (!scope().mesh) fail("the form names no mesh: give its measure one, as in dx(mesh)");
  return *scope().mesh;
}

const FunctionSpace& Form::test_space() const {
  if (!scope().test) fail("the form has no test function");
  return *scope().test;
}

const FunctionSpace& Form::trial_space() const {
  if (!scope().trial) fail("the form has no trial function");
  return *scope().trial;
}

Form operator*(const Expr& integrand, const Measure& measure) {
  require_scalar("an integral", integrand);
  if (measure.given_degree.value_or(0) < 0) fail("a quadrature degree cannot be {}", *measure.given_degree);
  if (measure.plus_cells && measure.region != Region::interior_facets) fail("plus_side is for dS only");
  Measure anywhere = measure;
  anywhere.mesh.reset();  // the scope has it, and equal measures must compare equal
  return {{{integrand.entries()[0], anywhere}}, merged(integrand.scope(), {measure.mesh})};
}

Form operator*(const Expr& integrand, const MeasureSum& measures) {
  Form total;
  for (const Measure& measure : measures.terms) total += integrand * measure;
  return total;
}

Form operator+(const Form& a, const Form& b) {
  std::vector<Integral> integrals = a.integrals();
  integrals.insert(integrals.end(), b.integrals().begin(), b.integrals().end());
  return {integrals, merged(a.scope(), b.scope())};
}

Form operator-(const Form& a, const Form& b) { return a + -b; }
Form operator-(const Form& a) { return -1 * a; }

Form operator*(const Expr& factor, const Form& form) {
  require_scalar("the factor of a form", factor);
  if (factor.scope().mesh)
    fail("a form can be scaled only by numbers and Constants; move this factor into the integrand");
  std::vector<Integral> integrals = form.integrals();
  for (Integral& integral : integrals) integral.integrand = factor.entries()[0] * integral.integrand;
  return {integrals, form.scope()};
}

LinearEquation operator==(const Form& bilinear, const Form& linear) {
  if (bilinear.arity() != 2 || linear.arity() != 1) {
    fail("a == L needs a bilinear and a linear form, but they have {} and {} arguments", bilinear.arity(),
         linear.arity());
  }
  merged(bilinear.scope(), linear.scope());
  return {bilinear, linear};
}

ResidualEquation operator==(const Form& residual, double zero) {
  if (zero != 0) fail("a form can be set equal to another form or to 0, but not to {}", zero);
  if ((arities_of(residual.integrals()) & arity::bilinear) != 0 || residual.arity() != 1) {
    fail(
        "F == 0 needs a form with a test function and no trial function, whose unknown is a Function; "
        "with a trial function, write lhs(F) == rhs(F)");
  }
  return {residual};
}

void require_arity(const Form& form, int arity, std::string_view role) {
  constexpr std::array kinds{"a functional, with no test function", "linear, with a test function only",
                             "bilinear, with a test and a trial function"};
  if (form.arity() != arity) fail("{} must be {}, but is {}", role, kinds.at(arity), kinds.at(form.arity()));
}

}  // namespace weft
