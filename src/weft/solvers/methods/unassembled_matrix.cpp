#include <weft/solvers/methods/unassembled_matrix.hpp>

#include <weft/solvers/backend/shell_matrix.hpp>
#include <weft/solvers/methods/non_finite.hpp>

#include <algorithm>
#include <utility>

namespace weft::solvers {
namespace {

// Loops need room for ghosts, which PETSc's vectors lack, so each product copies once on each side.
struct ConstrainedOperator {
  void multiply(bool transposed, std::span<const double> x, std::span<double> y) const {
    {
      const auto values = input.dat().write();
      std::ranges::copy(x, values.begin());
      for (const std::int32_t i : constrained) values[i] = 0;
      if (reduction) reduction->expand(values);
    }
    transposed ? unconstrained.multiply_transpose(input, output) : unconstrained.multiply(input, output);
    std::ranges::copy(output.dat().read(), y.begin());
    if (reduction) reduction->reduce(y);
    for (const std::int32_t i : constrained) y[i] = x[i];
  }

  void diagonal(std::span<double> entries) const {
    unconstrained.diagonal(output);
    std::ranges::copy(output.dat().read(), entries.begin());
    for (const std::int32_t i : constrained) entries[i] = 1;
  }

  FormOperator unconstrained;
  Function input;
  Vector output;
  std::vector<std::int32_t> constrained;
  std::shared_ptr<const Reduction> reduction;
};

Handle<Mat> shell_of(ConstrainedOperator given) {
  const auto matrix = std::make_shared<const ConstrainedOperator>(std::move(given));
  const Layout& layout = matrix->input.space().layout();
  return shell_matrix(layout, layout,
                      {.multiply = [matrix](auto x, auto y) { matrix->multiply(false, x, y); },
                       .multiply_transpose = [matrix](auto x, auto y) { matrix->multiply(true, x, y); },
                       .diagonal = [matrix](auto entries) { matrix->diagonal(entries); }});
}

}  // namespace

UnassembledMatrix::UnassembledMatrix(const Form& form, Evaluation evaluation, std::vector<std::int32_t> constrained,
                                     std::shared_ptr<const Reduction> reduction, std::string name)
    : form_(form),
      evaluation_(evaluation),
      reduction_(std::move(reduction)),
      name_(std::move(name)),
      unconstrained_(form, evaluation),
      input_(form.test_space()),
      output_(form.test_space()),
      mat_(shell_of({unconstrained_, input_, output_, std::move(constrained), reduction_})) {}

void UnassembledMatrix::update() {
  const std::uint64_t version = input_version(form_);
  if (version_ == version) return;
  mark_changed(mat_);
  if (evaluation_ == Evaluation::element_matrices) ++assemblies_;
  // No row sum over a NaN or an infinity is finite.
  std::ranges::fill(input_.dat().write(), 1.0);
  unconstrained_.multiply(input_, output_);
  require_finite(output_.space(), output_.dat(), name_);
  version_ = version;
}

}  // namespace weft::solvers
