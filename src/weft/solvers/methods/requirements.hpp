#pragma once

#include <weft/forms/language/form.hpp>

#include <string_view>

// Checks of what solvers are given. Their messages call each thing by its role.
namespace weft::solvers {

void require_same_space(const FunctionSpace& a, std::string_view role_of_a, const FunctionSpace& b,
                        std::string_view role_of_b);

/// Throws unless the form has this arity and all its arguments are in the space of the unknown.
void require_form_on(const FunctionSpace& unknown, const Form& form, int arity, std::string_view role);

}  // namespace weft::solvers
