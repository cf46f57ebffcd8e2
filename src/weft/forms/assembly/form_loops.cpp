#include <weft/forms/assembly/form_loops.hpp>

#include <weft/forms/assembly/function.hpp>
#include <weft/forms/language/degree.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

#include <fmt/format.h>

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

// On an extruded mesh each kind of facet has a kernel of its own, whose tables are simpler than those of all together.
std::vector<Visit> visits_to(const Mesh& mesh, Region region) {
  std::vector<Visit> visits;
  const auto add_facets = [&](const std::vector<int>& blocks, int turned_side, FacetKind kind) {
    for (const CellType shape : {CellType::point, CellType::interval, CellType::triangle, CellType::quadrilateral}) {
      const Visit visit{region, blocks, shape, turned_side, kind};
      const bool exists =
          !visit.views(mesh, 0).empty() && !visit.views(mesh, static_cast<int>(blocks.size()) - 1).empty();
      // After two extrusions, the walls of one block are in two pairings.
      const auto is_same = [&](const Visit& other) {
        return other.blocks == blocks && other.shape == shape && other.kind == kind;
      };
      if (exists && std::ranges::none_of(visits, is_same)) visits.push_back(visit);
    }
  };
  if (region == Region::interior_facets) {
    for (const InteriorFacets& facets : mesh.interior_facets())
      add_facets({facets.blocks[0], facets.blocks[1]}, facets.turned_side, facets.kind);
    return visits;
  }
  for (int block = 0; block < std::ssize(mesh.blocks()); ++block) {
    if (region == Region::cells) {
      visits.push_back(Visit::cells(mesh, block));
    } else if (mesh.base() == nullptr) {
      add_facets({block}, -1, FacetKind::any);
    } else {
      for (const FacetKind kind : {FacetKind::vertical, FacetKind::bottom, FacetKind::top})
        add_facets({block}, -1, kind);
    }
  }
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
  const auto is_served = [&](int facet) {
    return std::ranges::count(visit.views(mesh, 0), facet, &FacetView::facet) > 0;
  };
  if (visit.region == Region::cells) {
    add(tags ? mesh.cells(*tags)[block] : op2::Subset(mesh.blocks()[block].cells), {}, {}, false);
  } else if (visit.region == Region::exterior_facets) {
    for (const FacetGroup& group : mesh.exterior_facets(tags, measure.kind)) {
      if (group.block == block && is_served(group.local_facet)) add(group.cells, {{group.local_facet}}, {}, false);
    }
  } else {
    for (const auto& [pairing, views, swapped, facets] : mesh.interior_facets(tags, measure.plus_cells, measure.kind)) {
      if (std::ranges::equal(mesh.interior_facets()[pairing].blocks, visit.blocks) && is_served(views[0].facet))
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
    std::vector<RuleDegrees> degrees;
    std::erase_if(left, [&](const Integral& integral) {
      if (integral.measure.degree(0) != measure.degree(0)) return false;
      expressions.push_back(integral.integrand);
      degrees.push_back(rule_degrees(integral, form.scope()));
      return true;
    });
    if (measure.region == Region::interior_facets) {
      // This checks the tags, even where there is nothing to visit.
      mesh.interior_facets(measure.tags, measure.plus_cells, measure.kind);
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
  return form.cache().get<std::vector<FormLoop>>(
      fmt::format("{} {} {}", static_cast<int>(level), static_cast<int>(part), form.mesh().is_upright()),
      [&] { return make_loops(form, level, part); });
}

}  // namespace weft
