#include <weft/forms/assembly/assemble.hpp>

#include <weft/base/fail.hpp>

#include <weft/forms/compiler/integral_kernel.hpp>
#include <weft/forms/language/degree.hpp>

namespace weft {
namespace {

// The integrals of a form over one set of cells or facets, on one cell block.
struct Piece {
  Measure measure;
  KernelInterface interface;
  op2::IrKernel kernel;
};

std::vector<Piece> compile(const Form& form, Optimisation level) {
  std::vector<Piece> pieces;
  for (std::vector<Integral> left = form.integrals(); !left.empty();) {
    const Measure measure = left.front().measure;
    std::vector<kernels::Node> integrands;
    std::vector<int> degrees;
    std::erase_if(left, [&](const Integral& integral) {
      if (integral.measure.region != measure.region || integral.measure.tags != measure.tags) return false;
      integrands.push_back(integral.integrand);
      degrees.push_back(quadrature_degree(integral, form.scope()));
      return true;
    });
    for (int block = 0; block < std::ssize(form.mesh().blocks()); ++block) {
      const KernelInterface interface(form.scope(), integrands, block, measure.region);
      pieces.push_back({measure, interface, integral_kernel(interface, form.arity(), degrees, level)});
    }
  }
  return pieces;
}

const std::vector<Piece>& pieces_of(const Form& form, const AssemblyOptions& options) {
  const Optimisation level = resolve_optimisation(options.optimisation);
  return form.cache().get<std::vector<Piece>>(std::to_string(static_cast<int>(level)),
                                              [&] { return compile(form, level); });
}

using ResultArg = std::function<op2::Arg(const KernelInterface&)>;

std::vector<op2::KernelLoop> loops_of(const Form& form, const AssemblyOptions& options, const ResultArg& result) {
  std::vector<op2::KernelLoop> loops;
  for (const Piece& piece : pieces_of(form, options)) {
    const Mesh& mesh = form.mesh();
    const std::optional<Tags>& tags = piece.measure.tags;
    const int block = piece.interface.block();
    const auto add = [&](const char* where, const op2::Subset& cells, int local_facet) {
      const std::string name = fmt::format("{} over {}", std::array{"scalar", "vector", "matrix"}[form.arity()], where);
      const auto args = piece.interface.args(result(piece.interface), mesh.coordinates(), local_facet);
      loops.push_back({piece.kernel, {name, cells, args}});
    };
    if (piece.measure.region == Region::cells) {
      add("cells", tags ? mesh.cells(*tags)[block] : op2::Subset(mesh.blocks()[block].cells), 0);
      continue;
    }
    for (const FacetGroup& group : tags ? mesh.exterior_facets(*tags) : mesh.exterior_facets()) {
      if (group.block == block) add("exterior facets", group.cells, group.local_facet);
    }
  }
  return loops;
}

ResultArg into(const op2::Global<double>& total) {
  return [=](const KernelInterface&) { return op2::inc(total); };
}

ResultArg into(const Vector& vector) {
  return [=](const KernelInterface& interface) {
    return interface.arg(op2::Access::inc, vector.dat(), vector.space().layout());
  };
}

ResultArg into(const op2::Mat& matrix) {
  return [=](const KernelInterface& interface) {
    const auto map_of = [&](const auto& space) { return space->layout().cell_nodes[interface.block()]; };
    return op2::inc(matrix, map_of(interface.scope().test), map_of(interface.scope().trial));
  };
}

}  // namespace

double assemble_scalar(const Form& functional, const AssemblyOptions& options) {
  require_arity(functional, 0, "the form of assemble_scalar");
  const op2::Global<double> total(1, "integral");
  op2::par_loops(loops_of(functional, options, into(total)));
  return total.read()[0];
}

Vector assemble_vector(const Form& linear, const AssemblyOptions& options) {
  require_arity(linear, 1, "the form of assemble_vector");
  Vector result(linear.test_space());
  op2::par_loops(loops_of(linear, options, into(result)));
  return result;
}

void assemble_vector(const Form& linear, const Vector& result, const AssemblyOptions& options) {
  require_arity(linear, 1, "the form of assemble_vector");
  if (result.space() != linear.test_space()) {
    fail("a form whose test function is in {} cannot be assembled into a vector of another space or mesh, with {}",
         to_string(linear.test_space().element()), to_string(result.space().element()));
  }
  const auto loops = loops_of(linear, options, into(result));
  for (const op2::KernelLoop& call : loops) op2::validate(call.loop);  // the form may read the result
  result.dat().zero();
  op2::par_loops(loops);
}

const op2::Sparsity& sparsity_of(const FunctionSpace& test, const FunctionSpace& trial) {
  if (test.mesh() != trial.mesh()) fail("a matrix needs test and trial spaces on one mesh");
  std::vector<op2::MapPair> couplings;
  for (std::size_t block = 0; block < test.mesh().blocks().size(); ++block) {
    couplings.push_back({test.layout().cell_nodes[block], trial.layout().cell_nodes[block]});
  }
  // By the maps, which blocked spaces share with scalar ones.
  const std::string key = fmt::format("{} {}", couplings[0].rows.serial(), couplings[0].columns.serial());
  return test.mesh().cache().get<op2::Sparsity>(key, [&] { return op2::Sparsity(couplings); });
}

void assemble_into(const Form& bilinear, const op2::Mat& result, const AssemblyOptions& options) {
  const auto loops = loops_of(bilinear, options, into(result));
  result.refill([&] { op2::par_loops(loops); });
}

std::uint64_t input_version(const Form& form) {
  const auto& inputs = form.cache().get<std::vector<std::shared_ptr<const Source>>>(
      "inputs", [&] { return inputs_of(form.integrands()); });
  std::uint64_t version = form.mesh().coordinates().version();
  for (const auto& input : inputs) version += input->dat ? input->dat->version() : input->values->version();
  return version;
}

std::string generated_code(const Form& form, const AssemblyOptions& options) {
  const auto code = [&](const auto& result) { return op2::generated_code(loops_of(form, options, into(result))); };
  if (form.arity() == 0) return code(op2::Global<double>(1));
  if (form.arity() == 1) return code(Vector(form.test_space()));
  const FunctionSpace &test = form.test_space(), &trial = form.trial_space();
  return code(op2::Mat(sparsity_of(test, trial), test.layout().block_size, trial.layout().block_size,
                       op2::MatrixFormat::scalar_rows, nullptr));
}

std::int64_t flop_count(const Form& form, const AssemblyOptions& options) {
  std::int64_t flops = 0;
  for (const Piece& piece : pieces_of(form, options)) flops += piece.kernel.flops();
  return flops;
}

}  // namespace weft
