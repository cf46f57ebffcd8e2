#pragma once

#include <weft/forms/spaces/function_space.hpp>
#include <weft/solvers/backend/options.hpp>

#include <petscpc.h>

#include <vector>

namespace weft::solvers {

/// The fields that make up one split.
using Split = std::vector<FunctionSpace>;

/// One split for each of fields_of(space), unless options such as `-pc_fieldsplit_0_fields 0,2` group them.
std::vector<Split> choose_splits(const FunctionSpace& space, Options& options);

/// Hands the splits to a field-split preconditioner, named by their numbers. Collective.
void set_splits(PC pc, const std::vector<Split>& splits);

/// The preconditioners of the splits, once `pc` is set up.
std::vector<PC> split_preconditioners(PC pc);

}  // namespace weft::solvers
