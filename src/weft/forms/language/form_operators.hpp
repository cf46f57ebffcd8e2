#pragma once

#include <weft/forms/language/form.hpp>

namespace weft {

/// The Gateaux derivative by a Function, or by a field or component of one. Its direction is the next argument on
/// the Function's whole space: the test function for a functional, and the trial function for a linear form.
Form derivative(const Form& form, const Expr& by);

/// The same in a given direction. Here `by` may also be a Constant.
Form derivative(const Form& form, const Expr& by, const Expr& direction);

/// The form with `value` in place of its last argument.
Form action(const Form& form, const Expr& value);

/// The bilinear form with its arguments swapped, whose matrix is the transpose.
Form adjoint(const Form& form);

/// The form with `value` in place of a Function, Constant or argument.
Form replace(const Form& form, const Expr& terminal, const Expr& value);

/// The bilinear terms, and minus the linear ones, so that `F == 0` says `lhs(F) == rhs(F)`.
Form lhs(const Form& form);
Form rhs(const Form& form);

}  // namespace weft
