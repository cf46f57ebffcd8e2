#include <weft/solvers/conditions/nodes.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/forms/elements/reference_element.hpp>
#include <weft/forms/language/terminals.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace weft::solvers {
namespace {

std::vector<std::int32_t> first_unknowns_on(const FunctionSpace& field, const Tags& tags) {
  const DirichletBC condition(field, 0, tags);
  const std::size_t components = field.component_count();
  std::vector<std::int32_t> first(condition.unknowns().size() / components);
  for (std::size_t k = 0; k < first.size(); ++k) first[k] = condition.unknowns()[k * components];
  return first;
}

std::vector<TieTerm> basis_in_cell(const FunctionSpace& field, const PointInCell& place) {
  const Mesh& mesh = field.mesh();
  const auto& element = ReferenceElement::get(mesh.blocks()[place.block].type, field.element().fields[0].scalar);
  const std::vector<double> values = element.evaluate(std::span(place.reference).first(mesh.dimension()));
  std::vector<TieTerm> terms;
  double sum = 0;
  for (int k = 0; k < element.node_count(); ++k) {
    if (std::abs(values[k]) <= tie_noise) continue;
    const std::int32_t local = field.layout().unknown(place.block, place.cell, field.first_component(), k);
    terms.push_back({global_unknown(field, local), values[k]});
    sum += values[k];
  }
  // Constants must stay exact without the weights that were dropped.
  for (TieTerm& term : terms) term.coefficient /= sum;
  return terms;
}

}  // namespace

void require_lagrange(const FunctionSpace& space, std::string_view condition) {
  for (const Field& field : space.element().fields) {
    if (field.scalar.family == weft::Family::lagrange) continue;
    fail("a {} needs Lagrange elements, not {}", condition, to_string(space.element()));
  }
}

std::int64_t global_unknown(const FunctionSpace& space, std::int32_t local) {
  const Layout& layout = space.layout();
  return layout.nodes.global_index(local / layout.block_size) * layout.block_size + local % layout.block_size;
}

std::string point_text(const Point& point, int dimension) {
  return fmt::format("({:.9g})", fmt::join(std::span(point).first(dimension), ", "));
}

// Nodes lie in the same order in all spaces that have their element. Unlike vectors, scalars cross any seam.
FacetNodes::FacetNodes(const FunctionSpace& field, const Tags& tags)
    : space(field.mesh(), {std::vector<Field>(field.mesh().geometric_dimension(), {field.element().fields[0].scalar})}),
      numbers(first_unknowns_on(space, tags)),
      unknowns(first_unknowns_on(field, tags)),
      positions(numbers.size()) {
  const int dimension = field.mesh().geometric_dimension();
  const Expr x = SpatialCoordinate(field.mesh());
  const Function coordinates = Function(space).interpolate(dimension == 1 ? x[0] : x);
  const auto values = coordinates.dat().read();
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    std::copy_n(&values[numbers[k]], dimension, positions[k].begin());
    numbers[k] /= dimension;
  }
}

std::vector<double> prescribed_values(const DirichletBC& condition, std::span<const std::int32_t> unknowns) {
  const Function all(condition.space().whole());
  condition.apply(all);
  const auto known = all.dat().read();
  std::vector<double> values(unknowns.size());
  std::ranges::transform(unknowns, values.begin(), [&](std::int32_t i) { return known[i]; });
  return values;
}

AdjacencyList<TieTerm> basis_at(const FunctionSpace& field, std::span<const Point> points) {
  struct Answer {
    std::size_t question;  // among those that one rank has put to another
    TieTerm term;
  };
  const PointRoute route = *field.mesh().locate_all(points);
  const op2::Halo::Side &askers = route.halo.mirrors, &holders = route.halo.ghosts;
  AdjacencyList<Answer> answers;
  for (int rank = 0, neighbour = 0; rank < world().size(); ++rank) {
    if (neighbour < std::ssize(askers.ranks) && askers.ranks[neighbour] == rank) {
      for (std::size_t question = 0; const std::int32_t place : askers.elements[neighbour++]) {
        for (const TieTerm& term : basis_in_cell(field, route.places[place]))
          answers.values.push_back({question, term});
        ++question;
      }
    }
    answers.end_row();
  }
  const AdjacencyList<Answer> received = world().exchange(answers);
  return bucket<TieTerm>(points.size(), [&](auto add) {
    for (std::size_t k = 0; k < holders.ranks.size(); ++k) {
      for (const Answer& answer : received[holders.ranks[k]]) add(holders.elements[k][answer.question], answer.term);
    }
  });
}

}  // namespace weft::solvers
