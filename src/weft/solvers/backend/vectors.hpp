#pragma once

#include <weft/op2/dat.hpp>
#include <weft/solvers/backend/handle.hpp>

#include <petscmat.h>

#include <span>
#include <type_traits>

// Collective, but for the views.
namespace weft::solvers {

/// A Vec with the layout of a Dat, over memory that must outlast its use.
Handle<Vec> vec_over(const op2::Dat<double>& layout, const double* values);

/// A new Vec of zeros with the layout of another.
Handle<Vec> vec_like(Vec layout);

/// A new Vec with a copy of this rank's values of a Dat, or of some of them.
Handle<Vec> vec_of(const op2::Dat<double>& dat);
Handle<Vec> vec_of(const op2::Dat<double>& dat, std::span<const std::int32_t> indices);

/// This rank's values of a Vec, to read (const double) or to write, until the end of the scope.
template <class T>
class VecView : public std::span<T> {
 public:
  explicit VecView(Vec vec);
  VecView(const VecView&) = delete;
  VecView& operator=(const VecView&) = delete;
  ~VecView();

 private:
  Vec vec_;
};

void copy(const op2::Dat<double>& from, Vec to);
void copy(Vec from, const op2::Dat<double>& to);

void multiply_into(Mat matrix, const op2::Dat<double>& x, const op2::Dat<double>& result);

double norm(Vec vec);
double dot_product(Vec a, Vec b);
bool is_finite(Vec vec);

/// Multiplies each entry by a number in (-1, 1) that is random, but always the same.
void scale_randomly(Vec vec);

}  // namespace weft::solvers
