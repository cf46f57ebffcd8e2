#include <weft/forms/assembly/form_operator.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/recent_cache.hpp>
#include <weft/forms/assembly/assemble.hpp>
#include <weft/forms/assembly/form_loops.hpp>
#include <weft/forms/language/form_operators.hpp>
#include <weft/kernels/algebra.hpp>

namespace weft {
namespace {

op2::IrKernel product_kernel(int rows, int columns, bool transposed) {
  static RecentCache<op2::IrKernel> known(64);
  return known.get(key_of(rows, columns, transposed), [&] {
    using kernels::Offset;
    const kernels::Index i(rows), j(columns), in = transposed ? i : j, out = transposed ? j : i;
    const kernels::Node product =
        sum(in, kernels::load(1, Offset::row_major({i, j})) * kernels::load(2, Offset::row_major({in})));
    return op2::IrKernel(
        {{{op2::Access::inc, out.extent()}, {op2::Access::read, rows * columns}, {op2::Access::read, in.extent()}},
         {{0, Offset::row_major({out}), product}}},
        Optimisation::noop);
  });
}

// The element matrices of one loop. They lie row by row behind a map, so that a subset needs no room for other
// elements.
struct StoredLoop {
  static op2::Map rows_of(const op2::Subset& elements, int count) {
    const std::int64_t total = std::int64_t{std::max(elements.size(), 1)} * count;
    if (world().max(total) > std::numeric_limits<std::int32_t>::max())
      fail("there are too many element matrices for one rank to store");
    auto rows = large_vector<std::int32_t>(std::size_t{1} * elements.set().size() * count);
    for (std::int32_t element = 0, member = 0, size = elements.set().size(); element < size; ++element) {
      if (member + 1 < elements.size() && elements[member + 1] == element) ++member;
      std::iota(&rows[std::size_t{1} * element * count], &rows[std::size_t{1} * element * count] + count,
                member * count);
    }
    return {elements.set(), op2::Set(static_cast<std::int32_t>(total), "rows of element matrices"), count,
            std::move(rows)};
  }

  StoredLoop(const FormLoop& form_loop, const Form& form)
      : loop(form_loop),
        rows(rows_of(loop.elements, loop.interface.local_size(form.test_space().layout()))),
        values(rows.to(), loop.interface.local_size(form.trial_space().layout()), "element matrices") {}

  FormLoop loop;
  op2::Map rows;
  op2::Dat<double> values;
};

}  // namespace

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
    if (x.dat() == result.dat()) fail("a product cannot overwrite its own factor '{}'", x.name());
    if (evaluation_ == Evaluation::matrix_free) {
      return assemble_vector(actions_
                                 .get(key_of(reinterpret_cast<std::uintptr_t>(x.dat().storage().get()), transposed),
                                      [&] { return std::pair(action(transposed ? adjoint(form) : form, x), x); })
                                 .first,
                             result);
    }
    update();
    WideData wide(form.mesh());
    std::vector<op2::KernelLoop> loops;
    loops.reserve(stored_.size());
    for (const auto& [loop, rows, values] : stored_) {
      loops.push_back({product_kernel(rows.arity(), values.dim(), transposed),
                       {"product with element matrices",
                        loop.elements,
                        {loop.arg(op2::Access::inc, result.dat(), out.layout(), wide), op2::read(values, rows),
                         loop.arg(op2::Access::read, x.dat(), in.layout(), wide)}}});
    }
    result.dat().zero();
    op2::par_loops(wide.around(loops));
  }

  const Form form;

 private:
  void update() {
    const std::uint64_t version = input_version(form);
    if (version_ == version) return;
    if (stored_.empty()) {
      for (const FormLoop& loop : loops_of(form, resolve_optimisation({}))) stored_.emplace_back(loop, form);
    }
    WideData wide(form.mesh());
    std::vector<op2::KernelLoop> loops;
    loops.reserve(stored_.size());
    for (const auto& [loop, rows, values] : stored_) {
      values.zero();
      loops.push_back(loop.into(op2::inc(values, rows), wide));
    }
    op2::par_loops(wide.around(loops));
    version_ = version;
  }

  Evaluation evaluation_;
  RecentCache<std::pair<Form, Function>> actions_{
      4};  // by the address of the function, which each keeps from being reused
  std::vector<StoredLoop> stored_;
  std::optional<std::uint64_t> version_;
};

FormOperator::FormOperator(const Form& bilinear, Evaluation evaluation)
    : state_(std::make_shared<State>(bilinear, evaluation)) {
  require_arity(bilinear, 2, "the form of an operator");
}

void FormOperator::multiply(const Function& x, const Vector& result) const { state_->apply(x, result, false); }
void FormOperator::multiply_transpose(const Function& x, const Vector& result) const { state_->apply(x, result, true); }
void FormOperator::diagonal(const Vector& result) const { assemble_diagonal(state_->form, result); }

}  // namespace weft
