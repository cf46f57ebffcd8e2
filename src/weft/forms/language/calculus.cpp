#include <weft/forms/language/calculus.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/source.hpp>
#include <weft/forms/language/tensor_algebra.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/differentiate.hpp>

namespace weft {
namespace {

using kernels::Node;

int spatial_dimension(const Expr& a) {
  if (!a.scope().mesh) fail("a spatial derivative needs an expression on a mesh, but this one is the same everywhere");
  return a.scope().mesh->geometric_dimension();
}

// Interleaves equally long lists of entries, so that the list's number becomes the last index.
Expr with_last_axes(const Expr& a, const Shape& axes, const std::vector<std::vector<Node>>& slices, Scope scope) {
  Shape shape = a.shape();
  shape.insert(shape.end(), axes.begin(), axes.end());
  std::vector<Node> entries;
  for (std::size_t k = 0; k < a.entries().size(); ++k) {
    for (const std::vector<Node>& slice : slices) entries.push_back(slice[k]);
  }
  return {std::move(shape), std::move(entries), std::move(scope)};
}

Expr partial(const Expr& a, int axis) {
  return {a.shape(), spatial_derivatives(a.entries(), axis, a.scope()), a.scope()};
}

void require_spatial_axis(std::string_view operation, const Expr& a, int position) {
  if (a.rank() == 0 || a.shape()[position] != spatial_dimension(a)) {
    fail("{} cannot take an expression of shape {} in {} dimensions", operation, to_string(a.shape()),
         spatial_dimension(a));
  }
}

bool can_be_varied(const Node& node) {
  const auto terminal = Terminal::of(node);
  return terminal ? terminal->source->kind >= Source::Kind::function && terminal->order() == 0
                  : node->op == kernels::Op::label;
}

}  // namespace

Expr grad(const Expr& a) {
  std::vector<std::vector<Node>> slices(spatial_dimension(a));
  for (int axis = 0; axis < std::ssize(slices); ++axis)
    slices[axis] = spatial_derivatives(a.entries(), axis, a.scope());
  return with_last_axes(a, {spatial_dimension(a)}, slices, a.scope());
}

Expr nabla_grad(const Expr& a) {
  std::vector<Expr> slices(spatial_dimension(a));
  for (int axis = 0; axis < std::ssize(slices); ++axis) slices[axis] = partial(a, axis);
  return as_tensor(slices);
}

Expr div(const Expr& a) {
  require_spatial_axis("div", a, a.rank() - 1);
  const Expr axes = Identity(spatial_dimension(a));
  Expr total;
  for (int axis = 0; axis < spatial_dimension(a); ++axis) total += partial(dot(a, axes[axis]), axis);
  return total;
}

Expr nabla_div(const Expr& a) {
  require_spatial_axis("nabla_div", a, 0);
  Expr total;
  for (int axis = 0; axis < spatial_dimension(a); ++axis) total += partial(a[axis], axis);
  return total;
}

Expr curl(const Expr& a) {
  const int dimension = spatial_dimension(a);
  const auto rotation = [&](int i, int j) { return partial(a[j], i) - partial(a[i], j); };
  if (dimension == 2 && a.rank() == 0) return -perp(grad(a));
  if (dimension == 2 && a.shape() == Shape{2}) return rotation(0, 1);
  if (dimension == 3 && a.shape() == Shape{3}) return as_vector({rotation(1, 2), rotation(2, 0), rotation(0, 1)});
  fail("curl cannot take an expression of shape {} in {} dimensions", to_string(a.shape()), dimension);
}

Expr variable(const Expr& a) {
  std::vector<Node> entries;
  for (const Node& entry : a.entries()) entries.push_back(label(std::make_shared<kernels::Referent>(), entry));
  return {a.shape(), std::move(entries), a.scope(), a.fields()};
}

Expr diff(const Expr& a, const Expr& by) {
  if (holds_restriction(a.entries()) || holds_restriction(by.entries())) {
    fail("diff cannot take restricted expressions; restrict its result, as in diff(a, b)('+')");
  }
  std::vector<std::vector<Node>> slices;
  for (const Node& entry : by.entries()) {
    if (const auto terminal = Terminal::of(entry);
        terminal && terminal->source->kind == Source::Kind::coordinate && terminal->order() == 0) {
      slices.push_back(spatial_derivatives(a.entries(), terminal->component, by.scope()));
      continue;
    }
    if (!can_be_varied(entry))
      fail("diff needs a variable(), a Function, a Constant or coordinates to differentiate by");
    slices.push_back(kernels::differentiate(a.entries(), [&](const Node& node) {
      return node == entry ? std::optional(kernels::literal(1)) : std::nullopt;
    }));
  }
  return with_last_axes(a, by.shape(), slices, merged(a.scope(), by.scope()));
}

}  // namespace weft
