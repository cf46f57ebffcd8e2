#include <weft/solvers/methods/pencil.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/solvers/backend/matrix_storage.hpp>
#include <weft/solvers/backend/vectors.hpp>
#include <weft/solvers/methods/non_finite.hpp>

#include <algorithm>
#include <cmath>

namespace weft::solvers {
namespace {

std::vector<std::int32_t> free_unknowns(const FunctionSpace& space, const Constraints& constraints) {
  std::vector<std::int32_t> unknowns;
  std::ranges::set_difference(space.owned_unknowns(), constraints.unknowns(), std::back_inserter(unknowns));
  return unknowns;
}

Handle<Mat> matrix_on(const std::vector<std::int32_t>& unknowns, const Reduction* reduction, const Form& form,
                      std::string_view name) {
  const Matrix whole = assemble_matrix(form);
  require_finite(whole, form, name);
  PetscInt first = 0;
  PETSC_TRY(MatGetOwnershipRange(whole.storage().mat(), &first, nullptr));
  std::vector<PetscInt> rows(unknowns.begin(), unknowns.end());
  for (PetscInt& row : rows) row += first;
  const Handle<IS> set(
      [&](IS* is) { return ISCreateGeneral(world().handle(), rows.size(), rows.data(), PETSC_COPY_VALUES, is); });
  const auto part_of = [&](Mat matrix) {
    return Handle<Mat>([&](Mat* part) { return MatCreateSubMatrix(matrix, set, set, MAT_INITIAL_MATRIX, part); });
  };
  return reduction != nullptr ? part_of(reduction->reduced(whole.storage().mat())) : part_of(whole.storage().mat());
}

// Row by row, so that a field in small units counts too.
bool is_symmetric(Mat matrix) {
  constexpr double rounding = 1e-12;
  const Handle<Vec> probe([&](Vec* vec) { return MatCreateVecs(matrix, vec, nullptr); });
  const Handle<Vec> image = vec_like(probe), mirrored = vec_like(probe), largest = vec_like(probe);
  PETSC_TRY(VecSet(probe, 1));
  scale_randomly(probe);
  PETSC_TRY(MatMult(matrix, probe, image));
  PETSC_TRY(MatMultTranspose(matrix, probe, mirrored));
  PETSC_TRY(VecAXPY(image, -1, mirrored));
  PETSC_TRY(MatGetRowMaxAbs(matrix, largest, nullptr));
  const auto is_small = [](double difference, double entry) { return std::abs(difference) <= rounding * entry; };
  return !world().any(!std::ranges::equal(VecView<const double>(image), VecView<const double>(largest), is_small));
}

}  // namespace

Pencil::Pencil(const Form& a, const Form& m, const Conditions& conditions)
    : space_(a.test_space()),
      constraints_(space_, conditions.dirichlet(), Reduction::of(space_, conditions)),
      free_(free_unknowns(space_, constraints_)),
      size_(world().sum<std::int64_t>(std::ssize(free_))),
      a_(matrix_on(free_, constraints_.reduction().get(), a, "the matrix on the left")),
      m_(matrix_on(free_, constraints_.reduction().get(), m, "the matrix on the right")) {
  constraints_.evaluate();
  if (!constraints_.are_homogeneous()) fail("the conditions of an eigenproblem must have the value zero");
  PETSC_TRY(MatNorm(a_, NORM_INFINITY, &a_norm_));
  PETSC_TRY(MatNorm(m_, NORM_INFINITY, &m_norm_));
  if (size_ > 0 && m_norm_ == 0) fail("the form on the right of an eigenproblem is zero on all free unknowns");
}

bool Pencil::is_self_adjoint() const {
  const Handle<Vec> diagonal = new_vec();
  PetscReal least = 0;
  PETSC_TRY(MatGetDiagonal(m_, diagonal));
  PETSC_TRY(VecMin(diagonal, nullptr, &least));
  return least >= 0 && is_symmetric(a_) && is_symmetric(m_);
}

bool Pencil::is_exhausted_by(const std::vector<Vec>& vectors) const {
  constexpr double rounding = 1e-12;
  const Handle<Vec> probe = new_vec(), image = new_vec();
  // Each unknown gets a like share of the probe's mass, so that a field in small units counts too.
  PETSC_TRY(MatGetDiagonal(m_, probe));
  for (const VecView<double> entries(probe); double& entry : entries) entry = entry > 0 ? 1 / std::sqrt(entry) : 0;
  scale_randomly(probe);
  PETSC_TRY(MatMult(m_, probe, image));
  const double mass = dot_product(probe, image);
  for (Vec vector : vectors) PETSC_TRY(VecAXPY(probe, -dot_product(vector, image), vector));
  PETSC_TRY(MatMult(m_, probe, image));
  return std::abs(dot_product(probe, image)) <= rounding * mass;
}

double Pencil::backward_error(std::complex<double> value, Vec real, Vec imaginary) const {
  const Handle<Vec> scaled = new_vec(), residual = new_vec();
  // The real part of (A - value M) (p + i sign q).
  const auto part = [&](Vec p, double sign, Vec q) {
    PETSC_TRY(VecAXPBYPCZ(scaled, -value.real(), sign * value.imag(), 0, p, q));
    PETSC_TRY(MatMult(m_, scaled, residual));
    PETSC_TRY(MatMultAdd(a_, p, residual, residual));
    return norm(residual);
  };
  const double real_part = part(real, 1, imaginary), real_length = norm(real);
  return std::hypot(real_part, part(imaginary, -1, real)) /
         ((a_norm_ + std::abs(value) * m_norm_) * std::hypot(real_length, norm(imaginary)));
}

Handle<Vec> Pencil::new_vec() const {
  return Handle<Vec>([&](Vec* vec) { return MatCreateVecs(a_, vec, nullptr); });
}

Function Pencil::function_of(Vec vec, const std::string& name) const {
  Function function(space_, name);
  const VecView<const double> from(vec);
  const auto to = function.dat().write();
  for (std::size_t i = 0; i < free_.size(); ++i) to[free_[i]] = from[i];
  constraints_.impose(to);
  return function;
}

}  // namespace weft::solvers
