#include <weft/kernels/emit/updates.hpp>

#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/reduction.hpp>

namespace weft::kernels {

std::string updated(Access access, const std::string& target, const std::string& value) {
  if (access == Access::min || access == Access::max)
    return fmt::format("{0} = s{1}({0}, {2});", target, name(access), value);
  return fmt::format("{} {}= {};", target, access == Access::inc ? "+" : "", value);
}

std::string neutral_literal(Access access, ScalarType type) {
  double value = 0;
  visit(type, [&]<class T>(T) { value = neutral_value<T>(access); });
  return c_literal(value, type);
}

}  // namespace weft::kernels
