#pragma once

#include <weft/forms/assembly/function.hpp>

#include <vector>

// Bases for the null spaces in SolverOptions. Given a part of a space, they are functions of the whole space that are
// zero outside the part. All calls are collective.
namespace weft {

/// One constant function for each component.
std::vector<Function> constant_modes(const FunctionSpace& space);

/// The translations and then the rotations of a displacement, on the mesh as it is now: 3 in 2D and 6 in 3D.
std::vector<Function> rigid_body_modes(const FunctionSpace& space);

}  // namespace weft
