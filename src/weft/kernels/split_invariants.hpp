#pragma once

#include <weft/kernels/kernel.hpp>

#include <cstdint>
#include <vector>

// A kernel that is linear in one argument, the factor, often runs many times while only that changes. What does not
// depend on it can then be computed once and stored.
namespace weft::kernels {

enum class StoredValues : std::uint8_t {
  operands,  ///< all that meets the factor's values, as it stands: an inverse Jacobian and a determinant
  tensors,   ///< the matrix at each point from those values to the test function's: a metric tensor
};

struct SplitKernel {
  Kernel prepare;  ///< writes the values to its first parameter, in place of the result
  Kernel apply;    ///< reads them from a further, last parameter
};

/// What depends on no arguments but `shared` ones, which are the same for all elements, is not stored.
SplitKernel split_invariants(const Kernel& kernel, int factor, const std::vector<int>& shared, StoredValues values);

/// The same for what is common to all entries of the result.
SplitKernel split_at_tensor(const Kernel& kernel, const std::vector<int>& shared);

}  // namespace weft::kernels
