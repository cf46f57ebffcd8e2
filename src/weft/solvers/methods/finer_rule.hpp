#pragma once

#include <weft/forms/language/degree.hpp>

#include <algorithm>

namespace weft::solvers {

/// The quadrature degree of a form's integrals, raised by `extra` as far as there are rules.
inline int degree_of(const Form& form, int extra = 0) {
  constexpr int finest_in_3d = 40;
  int degree = 0;
  for (const Integral& part : form.integrals()) {
    if (const auto required = required_degree(part.integrand, form.scope())) return *required;
    degree = std::max(degree, quadrature_degree(part, form.scope()));
  }
  return form.mesh().dimension() < 3 ? degree + extra : std::max(degree, std::min(degree + extra, finest_in_3d));
}

}  // namespace weft::solvers
