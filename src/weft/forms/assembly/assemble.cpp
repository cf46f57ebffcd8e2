#include <weft/forms/assembly/assemble.hpp>

#include <weft/base/fail.hpp>

#include <weft/forms/assembly/wide_data.hpp>
#include <weft/forms/compiler/integral_kernel.hpp>
#include <weft/forms/language/degree.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft {
namespace {

// The integrals of a form over one set of cells or facets of one kind.
struct Piece {
  Measure measure;
  bool swapped;  // whether it serves the facets whose '+' side is their second cell
  KernelInterface interface;
  op2::IrKernel kernel;
};

std::vector<kernels::Node> with_sides_swapped(std::span<const kernels::Node> integrands) {
  return kernels::rewrite(integrands, [](const kernels::Node& node, std::vector<kernels::Node> operands) {
    auto terminal = Terminal::of(node);
    if (!terminal || terminal->side == Side::none) return rebuilt(node, std::move(operands));
    terminal->side = terminal->side == Side::plus ? Side::minus : Side::plus;
    return terminal->node();
  });
}

std::vector<Visit> visits_to(const Mesh& mesh, Region region) {
  std::vector<Visit> visits;
  const auto add_facets = [&](const std::vector<int>& blocks, int turned_side) {
    for (const CellType shape : {CellType::point, CellType::interval, CellType::triangle, CellType::quadrilateral}) {
      const auto has_shape = [&](int block) {
        const CellType cell = mesh.blocks()[block].type;
        return facet_type(cell, 0) == shape || facet_type(cell, facet_count(cell) - 1) == shape;
      };
      if (std::ranges::all_of(blocks, has_shape)) visits.push_back({region, blocks, shape, turned_side});
    }
  };
  if (region == Region::interior_facets) {
    for (const InteriorFacets& facets : mesh.interior_facets())
      add_facets({facets.blocks[0], facets.blocks[1]}, facets.turned_side);
    return visits;
  }
  for (int block = 0; block < std::ssize(mesh.blocks()); ++block)
    region == Region::cells ? visits.push_back(Visit::cells(mesh, block)) : add_facets({block}, -1);
  return visits;
}

std::vector<Piece> compile(const Form& form, Optimisation level) {
  std::vector<Piece> pieces;
  for (std::vector<Integral> left = form.integrals(); !left.empty();) {
    const Measure measure = left.front().measure;
    std::vector<kernels::Node> integrands;
    std::vector<int> degrees;
    std::erase_if(left, [&](const Integral& integral) {
      if (integral.measure.degree(0) != measure.degree(0)) return false;
      integrands.push_back(integral.integrand);
      degrees.push_back(quadrature_degree(integral, form.scope()));
      return true;
    });
    // A mesh of one cell has no such facets to visit, but its tags are still checked.
    if (measure.region == Region::interior_facets) form.mesh().interior_facets(measure.tags, measure.plus_cells);
    const auto add = [&](const Visit& visit, bool swapped) {
      const KernelInterface interface(form.scope(), swapped ? with_sides_swapped(integrands) : integrands, visit);
      pieces.push_back({measure, swapped, interface, integral_kernel(interface, form.arity(), degrees, level)});
    };
    for (const Visit& visit : visits_to(form.mesh(), measure.region)) {
      add(visit, false);
      if (measure.plus_cells) add(visit, true);
    }
  }
  return pieces;
}

const std::vector<Piece>& pieces_of(const Form& form, const AssemblyOptions& options) {
  const Optimisation level = resolve_optimisation(options.optimisation);
  return form.cache().get<std::vector<Piece>>(std::to_string(static_cast<int>(level)),
                                              [&] { return compile(form, level); });
}

const std::vector<std::shared_ptr<const Source>>& inputs_in(const Form& form) {
  return form.cache().get<std::vector<std::shared_ptr<const Source>>>("inputs",
                                                                      [&] { return inputs_of(form.integrands()); });
}

// `pairing` is that of interior facets.
using ResultArg = std::function<op2::Arg(const KernelInterface&, std::optional<int> pairing, WideData&)>;

std::vector<op2::KernelLoop> loops_of(const Form& form, const AssemblyOptions& options, const ResultArg& result) {
  const Mesh& mesh = form.mesh();
  std::vector<op2::KernelLoop> loops;
  WideData wide(mesh);
  for (const Piece& piece : pieces_of(form, options)) {
    const std::optional<Tags>& tags = piece.measure.tags;
    const Visit& visit = piece.interface.visit();
    const int block = visit.blocks[0];
    const auto add = [&](const char* where, const op2::Subset& elements, std::span<const FacetView> views,
                         std::optional<int> pairing) {
      if (!views.empty() && facet_type(piece.interface.cell(), views[0].facet) != visit.shape) return;
      const auto read = [&](const op2::Dat<double>& dat, const Layout& layout) {
        return pairing ? wide.arg(op2::Access::read, dat, layout, *pairing)
                       : piece.interface.arg(op2::Access::read, dat, layout);
      };
      const std::string name = fmt::format("{} over {}", std::array{"scalar", "vector", "matrix"}[form.arity()], where);
      const auto args = piece.interface.args(result(piece.interface, pairing, wide), mesh.coordinates(), views, read);
      loops.push_back({piece.kernel, {name, elements, args}});
    };
    if (visit.region == Region::cells) {
      add("cells", tags ? mesh.cells(*tags)[block] : op2::Subset(mesh.blocks()[block].cells), {}, {});
    } else if (visit.region == Region::exterior_facets) {
      for (const FacetGroup& group : tags ? mesh.exterior_facets(*tags) : mesh.exterior_facets()) {
        if (group.block == block) add("exterior facets", group.cells, std::array{FacetView{group.local_facet}}, {});
      }
    } else {
      for (const InteriorFacetGroup& group : mesh.interior_facets(tags, piece.measure.plus_cells)) {
        if (group.swapped == piece.swapped &&
            std::ranges::equal(mesh.interior_facets()[group.pairing].blocks, visit.blocks))
          add("interior facets", group.facets, group.views, group.pairing);
      }
    }
  }
  return wide.around(loops);
}

ResultArg into(const op2::Global<double>& total) {
  return [=](const KernelInterface&, std::optional<int>, WideData&) { return op2::inc(total); };
}

ResultArg into(const Vector& vector) {
  return [=](const KernelInterface& interface, std::optional<int> pairing, WideData& wide) {
    const Layout& layout = vector.space().layout();
    return pairing ? wide.arg(op2::Access::inc, vector.dat(), layout, *pairing)
                   : interface.arg(op2::Access::inc, vector.dat(), layout);
  };
}

ResultArg into(const op2::Mat& matrix) {
  return [=](const KernelInterface& interface, std::optional<int> pairing, WideData&) {
    const std::vector<op2::MapPair>& couplings = matrix.sparsity().couplings();
    const std::size_t wanted =
        pairing ? interface.scope().mesh->blocks().size() + *pairing : interface.visit().blocks[0];
    if (wanted >= couplings.size()) {
      fail(
          "a form with integrals over interior facets needs a matrix that was made for such a form, as by "
          "Matrix(form)");
    }
    return op2::inc(matrix, couplings[wanted].rows, couplings[wanted].columns);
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
  for (const auto& input : inputs_in(linear)) {
    if (input->dat == result.dat())
      fail("a form cannot be assembled into '{}', which it reads; use another vector", result.dat().name());
  }
  result.dat().zero();
  op2::par_loops(loops);
}

Coupling coupling_of(const Form& bilinear) {
  const auto is_interior = [](const Integral& integral) { return integral.measure.region == Region::interior_facets; };
  return std::ranges::any_of(bilinear.integrals(), is_interior) ? Coupling::facets : Coupling::cells;
}

// It has a coupling for each block of cells, and then perhaps one for each pairing of interior facets.
const op2::Sparsity& sparsity_of(const FunctionSpace& test, const FunctionSpace& trial, Coupling coupling) {
  if (test.mesh() != trial.mesh()) fail("a matrix needs test and trial spaces on one mesh");
  std::vector<op2::MapPair> couplings;
  if (coupling == Coupling::facets) {
    const FacetLayout &rows = facet_layout_of(test.mesh(), test.layout()),
                      &columns = facet_layout_of(test.mesh(), trial.layout());
    for (const auto maps : {&FacetLayout::cell_nodes, &FacetLayout::facet_nodes}) {
      for (std::size_t k = 0; k < (rows.*maps).size(); ++k) couplings.push_back({(rows.*maps)[k], (columns.*maps)[k]});
    }
  }
  for (std::size_t block = 0; coupling == Coupling::cells && block < test.mesh().blocks().size(); ++block) {
    couplings.push_back({test.layout().cell_nodes[block], trial.layout().cell_nodes[block]});
  }
  // By the maps, which blocked spaces share with scalar ones.
  const std::string key = fmt::format("{} {}", couplings.back().rows.serial(), couplings.back().columns.serial());
  return test.mesh().cache().get<op2::Sparsity>(key, [&] { return op2::Sparsity(couplings); });
}

void assemble_into(const Form& bilinear, const op2::Mat& result, const AssemblyOptions& options) {
  const auto loops = loops_of(bilinear, options, into(result));
  result.refill([&] { op2::par_loops(loops); });
}

std::uint64_t input_version(const Form& form) {
  std::uint64_t version = form.mesh().coordinates().version();
  for (const auto& input : inputs_in(form)) version += input->dat ? input->dat->version() : input->values->version();
  return version;
}

std::string generated_code(const Form& form, const AssemblyOptions& options) {
  const auto code = [&](const auto& result) { return op2::generated_code(loops_of(form, options, into(result))); };
  if (form.arity() == 0) return code(op2::Global<double>(1));
  if (form.arity() == 1) return code(Vector(form.test_space()));
  const FunctionSpace &test = form.test_space(), &trial = form.trial_space();
  return code(op2::Mat(sparsity_of(test, trial, coupling_of(form)), test.layout().block_size, trial.layout().block_size,
                       op2::MatrixFormat::scalar_rows, nullptr));
}

std::int64_t flop_count(const Form& form, const AssemblyOptions& options) {
  std::int64_t flops = 0;
  for (const Piece& piece : pieces_of(form, options)) flops += piece.kernel.flops();
  return flops;
}

}  // namespace weft
