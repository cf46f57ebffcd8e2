#include <weft/forms/assembly/product_loops.hpp>

#include <weft/base/fail.hpp>
#include <weft/base/recent_cache.hpp>
#include <weft/forms/language/form_operators.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/split_invariants.hpp>
#include <weft/op2/ir_kernel_state.hpp>

#include <fmt/format.h>

namespace weft {
namespace {

using kernels::Kernel;
using kernels::StoredValues;

// Storing costs memory, and time after each change of the form, so it has to gain this much.
constexpr double least_gain_by_storing = 1.125;

op2::IrKernel product_kernel(int rows, int columns, bool transposed) {
  static RecentCache<op2::IrKernel> known(64);
  return known.get(key_of(rows, columns, transposed), [&] {
    using kernels::Offset;
    const kernels::Index i(rows), j(columns), in = transposed ? i : j, out = transposed ? j : i;
    const kernels::Node product =
        sum(in, kernels::load(1, Offset::row_major({i, j})) * kernels::load(2, Offset::row_major({in})));
    const kernels::Parameter matrix{.access = op2::Access::read, .size = rows * columns, .is_interleaved = true};
    return op2::IrKernel({{{op2::Access::inc, out.extent()}, matrix, {op2::Access::read, in.extent()}},
                          {{0, Offset::row_major({out}), product}}},
                         Optimisation::noop);
  });
}

op2::IrKernel derived_kernel(const FormLoop& loop, int arity, Optimisation level, const Derivation& derivation) {
  return integral_kernel(loop.interface, arity, loop.degrees, level, TensorPart::whole, derivation);
}

ProductLoop::Stored stored_by(const op2::IrKernel& prepare, const FormLoop& loop) {
  return {prepare, ElementStore(loop.elements, prepare.state().optimised.parameters[0].size)};
}

ProductLoop element_matrix_loop(const FormLoop& loop, Optimisation level) {
  const auto keeping_result = [](Kernel kernel) {
    kernel.parameters[0] = {.access = op2::Access::write, .size = kernel.parameters[0].size, .is_interleaved = true};
    return kernel;
  };
  return {loop, std::nullopt, stored_by(derived_kernel(loop, 2, level, {"kept", keeping_result}), loop)};
}

ProductLoop action_loop(const FormLoop& loop, const Function& placeholder, Evaluation evaluation, Optimisation level) {
  ProductLoop best{loop, placeholder.dat()};
  if (evaluation == Evaluation::recomputed || (evaluation == Evaluation::matrix_free && level == Optimisation::noop))
    return best;
  int factor = -1;
  std::vector<int> shared;
  for (const auto& input : inputs_of(loop.interface.expressions())) {
    if (input->dat == placeholder.dat()) factor = loop.interface.argument_of(input);
    if (input->values) shared.push_back(loop.interface.argument_of(input));
  }
  if (loop.interface.is_on_facets()) shared.push_back(static_cast<int>(loop.interface.view_number(Side::none)->number));

  const auto half = [&](StoredValues values, Kernel kernels::SplitKernel::* which) {
    const std::string name = fmt::format("{} {} {}", which == &kernels::SplitKernel::apply ? "apply" : "prepare",
                                         static_cast<int>(values), factor);
    return derived_kernel(loop, 1, level, {name, [&](const Kernel& whole) {
                                             return split_invariants(whole, factor, shared, values).*which;
                                           }});
  };
  double lowest = evaluation == Evaluation::stored_at_points
                      ? std::numeric_limits<double>::infinity()
                      : estimated_cost(loop.kernel.state().optimised, shared) / least_gain_by_storing;
  // Unasked, it takes no more memory than an assembled matrix would, with its indices and its shared entries.
  const std::int64_t entries = std::int64_t{loop.kernel.state().optimised.parameters[0].size} *
                               loop.interface.local_size(placeholder.space().layout());
  const std::int64_t most_values =
      evaluation == Evaluation::stored_at_points ? std::numeric_limits<int>::max() : entries / 2;
  std::optional<StoredValues> chosen;
  for (const StoredValues values : {StoredValues::operands, StoredValues::tensors}) {
    const op2::IrKernel apply = half(values, &kernels::SplitKernel::apply);
    const Kernel& kernel = apply.state().optimised;
    const double cost = estimated_cost(kernel, shared);
    if (const int size = kernel.parameters.back().size; cost >= lowest || size == 0 || size > most_values) continue;
    lowest = cost;
    chosen = values;
    best.loop.kernel = apply;
  }
  if (chosen) best.stored = stored_by(half(*chosen, &kernels::SplitKernel::prepare), loop);
  return best;
}

}  // namespace

op2::KernelLoop ProductLoop::preparation(WideData& wide) const {
  op2::KernelLoop call = loop.into(stored->values.arg(op2::Access::write), wide);
  call.kernel = stored->prepare;
  call.loop.name = placeholder ? "values at points" : "element matrices";
  return call;
}

op2::KernelLoop ProductLoop::product(const Function& x, const Vector& result, bool transposed, WideData& wide) const {
  const Layout &in = x.space().layout(), &out = result.space().layout();
  const op2::Arg sum = loop.arg(op2::Access::inc, result.dat(), out, wide);
  if (!placeholder) {
    const int inputs = loop.interface.local_size(in), outputs = loop.interface.local_size(out);
    return {transposed ? product_kernel(inputs, outputs, true) : product_kernel(outputs, inputs, false),
            {"product with element matrices",
             loop.elements,
             {sum, stored->values.arg(op2::Access::read), loop.arg(op2::Access::read, x.dat(), in, wide)}}};
  }
  const auto read = [&](const op2::Dat<double>& dat, const Layout& layout) {
    return loop.arg(op2::Access::read, dat == placeholder ? x.dat() : dat, layout, wide);
  };
  std::vector<op2::Arg> args = loop.interface.args(sum, x.space().mesh().coordinates(), loop.views, read);
  if (stored) args.push_back(stored->values.arg(op2::Access::read));
  return {loop.kernel, {loop.name, loop.elements, std::move(args)}};
}

std::vector<ProductLoop> product_loops(const Form& bilinear, Evaluation evaluation) {
  const Optimisation level = resolve_optimisation({});
  std::vector<ProductLoop> loops;
  if (evaluation == Evaluation::element_matrices) {
    for (const FormLoop& loop : loops_of(bilinear, level)) loops.push_back(element_matrix_loop(loop, level));
    return loops;
  }
  const Function placeholder(bilinear.trial_space(), "factor");
  const Form linear = action(bilinear, placeholder);
  for (const FormLoop& loop : loops_of(linear, level))
    loops.push_back(action_loop(loop, placeholder, evaluation, level));
  return loops;
}

void require_apart(const Function& factor, const Vector& result) {
  if (factor.dat() == result.dat()) fail("a product cannot overwrite its own factor '{}'", factor.name());
}

}  // namespace weft
