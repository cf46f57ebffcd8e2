#include <weft/forms/language/restriction.hpp>

#include <weft/base/fail.hpp>
#include <weft/forms/language/source.hpp>
#include <weft/forms/language/tensor_algebra.hpp>

namespace weft {

Expr Expr::operator()(char side) const {
  if (side != '+' && side != '-') fail("an expression is restricted to '+' or '-', not to '{}'", side);
  return {shape(), restricted(entries(), side == '+' ? Side::plus : Side::minus), scope(), fields()};
}

Expr avg(const Expr& a) { return 0.5 * (a('+') + a('-')); }
Expr jump(const Expr& a) { return a('+') - a('-'); }

Expr jump(const Expr& a, const Expr& n) {
  const Expr flux = a.rank() == 0 ? a * n : dot(a, n);
  return flux('+') + flux('-');
}

}  // namespace weft
