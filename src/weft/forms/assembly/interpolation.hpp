#pragma once

#include <weft/forms/assembly/function.hpp>

#include <functional>
#include <vector>

// The ways in which unknowns get values from expressions and callables. All are collective.
namespace weft {

/// Throws unless `value` can be interpolated into `space`; `operation` names the user's call. A scalar that is the same
/// everywhere is repeated for all components.
Expr checked_value(std::string_view operation, const FunctionSpace& space, const Expr& value);

/// Writes a checked value to the unknowns of `space` in `target`, which holds those of the whole space. Where
/// the value jumps, an unknown gets the mean over the cells that share it.
void interpolate(const Expr& value, const FunctionSpace& space, const op2::Dat<double>& target);

/// The same for some cells of each block only. The value must not read `target`.
void interpolate_on(const std::vector<op2::Subset>& cells, const Expr& value, const FunctionSpace& space,
                    const op2::Dat<double>& target);

/// The values of a callable for `space`, as new functions. It is called at the nodes that `nodes_of` gives for each
/// field's scalar space. Given `inside`, the same function for points just inside the cells, each cell takes its own
/// side of a jump along its facets, unless the field is continuous.
Expr sampled(const PointFunction& value, const FunctionSpace& space,
             const std::function<op2::Subset(const FunctionSpace&)>& nodes_of, const PointFunction* inside = nullptr);

}  // namespace weft
