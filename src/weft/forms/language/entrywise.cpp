#include <weft/forms/language/entrywise.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/algebra.hpp>

namespace weft {

void require_scalar(std::string_view operation, const Expr& a) {
  if (a.rank() != 0) fail("{} needs a scalar, but got an expression of shape {}", operation, to_string(a.shape()));
}

void require_same_shape(std::string_view operation, const Expr& a, const Expr& b) {
  if (a.shape() != b.shape()) {
    fail("{} needs equal shapes, but got {} and {}", operation, to_string(a.shape()), to_string(b.shape()));
  }
}

Expr entrywise(kernels::Op op, const std::vector<Expr>& operands) {
  const Expr& widest = *std::ranges::max_element(operands, {}, &Expr::rank);
  Scope scope;
  for (const Expr& operand : operands) scope = merged(scope, operand.scope());
  std::vector<kernels::Node> entries;
  for (std::size_t k = 0; k < widest.entries().size(); ++k) {
    std::vector<kernels::Node> scalars;
    scalars.reserve(operands.size());
    for (const Expr& operand : operands) scalars.push_back(operand.entries()[operand.rank() == 0 ? 0 : k]);
    entries.push_back(kernels::pointwise(op, std::move(scalars)));
  }
  return {widest.shape(), std::move(entries), std::move(scope), widest.fields()};
}

}  // namespace weft
