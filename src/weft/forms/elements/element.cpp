#include <weft/forms/elements/element.hpp>

#include <weft/base/fail.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace weft {
namespace {
constexpr std::int64_t max_tensor_entries = 1'000'000;

ScalarElement factor_of(ScalarElement element, int which) {
  if (!element.factors) return element;
  const auto [family, degree] = (*element.factors)[which];
  return element_of_family(family, degree, {}, element.spacing).fields[0].scalar;
}

std::string field_name(const Field& field) {
  const auto& [scalar, shape] = field;
  if (scalar.factors) {
    return fmt::format("TensorProductElement({}, {})", field_name(Field{scalar.horizontal(), shape}),
                       field_name(Field{scalar.vertical()}));
  }
  std::vector<std::string> arguments;
  if (scalar.family != Family::real) arguments.push_back(std::to_string(scalar.degree));
  if (!shape.empty() && scalar.is_nodal()) arguments.push_back(fmt::format("{{{}}}", fmt::join(shape, ", ")));
  if (scalar.spacing == NodeSpacing::equispaced) arguments.emplace_back("equispaced");
  return fmt::format("{}({})", name(scalar.family), fmt::join(arguments, ", "));
}

}  // namespace

ScalarElement ScalarElement::horizontal() const { return factor_of(*this, 0); }
ScalarElement ScalarElement::vertical() const { return factor_of(*this, 1); }

int entry_count(const Shape& shape) {
  std::int64_t count = 1;
  for (const int extent : shape) {
    count *= extent;
    if (extent < 1 || count > max_tensor_entries) {
      fail("a tensor cannot have the shape {}: it needs from 1 to {} entries", to_string(shape), max_tensor_entries);
    }
  }
  return static_cast<int>(count);
}

std::string to_string(const Shape& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

Shape Element::shape() const { return is_mixed() ? Shape{static_cast<int>(components().size())} : fields.at(0).shape; }

std::vector<ScalarElement> Element::components() const {
  std::vector<ScalarElement> result;
  for (const Field& field : fields) {
    for (int c = 0, count = entry_count(field.shape); c < count; ++c) {
      result.emplace_back(field.scalar).axis = field.scalar.is_nodal() ? 0 : c;
    }
  }
  return result;
}

bool Element::is_nodal() const {
  return std::ranges::all_of(fields, [](const Field& field) { return field.scalar.is_nodal(); });
}

const char* name(Family family) {
  return std::array{"Lagrange", "DG", "TensorProductElement", "Quadrature", "Real", "RT", "BDM", "N1curl"}.at(
      static_cast<int>(family));
}

Element element_of_family(Family family, int degree, Shape shape, NodeSpacing spacing) {
  if (family == Family::partly_continuous) fail("a product needs two elements; use TensorProductElement");
  const bool is_nodal = ScalarElement{.family = family}.is_nodal(), has_spacing = family <= Family::discontinuous;
  const int least = is_nodal && family != Family::lagrange ? 0 : 1, most = family == Family::real ? 0
                                                                           : is_nodal             ? max_element_degree
                                                                                      : max_vector_element_degree;
  if (degree < least || degree > most)
    fail("a {} element needs a degree from {} to {}, not {}", name(family), least, most, degree);
  entry_count(shape);
  return {{{{degree, degree <= 2 || !has_spacing ? NodeSpacing::lobatto : spacing, family}, std::move(shape)}}};
}

Element Lagrange(int degree, Shape shape, NodeSpacing spacing) {
  return element_of_family(Family::lagrange, degree, std::move(shape), spacing);
}
Element DG(int degree, Shape shape, NodeSpacing spacing) {
  return element_of_family(Family::discontinuous, degree, std::move(shape), spacing);
}
Element Quadrature(int degree, Shape shape) { return element_of_family(Family::quadrature, degree, std::move(shape)); }
Element Real(Shape shape) { return element_of_family(Family::real, 0, std::move(shape)); }
Element RT(int degree) { return element_of_family(Family::raviart_thomas, degree); }
Element BDM(int degree) { return element_of_family(Family::brezzi_douglas_marini, degree); }
Element N1curl(int degree) { return element_of_family(Family::nedelec, degree); }

Element TensorProductElement(const Element& horizontal, const Element& vertical) {
  for (const Element* factor : {&horizontal, &vertical}) {
    const bool is_plain = factor->fields.size() == 1 && !factor->fields[0].scalar.factors;
    if (!is_plain || factor->fields[0].scalar.family > Family::discontinuous)
      fail("each factor of a TensorProductElement is one Lagrange or DG element, not {}", to_string(*factor));
  }
  if (!vertical.shape().empty())
    fail("a TensorProductElement takes its shape from the first factor, so {} must be scalar", to_string(vertical));
  const ScalarElement a = horizontal.fields[0].scalar, b = vertical.fields[0].scalar;
  if (a == b) return horizontal;
  if (a.spacing != b.spacing && std::min(a.degree, b.degree) > 2)
    fail("the factors of a TensorProductElement need the same spacing of their nodes");
  const ScalarElement product{.degree = std::max(a.degree, b.degree),
                              .spacing = std::max(a.spacing, b.spacing),
                              .family = a.family == b.family ? a.family : Family::partly_continuous,
                              .factors = {{{{a.family, a.degree}, {b.family, b.degree}}}}};
  return {{{product, horizontal.shape()}}};
}

Element operator*(const Element& a, const Element& b) {
  Element mixed = a;
  mixed.fields.insert(mixed.fields.end(), b.fields.begin(), b.fields.end());
  return mixed;
}

std::string to_string(const Element& element) {
  std::vector<std::string> names;
  names.reserve(element.fields.size());
  for (const Field& field : element.fields) names.push_back(field_name(field));
  return fmt::format("{}", fmt::join(names, " * "));
}

}  // namespace weft
