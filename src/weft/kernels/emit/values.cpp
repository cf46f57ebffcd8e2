#include <weft/kernels/emit/values.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace weft::kernels {
namespace {

constexpr ScalarType boolean = ScalarType::boolean;

// Everything but arithmetic is done on one type of real number. Doubles hold every int and float exactly.
Value in_precision(ScalarType real, Op op, const std::vector<Value>& operands, bool varies) {
  std::vector<std::string> x;
  x.reserve(operands.size());
  for (const Value& operand : operands)
    x.push_back(converted(operand, operand.type == boolean ? boolean : real, varies));

  if (op == Op::logical_not) return {(varies ? "~" : "!") + x[0], boolean, varies};
  if (yields_boolean(op)) {
    return {fmt::format("({})({} {} {})", c_type(boolean, varies), x[0], spelling(op), x[1]), boolean, varies};
  }
  if (op == Op::select && !varies) return {fmt::format("({} ? {} : {})", x[0], x[1], x[2]), real, false};

  std::string call = fmt::format("{}{}({}", varies ? "v" : "s", spelling(op), x[0]);
  for (std::size_t k = 1; k < x.size(); ++k) call += ", " + x[k];
  return {call + ")", real, varies};
}

}  // namespace

std::string scalar_prelude(const char* maths_prefix) {
  std::string text = R"(#define smin(a, b) ((a) < (b) || (a) != (a) ? (a) : (b))
#define smax(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))
)";
  for (int op = static_cast<int>(Op::power); op < static_cast<int>(Op::min); ++op)
    text += fmt::format("#define s{0} {1}{0}\n", spelling(static_cast<Op>(op)), maths_prefix);
  return text;
}

std::string c_type(ScalarType type, bool varies) {
  if (!varies) return c_name(type);
  return type == boolean ? "vmask" : fmt::format("v{}", c_name(type));
}

std::string converted(const Value& value, ScalarType type, bool varies) {
  const std::string target = c_type(type, varies);
  if (value.varies) {
    return value.type == type ? value.text : fmt::format("__builtin_convertvector({}, {})", value.text, target);
  }
  std::string scalar = value.type == type ? value.text : fmt::format("({}){}", c_name(type), value.text);
  if (!varies) return scalar;
  return type == boolean ? fmt::format("((vmask){{0}} - {})", scalar) : fmt::format("({} - ({}){{0}})", scalar, target);
}

std::string applied(Op op, const std::vector<Value>& operands, ScalarType type, ScalarType real) {
  const bool varies = std::ranges::any_of(operands, &Value::varies);
  // As x86 does. A GPU would make a NaN 0, which is a valid index.
  if (op == Op::convert && !varies && type == ScalarType::int32 && operands[0].type > type)
    return fmt::format("(sfabs({0}) < 2147483648.0f ? (int){0} : -2147483647 - 1)", operands[0].text);
  if (op == Op::convert) return converted(operands[0], type, varies);
  if (op > Op::negate) {
    return converted(in_precision(real, op, operands, varies), type, varies);
  }
  // The compiler spreads a scalar operand of arithmetic by itself.
  const auto x = [&](int position) { return converted(operands[position], type, operands[position].varies); };
  return op == Op::negate ? "-" + x(0) : fmt::format("{} {} {}", x(0), spelling(op), x(1));
}

}  // namespace weft::kernels
