#include <weft/stencils/language/symbol.hpp>

#include <weft/base/fail.hpp>
#include <weft/stencils/data/field.hpp>

namespace weft::stencils {

const std::shared_ptr<const Symbol>& Symbol::shared(Kind kind) {
  static const std::array symbols{std::make_shared<const Symbol>(Kind::coordinate),
                                  std::make_shared<const Symbol>(Kind::dt), std::make_shared<const Symbol>(Kind::time)};
  return symbols.at(static_cast<int>(kind) - static_cast<int>(Kind::coordinate));
}

std::shared_ptr<const Symbol> Symbol::of(const Node& node) {
  return node->op == kernels::Op::symbol ? std::static_pointer_cast<const Symbol>(node->referent) : nullptr;
}

std::shared_ptr<Field> leading_field(const Node& expression) {
  std::shared_ptr<Field> first;
  for (const Node& node : kernels::post_order({&expression, 1})) {
    const auto symbol = Symbol::of(node);
    if (!symbol || !symbol->field) continue;
    if (symbol->field->time_order > 0) return symbol->field;
    if (!first) first = symbol->field;
  }
  return first;
}

std::optional<Grid> common_grid(const std::optional<Grid>& a, const std::optional<Grid>& b) {
  if (a && b && *a != *b) fail("functions on different grids cannot be combined");
  return a ? a : b;
}

}  // namespace weft::stencils
