#include <weft/forms/assembly/form_loops.hpp>

#include <weft/forms/assembly/function.hpp>
#include <weft/forms/language/degree.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

#include <fmt/core.h>

#include <numeric>

namespace weft {
namespace {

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

// A function whose unknowns all differ.
kernels::Node unknown_numbers(const FunctionSpace& space) {
  const Function numbers(space, "numbers");
  const auto values = numbers.dat().write();
  std::iota(values.begin(), values.end(),
            static_cast<double>(space.layout().nodes.first_global_index() * space.layout().block_size));
  return numbers.entries()[0];
}

// Calls `add(elements, views, pairing, swapped)` for each loop over a measure that a kernel for this visit serves.
template <class Add>
void for_each_loop(const Mesh& mesh, const Measure& measure, const Visit& visit, const Add& add) {
  const std::optional<Tags>& tags = measure.tags;
  const int block = visit.blocks[0];
  const auto has_shape = [&](int facet) { return facet_type(mesh.blocks()[block].type, facet) == visit.shape; };
  if (visit.region == Region::cells) {
    add(tags ? mesh.cells(*tags)[block] : op2::Subset(mesh.blocks()[block].cells), {}, {}, false);
  } else if (visit.region == Region::exterior_facets) {
    for (const FacetGroup& group : tags ? mesh.exterior_facets(*tags) : mesh.exterior_facets()) {
      if (group.block == block && has_shape(group.local_facet)) add(group.cells, {{group.local_facet}}, {}, false);
    }
  } else {
    for (const auto& [pairing, views, swapped, facets] : mesh.interior_facets(tags, measure.plus_cells)) {
      if (std::ranges::equal(mesh.interior_facets()[pairing].blocks, visit.blocks) && has_shape(views[0].facet))
        add(facets, {views[0], views[1]}, pairing, swapped);
    }
  }
}

std::vector<FormLoop> make_loops(const Form& form, Optimisation level, TensorPart part) {
  const Mesh& mesh = form.mesh();
  std::vector<FormLoop> loops;
  for (std::vector<Integral> left = form.integrals(); !left.empty();) {
    const Measure measure = left.front().measure;
    std::vector<kernels::Node> expressions;
    std::vector<int> degrees;
    std::erase_if(left, [&](const Integral& integral) {
      if (integral.measure.degree(0) != measure.degree(0)) return false;
      expressions.push_back(integral.integrand);
      degrees.push_back(quadrature_degree(integral, form.scope()));
      return true;
    });
    if (measure.region == Region::interior_facets) {
      mesh.interior_facets(measure.tags, measure.plus_cells);  // checks the tags, even where there is nothing to visit
      const auto is_shared = [](const Field& field) { return field.scalar.family != Family::discontinuous; };
      if (part == TensorPart::diagonal && std::ranges::any_of(form.test_space().element().fields, is_shared))
        expressions.push_back(unknown_numbers(form.test_space()));
    }
    const std::string name =
        fmt::format("{} over {}",
                    part == TensorPart::diagonal ? "diagonal" : std::array{"scalar", "vector", "matrix"}[form.arity()],
                    std::array{"cells", "exterior facets", "interior facets"}[static_cast<int>(measure.region)]);
    for (const Visit& visit : visits_to(mesh, measure.region)) {
      for_each_loop(
          mesh, measure, visit,
          [&](const op2::Subset& elements, std::vector<FacetView> views, std::optional<int> pairing, bool swapped) {
            const KernelInterface interface(form.scope(), swapped ? with_sides_swapped(expressions) : expressions,
                                            visit);
            loops.push_back({interface, integral_kernel(interface, form.arity(), degrees, level, part), degrees, name,
                             elements, std::move(views), pairing});
          });
    }
  }
  return loops;
}

}  // namespace

op2::Arg FormLoop::arg(op2::Access access, const op2::Dat<double>& dat, const Layout& layout, WideData& wide) const {
  return pairing ? wide.arg(access, dat, layout, *pairing) : interface.arg(access, dat, layout);
}

op2::KernelLoop FormLoop::into(const op2::Arg& result, WideData& wide) const {
  const auto read = [&](const op2::Dat<double>& dat, const Layout& layout) {
    return arg(op2::Access::read, dat, layout, wide);
  };
  return {kernel, {name, elements, interface.args(result, interface.scope().mesh->coordinates(), views, read)}};
}

const std::vector<FormLoop>& loops_of(const Form& form, Optimisation level, TensorPart part) {
  return form.cache().get<std::vector<FormLoop>>(fmt::format("{} {}", static_cast<int>(level), static_cast<int>(part)),
                                                 [&] { return make_loops(form, level, part); });
}

}  // namespace weft
