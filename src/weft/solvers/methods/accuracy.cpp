#include <weft/solvers/methods/accuracy.hpp>

#include <weft/solvers/backend/vectors.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace weft::solvers {
namespace {

constexpr double clearly_regular = 1e5, singular = 1e13;  // growths of a probe

// Replaces the probe z by inv(A) |A| |z|, with its own signs in the middle, and tells whether that looks singular.
// `harmless` is the growth up to which it does not.
bool blows_up(Mat matrix, PC factors, const FieldNorms& norms, Vec probe, double harmless) {
  const Handle<Vec> image = vec_like(probe), residual = vec_like(probe);
  PETSC_TRY(VecScale(probe, 1 / norm(probe)));
  const std::vector<double> before = norms(probe);
  multiply_without_cancellation(matrix, probe, image);
  std::ranges::transform(VecView<const double>(image), VecView<const double>(probe), VecView<double>(image).begin(),
                         [](double magnitude, double sign) { return std::copysign(magnitude, sign); });
  PETSC_TRY(PCApply(factors, image, probe));
  const std::vector<double> after = norms(probe);
  const auto growth = [&](int k) { return before[k] == 0 ? 0 : after[k] / before[k]; };
  const int field = std::ranges::max(std::views::iota(0, norms.count()), {}, growth);
  if (!(growth(field) < harmless)) return true;
  if (growth(field) < clearly_regular) return false;

  // Factors with large rounding errors stand for a matrix that is less singular, but then refinement gains nothing.
  compute_residual(matrix, probe, image, residual);
  PETSC_TRY(PCApply(factors, residual, image));
  return norms(image)[field] > after[field] / 2;
}

}  // namespace

void compute_residual(Mat matrix, Vec x, Vec b, Vec result) {
  PETSC_TRY(MatMult(matrix, x, result));
  PETSC_TRY(VecAYPX(result, -1, b));
}

void multiply_without_cancellation(Mat matrix, Vec x, Vec result, Product multiply) {
  const Handle<Vec> scaled = vec_like(x);
  PETSC_TRY(VecCopy(x, scaled));
  scale_randomly(scaled);
  PETSC_TRY(multiply(matrix, scaled, result));
}

double uncancelled(Mat matrix, Product multiply, Vec x, const FieldNorms& norms) {
  const Handle<Vec> product = vec_like(x), terms = vec_like(x);
  PETSC_TRY(multiply(matrix, x, product));
  multiply_without_cancellation(matrix, x, terms, multiply);
  const std::vector<double> left_over = norms(product), sizes = norms(terms);
  double largest = 0;
  for (int k = 0; k < norms.count(); ++k) {
    if (left_over[k] > 0) largest = std::max(largest, left_over[k] / sizes[k]);
  }
  return largest;
}

std::vector<double> term_sizes(Mat matrix, Vec x, const FieldNorms& norms) {
  const Handle<Vec> terms = vec_like(x);
  multiply_without_cancellation(matrix, x, terms);
  return norms(terms);
}

// A power iteration for the spectral radius of |inv(A)| |A|, which is the condition number under the best scaling.
// Pivots cannot tell: rounding leaves those of a singular matrix as large as legitimate ones in other units.
bool is_singular(Mat matrix, PC factors, const FieldNorms& norms) {
  constexpr int steps = 5;
  const Handle<Vec> probe([&](Vec* vec) { return MatCreateVecs(matrix, vec, nullptr); });
  PETSC_TRY(VecSet(probe, 1));
  // The first step may miss most of a null vector, and units may inflate the first few.
  if (!blows_up(matrix, factors, norms, probe, clearly_regular)) return false;
  for (int step = 0, quiet_in_a_row = 0; step < steps && std::isfinite(norm(probe)); ++step) {
    quiet_in_a_row = blows_up(matrix, factors, norms, probe, singular) ? 0 : quiet_in_a_row + 1;
    if (quiet_in_a_row == 2) return false;
  }
  return true;
}

bool refine(Mat matrix, PC factors, Vec b, Vec x, const FieldNorms& norms) {
  constexpr double rounding = 1e-14, tolerable = 1e-9;
  constexpr int most_steps = 20;
  const Handle<Vec> residual = vec_like(b), correction = vec_like(x);
  const std::vector<double> loads = norms(b);
  // A field whose exact values are zero shrinks with each step, and its residual with it.
  std::vector<double> largest_terms(norms.count());
  double previous = std::numeric_limits<double>::infinity();
  for (int step = 0;; ++step) {
    compute_residual(matrix, x, b, residual);
    const std::vector<double> residuals = norms(residual), terms = term_sizes(matrix, x, norms);
    double backward_error = 0;
    bool holds = true;
    for (int k = 0; k < norms.count(); ++k) {
      if (residuals[k] > 0) backward_error = std::max(backward_error, residuals[k] / (terms[k] + loads[k]));
      largest_terms[k] = std::max(largest_terms[k], terms[k] + loads[k]);
      holds = holds && residuals[k] <= tolerable * largest_terms[k];
    }
    if (step == most_steps || (holds && (backward_error <= rounding || backward_error > previous / 2))) return holds;
    previous = backward_error;
    PETSC_TRY(PCApply(factors, residual, correction));
    PETSC_TRY(VecAXPY(x, 1, correction));
  }
}

}  // namespace weft::solvers
