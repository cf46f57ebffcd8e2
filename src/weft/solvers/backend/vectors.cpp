#include <weft/solvers/backend/vectors.hpp>

#include <weft/base/communicator.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace weft::solvers {

Handle<Vec> vec_over(const op2::Dat<double>& layout, const double* values) {
  const PetscInt block = layout.dim(), local = block * layout.set().size();
  const auto global = static_cast<PetscInt>(block * layout.set().global_size());
  return Handle<Vec>([&](Vec* vec) {
    return world().size() == 1 ? VecCreateSeqWithArray(world().handle(), block, local, values, vec)
                               : VecCreateMPIWithArray(world().handle(), block, local, global, values, vec);
  });
}

Handle<Vec> vec_like(Vec layout) {
  return Handle<Vec>([&](Vec* vec) { return VecDuplicate(layout, vec); });
}

Handle<Vec> vec_of(const op2::Dat<double>& dat) {
  Handle<Vec> vec = vec_like(vec_over(dat, nullptr));
  copy(dat, vec);
  return vec;
}

Handle<Vec> vec_of(const op2::Dat<double>& dat, std::span<const std::int32_t> indices) {
  Handle<Vec> vec([](Vec* made) { return VecCreate(world().handle(), made); });
  PETSC_TRY(VecSetSizes(vec, indices.size(), PETSC_DETERMINE));
  PETSC_TRY(VecSetType(vec, VECSTANDARD));
  const auto values = dat.read();
  std::ranges::transform(indices, VecView<double>(vec).begin(), [&](std::int32_t i) { return values[i]; });
  return vec;
}

template <class T>
VecView<T>::VecView(Vec vec) : vec_(vec) {
  PetscInt size = 0;
  T* values = nullptr;
  PETSC_TRY(VecGetLocalSize(vec, &size));
  if constexpr (std::is_const_v<T>) {
    PETSC_TRY(VecGetArrayRead(vec, &values));
  } else {
    PETSC_TRY(VecGetArray(vec, &values));
  }
  std::span<T>::operator=({values, static_cast<std::size_t>(size)});
}

template <class T>
VecView<T>::~VecView() {
  T* values = this->data();
  if constexpr (std::is_const_v<T>) {
    (void)VecRestoreArrayRead(vec_, &values);
  } else {
    (void)VecRestoreArray(vec_, &values);
  }
}

template class VecView<double>;
template class VecView<const double>;

void copy(const op2::Dat<double>& from, Vec to) {
  const VecView<double> target(to);
  std::ranges::copy(from.read(), target.begin());
}

void copy(Vec from, const op2::Dat<double>& to) {
  const auto target = to.write();
  std::ranges::copy(VecView<const double>(from), target.begin());
}

void multiply_into(Mat matrix, const op2::Dat<double>& x, const op2::Dat<double>& result) {
  const auto input = x.read();
  const auto output = result.write();
  PETSC_TRY(MatMult(matrix, vec_over(x, input.data()), vec_over(result, output.data())));
}

double norm(Vec vec) {
  PetscReal length = 0;
  PETSC_TRY(VecNorm(vec, NORM_2, &length));
  return length;
}

double dot_product(Vec a, Vec b) {
  PetscScalar product = 0;
  PETSC_TRY(VecDot(a, b, &product));
  return product;
}

bool is_finite(Vec vec) {
  return !world().any(!std::ranges::all_of(VecView<const double>(vec), [](double x) { return std::isfinite(x); }));
}

void scale_randomly(Vec vec) {
  std::mt19937_64 random(world().rank());
  for (double& value : VecView<double>(vec))
    value *= static_cast<double>(static_cast<std::int64_t>(random())) * 0x1p-63;
}

}  // namespace weft::solvers
