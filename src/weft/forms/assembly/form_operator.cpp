#include <weft/forms/assembly/form_operator.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/assembly/assemble.hpp>
#include <weft/forms/assembly/product_loops.hpp>
#include <weft/forms/language/form_operators.hpp>
#include <weft/kernels/target.hpp>
#include <weft/op2/offload/current_device.hpp>

#include <array>

namespace weft {

class FormOperator::State {
 public:
  State(Form bilinear, Evaluation evaluation) : form(std::move(bilinear)), evaluation_(evaluation) {}

  void apply(const Function& x, const Vector& result, bool transposed) {
    const FunctionSpace &in = transposed ? form.test_space() : form.trial_space(),
                        &out = transposed ? form.trial_space() : form.test_space();
    if (x.space() != in || result.space() != out) {
      fail("this product needs a whole function of {} and a vector of {}, on the form's mesh", to_string(in.element()),
           to_string(out.element()));
    }
    require_apart(x, result);
    require_unread(form, result);
    WideData wide(form.mesh());
    std::vector<op2::KernelLoop> loops;
    for (const ProductLoop& loop : prepared(transposed)) loops.push_back(loop.product(x, result, transposed, wide));
    result.dat().zero();
    op2::par_loops(wide.around(loops));
  }

  const Form form;

 private:
  struct Direction {
    std::vector<ProductLoop> loops;
    // Stored values suit one width of vectors or one device, and kernels may count on upright columns.
    std::tuple<const kernels::Target*, int, bool> made_for;
    std::optional<std::uint64_t> version;
  };

  const std::vector<ProductLoop>& prepared(bool transposed) {
    const bool needs_adjoint = transposed && evaluation_ != Evaluation::element_matrices;
    Direction& direction = directions_[needs_adjoint ? 1 : 0];
    if (const decltype(direction.made_for) now(&kernels::host_target(), op2::device_assignment(),
                                               form.mesh().is_upright());
        direction.made_for != now) {
      direction = {};  // so that the old values and the new do not need room together
      direction = {product_loops(needs_adjoint ? adjoint(form) : form, evaluation_), now};
    }
    if (const std::uint64_t version = input_version(form); direction.version != version) {
      WideData wide(form.mesh());
      std::vector<op2::KernelLoop> preparations;
      for (const ProductLoop& loop : direction.loops) {
        if (loop.stored) preparations.push_back(loop.preparation(wide));
      }
      op2::par_loops(wide.around(preparations));
      direction.version = version;
    }
    return direction.loops;
  }

  Evaluation evaluation_;
  std::array<Direction, 2> directions_;
};

FormOperator::FormOperator(const Form& bilinear, Evaluation evaluation)
    : state_(std::make_shared<State>(bilinear, evaluation)) {
  require_arity(bilinear, 2, "the form of an operator");
}

void FormOperator::multiply(const Function& x, const Vector& result) const { state_->apply(x, result, false); }
void FormOperator::multiply_transpose(const Function& x, const Vector& result) const { state_->apply(x, result, true); }
void FormOperator::diagonal(const Vector& result) const { assemble_diagonal(state_->form, result); }

}  // namespace weft
