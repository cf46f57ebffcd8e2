#include <weft/forms/language/form_operators.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/degree.hpp>
#include <weft/forms/language/entrywise.hpp>
#include <weft/forms/language/source.hpp>
#include <weft/forms/language/terminals.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/differentiate.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft {
namespace {

using Kind = Source::Kind;
using kernels::Node;
using kernels::NodeMap;

// Where the new integrands are no harder to integrate than the old, they keep the old rules. A Jacobian is then the
// exact derivative of the assembled residual.
Form with_integrands(const Form& form, const std::vector<Node>& integrands, Scope scope, bool no_harder) {
  std::vector<Integral> integrals = form.integrals();
  for (std::size_t k = 0; k < integrals.size(); ++k) {
    integrals[k].sufficient_degree =
        no_harder ? std::optional(quadrature_degree(integrals[k], form.scope())) : std::nullopt;
    integrals[k].integrand = integrands[k];
  }
  return {integrals, std::move(scope)};
}

// Puts a value in the place of a terminal, and its derivatives in the places of the terminal's.
class Replacement {
 public:
  Replacement(std::string_view operation, const Form& form, const Expr& terminal, const Expr& value) {
    require_same_shape(operation, terminal, value);
    merged(form.scope(), terminal.scope());
    NodeMap<Node> undifferentiated;
    for (std::size_t k = 0; k < terminal.entries().size(); ++k) {
      const Node &old_entry = terminal.entries()[k], &new_entry = value.entries()[k];
      const auto part = Terminal::of(old_entry);
      if (!part || part->order() > 0 || part->side != Side::none || part->source->kind == Kind::coordinate ||
          part->source->is_shape()) {
        fail("{} needs a Function, a Constant or a part of one, not an expression computed from them", operation);
      }
      if (part->source->kind == Kind::constant && value.scope().mesh) {
        fail("{}: a Constant can give way only to something that is the same everywhere", operation);
      }
      undifferentiated.emplace(old_entry, new_entry);
      no_harder &= estimate_degree(new_entry, value.scope()) <= estimate_degree(old_entry, terminal.scope());
    }
    for (const Node& node : kernels::post_order(form.integrands())) {
      const auto used = Terminal::of(node);
      const auto entry =
          used ? undifferentiated.find(Terminal{used->source, used->component}.node()) : undifferentiated.end();
      if (entry == undifferentiated.end()) continue;
      const Node derivative = differentiated(entry->second, used->derivative, form.scope());
      nodes.emplace(node, restricted({&derivative, 1}, used->side).front());
    }
  }

  std::optional<Node> operator()(const Node& node) const {
    return nodes.contains(node) ? std::optional(nodes.at(node)) : std::nullopt;
  }

  NodeMap<Node> nodes;
  bool no_harder = true;

 private:
  static Node differentiated(Node node, DerivativeOrders orders, const Scope& scope) {
    for (int axis = 0; axis < std::ssize(orders); ++axis) {
      for (int k = 0; k < orders[axis]; ++k) node = spatial_derivatives({&node, 1}, axis, scope).front();
    }
    return node;
  }
};

Form replaced(std::string_view operation, const Form& form, const Expr& terminal, const Expr& value) {
  const Replacement replacement(operation, form, terminal, value);
  const std::vector<Node> integrands = substitute(form.integrands(), replacement.nodes);
  // An argument leaves the scope when all of it is replaced.
  const auto is_all = [&](const std::optional<FunctionSpace>& space) {
    return space && space->shape() == terminal.shape();
  };
  Scope scope = form.scope();
  if (is_all(terminal.scope().test)) scope.test.reset();
  if (is_all(terminal.scope().trial)) scope.trial.reset();
  return with_integrands(form, integrands, merged(scope, value.scope()), replacement.no_harder);
}

bool has_trial_function(const Form& form) {
  const auto is_bilinear = [](const Integral& part) {
    return (part.integrand.arities() & kernels::arity::bilinear) != 0;
  };
  return std::ranges::any_of(form.integrals(), is_bilinear) || form.arity() == 2;
}

}  // namespace

Form derivative(const Form& form, const Expr& by) {
  const auto first = Terminal::of(by.entries()[0]);
  const auto in_same_function = [&](const Node& entry) { return entry->referent == first->source; };
  if (!first || first->source->kind != Kind::function || !std::ranges::all_of(by.entries(), in_same_function)) {
    fail("derivative needs a Function, or a field or component of one, unless it is given a direction");
  }
  if (has_trial_function(form))
    fail("derivative needs a functional or a linear form, but this one has a trial function");

  const FunctionSpace& space = *first->source->space;
  const Expr argument = form.arity() == 0 ? Expr(TestFunction(space)) : Expr(TrialFunction(space));
  std::vector<Node> direction;
  for (const Node& entry : by.entries()) direction.push_back(argument.entries()[Terminal::of(entry)->component]);
  return derivative(form, by, {by.shape(), direction, argument.scope()});
}

Form derivative(const Form& form, const Expr& by, const Expr& direction) {
  const Replacement seed("derivative", form, by, direction);
  return with_integrands(form, kernels::differentiate(form.integrands(), seed), merged(form.scope(), direction.scope()),
                         seed.no_harder);
}

Form replace(const Form& form, const Expr& terminal, const Expr& value) {
  return replaced("replace", form, terminal, value);
}

Form action(const Form& form, const Expr& value) {
  if (value.scope().test || value.scope().trial) fail("action needs a value without test or trial functions");
  if (has_trial_function(form)) return replaced("action", form, TrialFunction(form.trial_space()), value);
  if (form.arity() == 0) fail("action needs a form with a test function");
  return replaced("action", form, TestFunction(form.test_space()), value);
}

Form adjoint(const Form& form) {
  if (form.arity() != 2) fail("adjoint needs a bilinear form, but this one has {} arguments", form.arity());
  const auto swap_arguments = [](const Node& node, std::vector<Node> operands) {
    auto terminal = Terminal::of(node);
    if (!terminal || terminal->source->kind > Kind::trial) return rebuilt(node, std::move(operands));
    terminal->source = Source::shared(terminal->source->kind == Kind::test ? Kind::trial : Kind::test);
    return terminal->node();
  };
  return with_integrands(form, kernels::rewrite(form.integrands(), swap_arguments),
                         {form.scope().mesh, form.trial_space(), form.test_space()}, true);
}

Form lhs(const Form& form) {
  // The part that is linear in the trial function is the derivative by it, in its own direction.
  const TrialFunction trial(form.trial_space());
  return derivative(form, trial, trial);
}

Form rhs(const Form& form) {
  if (!form.scope().test) fail("rhs needs a form with a test function");
  if (!form.scope().trial) return -form;
  const TrialFunction trial(*form.scope().trial);
  const Expr zero(trial.shape(), std::vector(trial.entries().size(), kernels::literal(0)), {});
  return -replaced("rhs", form, trial, zero);
}

}  // namespace weft
