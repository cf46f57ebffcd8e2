#include <weft/forms/elements/element.hpp>

#include <weft/base/fail.hpp>

#include <fmt/format.h>

namespace weft {
namespace {
constexpr std::int64_t max_tensor_entries = 1'000'000;
}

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
  for (const Field& field : fields) result.insert(result.end(), entry_count(field.shape), field.scalar);
  return result;
}

Element Lagrange(int degree, Shape shape, NodeSpacing spacing) {
  if (degree < 1 || degree > max_element_degree) {
    fail("a Lagrange element needs a degree from 1 to {}, not {}", max_element_degree, degree);
  }
  entry_count(shape);
  return {{{{degree, degree <= 2 ? NodeSpacing::lobatto : spacing}, std::move(shape)}}};
}

Element operator*(const Element& a, const Element& b) {
  Element mixed = a;
  mixed.fields.insert(mixed.fields.end(), b.fields.begin(), b.fields.end());
  return mixed;
}

std::string to_string(const Element& element) {
  std::vector<std::string> names;
  names.reserve(element.fields.size());
  for (const auto& [scalar, shape] : element.fields) {
    names.push_back(fmt::format("Lagrange({}{}{})", scalar.degree,
                                shape.empty() ? "" : fmt::format(", {{{}}}", fmt::join(shape, ", ")),
                                scalar.spacing == NodeSpacing::equispaced ? ", equispaced" : ""));
  }
  return fmt::format("{}", fmt::join(names, " * "));
}

}  // namespace weft
