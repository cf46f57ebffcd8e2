#include <weft/forms/assembly/dirichlet_bc.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/assembly/interpolation.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/op2/par_loop.hpp>

#include <algorithm>

namespace weft {
namespace {

// Marking through a loop also reaches owners that touch only a corner or an edge of the facets.
std::vector<std::int32_t> unknowns_on(const FunctionSpace& space, const std::vector<CellEntities>& entities) {
  const Mesh& mesh = space.mesh();
  const Layout& layout = space.layout();
  for (const Field& field : space.element().fields) {
    const Family family = field.scalar.family;
    if (family == Family::lagrange || family == Family::partly_continuous || !field.scalar.is_nodal()) continue;
    fail(
        "a Dirichlet condition cannot hold {}, since {} has no unknowns on facets; impose its value through integrals "
        "over ds",
        to_string(space.element()), name(family));
  }
  const int block_size = layout.block_size;
  const op2::Dat<std::int32_t> marks(layout.nodes, block_size, "marks");
  const bool has_cells = std::ranges::count(entities, mesh.dimension(), &CellEntities::dim) > 0;
  for (const CellEntities& group : entities) {
    std::vector<int> entries;
    for (int component = space.first_component(); const ScalarElement element : space.element().components()) {
      const auto [start, stride] = layout.placements[group.block][component++];
      const ReferenceElement& reference = ReferenceElement::get(mesh.blocks()[group.block].type, element);
      const std::vector<int> nodes = reference.closure_nodes(group.dim, group.local);
      for (const int node : nodes) entries.push_back(start + stride * node);
      if (!nodes.empty() || !element.factors || group.dim != mesh.dimension() - 1 || has_cells) continue;
      fail(
          "a Dirichlet condition cannot hold {} on {} facets, across which it may jump; impose its value there through "
          "integrals",
          to_string(space.element()), element.vertical().family == Family::lagrange ? "vertical" : "horizontal");
    }
    const auto mark = [entries, block_size](std::int32_t* const* nodes) {
      for (const int entry : entries) nodes[entry / block_size][entry % block_size] = 1;
    };
    op2::par_loop(mark, group.cells, op2::max(marks, layout.cell_nodes[group.block]));
  }
  std::vector<std::int32_t> unknowns;
  for (std::int32_t unknown = 0; const std::int32_t mark : marks.read()) {
    if (mark != 0) unknowns.push_back(unknown);
    ++unknown;
  }
  return unknowns;
}

std::vector<op2::Subset> cells_on(const Mesh& mesh, const std::vector<CellEntities>& entities) {
  std::vector<op2::Subset> subsets;
  for (int block = 0; block < std::ssize(mesh.blocks()); ++block) {
    std::vector<std::int32_t> cells;
    for (const CellEntities& group : entities) {
      for (std::int32_t k = 0; group.block == block && k < group.cells.size(); ++k) cells.push_back(group.cells[k]);
    }
    subsets.emplace_back(mesh.blocks()[block].cells, std::move(cells));
  }
  return subsets;
}

void require_space(const DirichletBC& condition, const FunctionSpace& space) {
  if (condition.space().whole() == space) return;
  fail(
      "a Dirichlet condition on {}{} does not belong to the unknown's space, {}; for one field of a mixed space W, "
      "give it on W.sub(i), or on W.sub(i).collapse() if that field is solved for alone",
      to_string(condition.space().whole().element()),
      condition.space().mesh() == space.mesh() ? "" : " of another mesh", to_string(space.element()));
}

}  // namespace

struct DirichletBC::State {
  State(const FunctionSpace& space, const std::vector<CellEntities>& entities, std::function<Expr()> value)
      : space(space),
        unknowns(unknowns_on(space, entities)),
        cells(cells_on(space.mesh(), entities)),
        value(std::move(value)) {
    if (!entities.empty() && !world().any(!unknowns.empty())) {
      fail("{} has no unknown where a Dirichlet condition is to hold; it needs whole edges or faces",
           to_string(space.element()));
    }
  }

  FunctionSpace space;
  std::vector<std::int32_t> unknowns;
  std::vector<op2::Subset> cells;
  std::function<Expr()> value;
};

DirichletBC::DirichletBC(const FunctionSpace& space, const Expr& value, const Tags& tags)
    : DirichletBC(select_entities(space.mesh(), tags), space, value) {}

DirichletBC::DirichletBC(const FunctionSpace& space, const PointFunction& value, const Tags& tags)
    : DirichletBC(select_entities(space.mesh(), tags), space, value) {}

DirichletBC::DirichletBC(const std::vector<CellEntities>& entities, const FunctionSpace& space, const Expr& value)
    : state_(std::make_shared<const State>(
          space, entities, [checked = checked_value("DirichletBC", space, value)] { return checked; })) {}

DirichletBC::DirichletBC(const std::vector<CellEntities>& entities, const FunctionSpace& space,
                         const PointFunction& value)
    : state_(std::make_shared<const State>(space, entities, [=] {
        return sampled(value, space, [&](const FunctionSpace& scalar) {
          const op2::Set& nodes = scalar.layout().nodes;
          return scalar.element().fields[0].scalar.family == Family::lagrange
                     ? op2::Subset(nodes, unknowns_on(scalar, entities))
                     : nodes;
        });
      })) {}

const FunctionSpace& DirichletBC::space() const { return state_->space; }

std::span<const std::int32_t> DirichletBC::unknowns() const { return state_->unknowns; }

void DirichletBC::apply(const Function& function) const {
  require_space(*this, function.space());
  const op2::Dat<double> values = Function(function.space()).dat();
  interpolate_on(state_->cells, state_->value(), space(), values);
  const auto source = values.read();
  const auto target = function.dat().write();
  for (const std::int32_t unknown : unknowns()) target[unknown] = source[unknown];
}

std::vector<std::int32_t> constrained_unknowns(const FunctionSpace& space, const std::vector<DirichletBC>& conditions) {
  std::vector<std::int32_t> all;
  for (const DirichletBC& condition : conditions) {
    require_space(condition, space);
    all.insert(all.end(), condition.unknowns().begin(), condition.unknowns().end());
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

}  // namespace weft
