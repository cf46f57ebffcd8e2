#include <weft/io/checkpoint/stored_element.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/elements/reference_element.hpp>

#include <array>
#include <cmath>

namespace weft::checkpointing {
namespace {

std::string spacing_name(NodeSpacing spacing) {
  switch (spacing) {
    case NodeSpacing::lobatto:
      return "lobatto";
    case NodeSpacing::equispaced:
      return "equispaced";
  }
  fail("there is no node spacing {}", static_cast<int>(spacing));
}

/// The nodes inside an entity in its own reference coordinates, with shape (nodes, dimension of the entity).
std::vector<double> node_points(const EntityKind& kind, ScalarElement element) {
  const std::optional<CellType> shape = kind.shape();
  if (!shape || shape == CellType::point) return {};
  const ReferenceElement& reference = ReferenceElement::get(*shape, element);
  return meshing::take_rows(std::vector(reference.nodes().begin(), reference.nodes().end()), kind.dimension(),
                            reference.entity_nodes(kind.dimension(), 0));
}

/// Moments lie nowhere, so each is known by its basis function: component j at a point of its own, for each j.
std::vector<double> basis_samples(const EntityKind& kind, ScalarElement element) {
  constexpr std::array points{0.21, 0.13, 0.37, 0.43, 0.29, 0.11, 0.07, 0.53, 0.19};
  const auto [cell, local] = kind.example();
  const std::vector<int>& nodes = ReferenceElement::get(cell, element).entity_nodes(kind.dimension(), local);
  const int dim = dimension(cell);
  std::vector<double> samples(nodes.size() * dim);
  for (element.axis = 0; element.axis < dim; ++element.axis) {
    const std::vector<double> values =
        ReferenceElement::get(cell, element).evaluate(std::span(points).subspan(3 * element.axis, dim));
    for (std::size_t k = 0; k < nodes.size(); ++k) samples[k * dim + element.axis] = values[nodes[k]];
  }
  // The last bits depend on how many threads Basix's linear algebra had, and must not make files differ.
  for (double& sample : samples) sample = std::ldexp(static_cast<double>(std::llround(std::ldexp(sample, 32))), -32);
  return samples;
}

std::vector<double> node_marks(const EntityKind& kind, ScalarElement element) {
  return element.is_nodal() ? node_points(kind, element.horizontal()) : basis_samples(kind, element);
}

std::string nodes_attribute(const EntityKind& kind) { return kind.name() + "_nodes"; }

/// Where the nodes of a layer lie, from its bottom at 0 to its top at 1.
std::vector<double> vertical_nodes(ScalarElement element) {
  const ReferenceElement& square = ReferenceElement::get(CellType::quadrilateral, element.vertical());
  const int count = ReferenceElement::get(CellType::interval, element.vertical()).node_count();
  std::vector<double> heights(count);
  for (int k = 0; k < count; ++k) heights[k] = square.nodes()[2 * k * count + 1];
  return heights;
}

/// `prefix` says which factor, on an extruded mesh.
Element stored_factor(const hdf5::Reader& file, const std::string& path, const std::string& prefix) {
  const std::string family = file.text(path, prefix + "family");
  constexpr std::array families{Family::lagrange,       Family::discontinuous,         Family::quadrature, Family::real,
                                Family::raviart_thomas, Family::brezzi_douglas_marini, Family::nedelec};
  const auto* const named = std::ranges::find_if(families, [&](Family known) { return name(known) == family; });
  if (named == families.end()) fail("this version of Weft does not know the element family '{}'", family);
  const std::string spacing = file.text(path, "spacing");
  const auto degree = file.number<std::int64_t>(path, prefix + "degree");
  for (const NodeSpacing known : {NodeSpacing::lobatto, NodeSpacing::equispaced}) {
    if (spacing != spacing_name(known) || !std::in_range<int>(degree)) continue;
    return element_of_family(*named, static_cast<int>(degree), {}, known);
  }
  fail("this version of Weft does not know {} elements of degree {} with the spacing '{}'", family, degree, spacing);
}

}  // namespace

std::vector<EntityKind> kinds_with_nodes(const Mesh& mesh, ScalarElement element) {
  if (mesh.base() != nullptr) return kinds_with_nodes(*mesh.base(), element);
  if (element.family == Family::real) return {EntityKind::whole(mesh)};
  std::vector<EntityKind> kinds = EntityKind::all(mesh);
  std::erase_if(kinds, [&](const EntityKind& kind) { return nodes_inside(kind, element) == 0; });
  return kinds;
}

int nodes_inside(const EntityKind& kind, ScalarElement element) {
  const auto [cell, local] = kind.example();
  return static_cast<int>(
      ReferenceElement::get(cell, element.horizontal()).entity_nodes(kind.dimension(), local).size());
}

hdf5::Attributes describe(ScalarElement element, const Mesh& mesh) {
  // This names every member, so that a new one cannot go unsaved.
  const auto [degree, spacing, family, axis, factors] = element.horizontal();
  hdf5::Attributes attributes{
      {"family", name(family)}, {"degree", std::int64_t{degree}}, {"spacing", spacing_name(element.spacing)}};
  for (const EntityKind& kind : kinds_with_nodes(mesh, element))
    attributes.emplace_back(nodes_attribute(kind), node_marks(kind, element));
  if (mesh.base() == nullptr) return attributes;
  attributes.emplace_back("vertical_family", name(element.vertical().family));
  attributes.emplace_back("vertical_degree", std::int64_t{element.vertical().degree});
  attributes.emplace_back("vertical_nodes", vertical_nodes(element));
  return attributes;
}

ScalarElement stored_element(const hdf5::Reader& file, const std::string& path, const Mesh& mesh) {
  const Element horizontal = stored_factor(file, path, "");
  if (mesh.base() == nullptr) return horizontal.fields[0].scalar;
  if (!horizontal.is_nodal()) fail("an extruded mesh cannot hold {}", to_string(horizontal));
  const Element vertical = stored_factor(file, path, "vertical_");
  const Element product = vertical == horizontal ? horizontal : TensorProductElement(horizontal, vertical);
  const auto coincide = [](double a, double b) { return std::abs(a - b) <= 1e-12; };
  if (!std::ranges::equal(vertical_nodes(product.fields[0].scalar), file.numbers<double>(path, "vertical_nodes"),
                          coincide))
    fail("its {} has other nodes along a column than in this version of Weft", to_string(product));
  return product.fields[0].scalar;
}

std::vector<int> stored_node_order(const hdf5::Reader& file, const std::string& path, ScalarElement element,
                                   const EntityKind& kind) {
  const std::vector<double> ours = node_marks(kind, element),
                            stored = file.numbers<double>(path, nodes_attribute(kind));
  const int nodes = nodes_inside(kind, element);
  const std::size_t dim = ours.size() / nodes;
  const double tolerance = element.is_nodal() ? 1e-12 : 1e-9;
  const auto coincide = [&](int our_node, int stored_node) {
    return std::ranges::equal(std::span(ours).subspan(our_node * dim, dim),
                              std::span(stored).subspan(stored_node * dim, dim),
                              [&](double x, double y) { return std::abs(x - y) <= tolerance; });
  };
  std::vector<int> order;
  for (int node = 0; node < nodes; ++node) {
    int match = stored.size() == ours.size() ? 0 : nodes;
    while (match < nodes && !coincide(node, match)) ++match;
    if (match == nodes) {
      fail("its {} has other nodes inside a {} than in this version of Weft", to_string(Element{{{element}}}),
           kind.name());
    }
    order.push_back(match);
  }
  return order;
}

}  // namespace weft::checkpointing
