#pragma once

#include <weft/solvers/backend/handle.hpp>
#include <weft/solvers/methods/fields.hpp>

#include <petscpc.h>

#include <vector>

// Tests of direct solves that do not depend on the units of unknowns and equations. All are collective.
namespace weft::solvers {

/// Sets `result` to b - A x.
void compute_residual(Mat matrix, Vec x, Vec b, Vec result);

using Product = PetscErrorCode (*)(Mat, Vec, Vec);  ///< MatMult or MatMultTranspose

/// Random factors keep terms from cancelling, so this gives about a quarter of |A| |x|, up to signs.
void multiply_without_cancellation(Mat matrix, Vec x, Vec result, Product multiply = MatMult);

/// The size of a product beside that of its terms, in the field where that is largest.
double uncancelled(Mat matrix, Product multiply, Vec x, const FieldNorms& norms);

/// About how large the terms of A x are, in each field's equations, before they cancel.
std::vector<double> term_sizes(Mat matrix, Vec x, const FieldNorms& norms);

/// Whether rounding the entries of a factored matrix could change solutions entirely.
bool is_singular(Mat matrix, PC factors, const FieldNorms& norms);

/// Improves a solution by iterative refinement, until each field's equations hold to rounding or it stops gaining.
/// Returns whether they hold at least nearly so.
bool refine(Mat matrix, PC factors, Vec b, Vec x, const FieldNorms& norms);

}  // namespace weft::solvers
