#pragma once

#include <weft/forms/spaces/function_space.hpp>
#include <weft/op2/dat.hpp>

#include <cstdint>

namespace weft {

/// Sets the unknowns of `space` in `target` to uniform draws from [low, high). Each is a hash of the seed, its
/// component, its entity's input vertex numbers and its place in that entity, so no partition or ordering shows.
void fill_random(const FunctionSpace& space, const op2::Dat<double>& target, std::uint64_t seed, double low,
                 double high);

}  // namespace weft
