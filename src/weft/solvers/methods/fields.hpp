#pragma once

#include <weft/forms/spaces/function_space.hpp>

#include <petscvec.h>

#include <cstdint>
#include <vector>

namespace weft::solvers {

/// The fields of a mixed space, the components (or rows) of a vector (or tensor) space, or a scalar space itself.
std::vector<FunctionSpace> fields_of(const FunctionSpace& space);

/// Measures vectors field by field, since a sum over different units would be blind to all but the largest.
class FieldNorms {
 public:
  /// For any vector, as one field.
  FieldNorms() = default;
  explicit FieldNorms(const FunctionSpace& space);

  int count() const { return count_; }

  /// The 2-norm of each field. Collective.
  std::vector<double> operator()(Vec vec) const;

  /// Sets one field's entries to zero.
  void clear(int field, Vec vec) const;

 private:
  int count_ = 1;
  std::vector<std::int32_t> field_of_unknown_;  // empty if there is one field
};

}  // namespace weft::solvers
