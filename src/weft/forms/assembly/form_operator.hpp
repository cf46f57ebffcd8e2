#pragma once

#include <weft/forms/assembly/vector.hpp>
#include <weft/forms/language/form.hpp>

#include <memory>

namespace weft {

enum class Evaluation : std::uint8_t {
  element_matrices,  ///< stored for each cell and facet, and computed again when something in the form has changed
  matrix_free,       ///< the form's action, in whichever of the next two ways should be faster
  recomputed,        ///< all of it anew for each product, which stores nothing
  stored_at_points,  ///< from the geometry and coefficients at each point, which are stored like element matrices
};

/// The matrix of a bilinear form without its assembly, and without conditions. It follows the current values of the
/// form's functions and constants. It is a handle, and all calls are collective.
class FormOperator {
 public:
  FormOperator(const Form& bilinear, Evaluation evaluation);

  /// These overwrite `result`. `x` is a whole function of the trial space, or for the transpose of the test space.
  void multiply(const Function& x, const Vector& result) const;
  void multiply_transpose(const Function& x, const Vector& result) const;
  void diagonal(const Vector& result) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace weft
