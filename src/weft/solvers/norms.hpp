#pragma once

#include <weft/forms/language/form.hpp>

#include <cstdint>

// Everything here is collective.
namespace weft {

/// Each but L2 adds the square of a derivative, taken cell by cell, to that of the value.
enum class Norm : std::uint8_t { L2, H1, Hdiv, Hcurl };

double norm(const Expr& value, Norm kind = Norm::L2, const Measure& measure = dx);

/// The norm of the difference. Unless the measure gives a degree, the rule is finer than norm()'s: an approximation is
/// often far better at the points of the rule that suits it than between them.
double errornorm(const Expr& exact, const Expr& approximation, Norm kind = Norm::L2, const Measure& measure = dx);

}  // namespace weft
