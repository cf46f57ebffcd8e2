#pragma once

#include <weft/kernels/kernel.hpp>

// Each pass is in the file of its name. A store's free indices are called its argument indices, after the test and
// trial functions that they count in a form.
namespace weft::kernels {

/// Drops each index, and the choice of slice, that a table does not vary with. A table of zeros thus takes its terms
/// with it, and the Jacobian of an affine cell leaves the quadrature loop.
Kernel fold_tables(const Kernel& kernel);

/// Merges sub-expressions that differ only in the order of commuting operands; hash-consing has merged the rest.
Kernel share_subexpressions(const Kernel& kernel);

/// Rewrites sums as argument factors times coefficients that are free of argument indices.
Kernel factorise_arguments(const Kernel& kernel);

/// Lets a store that is the transpose of an earlier one reuse its values.
Kernel share_transposes(const Kernel& kernel);

/// Applies tables that are products one factor at a time, where that saves flops. Derivatives are then taken between
/// the values at the points if that saves more.
Kernel factorise_sums(const Kernel& kernel);

/// Does as much of a sum at compile time as its coefficients allow, where that saves flops.
Kernel pre_evaluate(const Kernel& kernel);

/// Turns evaluating a function at points and integrating it again, as in the action of a mass matrix, into one product
/// with a matrix that is known at compile time, where that saves flops.
Kernel swap_sums(const Kernel& kernel);

/// Turns the sum over points in a large block of a matrix into a product of matrices, and notices if that is symmetric.
Kernel form_matrix_products(const Kernel& kernel);

/// Takes the determinant out of products with an inverse Jacobian, where that saves flops.
Kernel defer_determinants(const Kernel& kernel);

/// Regroups products so that their parts leave the loops they do not vary in, and shares reciprocals.
Kernel hoist_invariants(const Kernel& kernel);

/// Gives each matrix block a loop nest of its own, ordered so that one line of sums stays in registers.
Kernel split_loops(const Kernel& kernel);

/// Writes loops out under a budget, which turns tables into literals and exposes their zeros and symmetries.
Kernel unroll_loops(const Kernel& kernel);

/// Drops the increments by zero, so that nothing is scattered for them.
Kernel eliminate_zero_stores(const Kernel& kernel);

}  // namespace weft::kernels
