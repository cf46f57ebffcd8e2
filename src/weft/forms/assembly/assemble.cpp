#include <weft/forms/assembly/assemble.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/assembly/form_loops.hpp>
#include <weft/forms/spaces/facet_layout.hpp>
#include <weft/kernels/optimise.hpp>

#include <set>

namespace weft {
namespace {

const std::vector<std::shared_ptr<const Source>>& inputs_in(const Form& form) {
  return form.cache().get<std::vector<std::shared_ptr<const Source>>>("inputs",
                                                                      [&] { return inputs_of(form.integrands()); });
}

using ResultArg = std::function<op2::Arg(const FormLoop&, WideData&)>;

std::vector<op2::KernelLoop> bound_loops(const Form& form, const AssemblyOptions& options, const ResultArg& result,
                                         TensorPart part = TensorPart::whole) {
  std::vector<op2::KernelLoop> loops;
  WideData wide(form.mesh());
  for (const FormLoop& loop : loops_of(form, resolve_optimisation(options.optimisation), part))
    loops.push_back(loop.into(result(loop, wide), wide));
  return wide.around(loops);
}

ResultArg into(const op2::Global<double>& total) {
  return [=](const FormLoop&, WideData&) { return op2::inc(total); };
}

ResultArg into(const Vector& vector) {
  return [=](const FormLoop& loop, WideData& wide) {
    return loop.arg(op2::Access::inc, vector.dat(), vector.space().layout(), wide);
  };
}

ResultArg into(const op2::Mat& matrix) {
  return [=](const FormLoop& loop, WideData&) {
    const std::vector<op2::MapPair>& couplings = matrix.sparsity().couplings();
    const auto wanted = std::ranges::find_if(
        couplings, [&](const op2::MapPair& pair) { return pair.rows.from() == loop.elements.set(); });
    if (wanted == couplings.end()) {
      fail(
          "a form with integrals over interior facets needs a matrix that was made for such a form, as by "
          "Matrix(form)");
    }
    return op2::inc(matrix, wanted->rows, wanted->columns);
  };
}

void overwrite(const Vector& result, const Form& form, const AssemblyOptions& options, TensorPart part) {
  if (result.space() != form.test_space()) {
    fail("a form whose test function is in {} cannot be assembled into a vector of another space or mesh, with {}",
         to_string(form.test_space().element()), to_string(result.space().element()));
  }
  const auto loops = bound_loops(form, options, into(result), part);
  require_unread(form, result);
  result.dat().zero();
  op2::par_loops(loops);
}

// The first loop of each.
std::vector<const FormLoop*> distinct_kernels(const Form& form, Optimisation level) {
  std::set<const op2::IrKernel::State*> seen;
  std::vector<const FormLoop*> loops;
  for (const FormLoop& loop : loops_of(form, level)) {
    if (seen.insert(&loop.kernel.state()).second) loops.push_back(&loop);
  }
  return loops;
}

}  // namespace

double assemble_scalar(const Form& functional, const AssemblyOptions& options) {
  require_arity(functional, 0, "the form of assemble_scalar");
  const op2::Global<double> total(1, "integral");
  op2::par_loops(bound_loops(functional, options, into(total)));
  return total.read()[0];
}

Vector assemble_vector(const Form& linear, const AssemblyOptions& options) {
  require_arity(linear, 1, "the form of assemble_vector");
  Vector result(linear.test_space());
  op2::par_loops(bound_loops(linear, options, into(result)));
  return result;
}

void assemble_vector(const Form& linear, const Vector& result, const AssemblyOptions& options) {
  require_arity(linear, 1, "the form of assemble_vector");
  overwrite(result, linear, options, TensorPart::whole);
}

void assemble_diagonal(const Form& bilinear, const Vector& result, const AssemblyOptions& options) {
  require_arity(bilinear, 2, "the form of assemble_diagonal");
  if (bilinear.test_space() != bilinear.trial_space()) fail("a diagonal needs test and trial functions of one space");
  overwrite(result, bilinear, options, TensorPart::diagonal);
}

Coupling coupling_of(const Form& bilinear) {
  Coupling coupling = Coupling::cells;
  for (const Integral& integral : bilinear.integrals()) {
    if (integral.measure.region != Region::interior_facets) continue;
    const FacetKind kind = integral.measure.kind;
    const Coupling own = kind == FacetKind::horizontal ? Coupling::horizontal_facets
                         : kind == FacetKind::vertical ? Coupling::vertical_facets
                                                       : Coupling::facets;
    coupling = coupling == Coupling::cells || coupling == own ? own : Coupling::facets;
  }
  return coupling;
}

// It has a coupling for each block of cells, and then perhaps one for each pairing of interior facets.
const op2::Sparsity& sparsity_of(const FunctionSpace& test, const FunctionSpace& trial, Coupling coupling) {
  if (test.mesh() != trial.mesh()) fail("a matrix needs test and trial spaces on one mesh");
  std::vector<op2::MapPair> couplings;
  if (coupling != Coupling::cells) {
    const FacetLayout &rows = facet_layout_of(test.mesh(), test.layout()),
                      &columns = facet_layout_of(test.mesh(), trial.layout());
    for (std::size_t k = 0; k < rows.cell_nodes.size(); ++k)
      couplings.push_back({rows.cell_nodes[k], columns.cell_nodes[k]});
    for (std::size_t k = 0; k < rows.facet_nodes.size(); ++k) {
      const FacetKind kind = test.mesh().interior_facets()[k].kind;
      if ((kind == FacetKind::horizontal && coupling == Coupling::vertical_facets) ||
          (kind == FacetKind::vertical && coupling == Coupling::horizontal_facets))
        continue;
      couplings.push_back({rows.facet_nodes[k], columns.facet_nodes[k]});
    }
  }
  for (std::size_t block = 0; coupling == Coupling::cells && block < test.mesh().blocks().size(); ++block) {
    couplings.push_back({test.layout().cell_nodes[block], trial.layout().cell_nodes[block]});
  }
  // By the maps, which blocked spaces share with scalar ones.
  const std::string key =
      fmt::format("{} {} {}", couplings.back().rows.serial(), couplings.back().columns.serial(), couplings.size());
  return test.mesh().cache().get<op2::Sparsity>(key, [&] { return op2::Sparsity(couplings); });
}

void assemble_into(const Form& bilinear, const op2::Mat& result, const AssemblyOptions& options) {
  const auto loops = bound_loops(bilinear, options, into(result));
  result.refill([&] { op2::par_loops(loops); });
}

void require_unread(const Form& form, const Vector& result) {
  for (const auto& input : inputs_in(form)) {
    if (input->dat == result.dat())
      fail("a form cannot be assembled into '{}', which it reads; use another vector", result.dat().name());
  }
}

std::uint64_t input_version(const Form& form) {
  std::uint64_t version = form.mesh().coordinates().version();
  for (const auto& input : inputs_in(form)) version += input->dat ? input->dat->version() : input->values->version();
  return version;
}

std::string generated_code(const Form& form, const AssemblyOptions& options) {
  const auto code = [&](const auto& result) { return op2::generated_code(bound_loops(form, options, into(result))); };
  if (form.arity() == 0) return code(op2::Global<double>(1));
  if (form.arity() == 1) return code(Vector(form.test_space()));
  const FunctionSpace &test = form.test_space(), &trial = form.trial_space();
  return code(op2::Mat(sparsity_of(test, trial, coupling_of(form)), test.layout().block_size, trial.layout().block_size,
                       op2::MatrixFormat::scalar_rows, nullptr));
}

std::int64_t flop_count(const Form& form, const AssemblyOptions& options) {
  std::int64_t flops = 0;
  for (const FormLoop* loop : distinct_kernels(form, resolve_optimisation(options.optimisation)))
    flops += loop->kernel.flops();
  return flops;
}

std::string optimisation_report(const Form& form) {
  const std::vector<const FormLoop*> loops = distinct_kernels(form, Optimisation::advanced);
  const std::span<const kernels::Pass> passes = kernels::pipeline(Optimisation::advanced);
  std::string text = fmt::format("{:22}", "flops after");
  for (const FormLoop* loop : loops)
    text += fmt::format("{:>19}",
                        fmt::format("{} {}", name(loop->interface.visit().shape),
                                    std::array{"dx", "ds", "dS"}[static_cast<int>(loop->interface.visit().region)]));
  for (std::size_t step = 0; step <= passes.size(); ++step) {
    text += fmt::format("\n{:22}", step == 0 ? "no pass" : passes[step - 1].name);
    for (const FormLoop* loop : loops) text += fmt::format("{:19}", loop->kernel.flops_by_pass()[step]);
  }
  return text + "\n";
}

}  // namespace weft
