#pragma once

#include <weft/forms/spaces/function_space.hpp>

#include <span>
#include <vector>

namespace weft {

/// The values of a function in some of this rank's cells, with shape (places, components). `unknowns` are those of the
/// whole space. Collective.
std::vector<double> values_at(const FunctionSpace& space, const op2::Dat<double>& unknowns,
                              std::span<const PointInCell> places);

/// The transpose: adds each basis function's values at the places, times `strengths` of that shape. Collective.
void add_at(const FunctionSpace& space, const op2::Dat<double>& unknowns, std::span<const PointInCell> places,
            std::span<const double> strengths);

}  // namespace weft
