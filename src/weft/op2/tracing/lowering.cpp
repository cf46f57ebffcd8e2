#include <weft/op2/tracing/lowering.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/passes/passes.hpp>
#include <weft/kernels/reduction.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <map>

namespace weft::op2 {
namespace {

using kernels::Node;
using kernels::Op;
using kernels::ScalarType;

using Doubt = Tape::Doubt;

constexpr int max_multiplied_power = 8;

struct Typed {
  Node node;
  Doubt doubt = Doubt::none;
  bool is_fresh_sum = false;  // the zero that an `inc` argument starts at

  bool is_int() const { return node->type == ScalarType::int32; }
  bool is_whole() const { return is_int() || doubt != Doubt::none; }
  Node real() const { return is_int() ? convert(node, ScalarType::float64) : node; }
};

// Doubles divide all ints exactly, in one vector instruction that cannot trap in a lane which select() discards.
Node int_quotient(const Typed& a, const Typed& b) {
  return convert(as_written(Op::divide, {a.real(), b.real()}), ScalarType::int32);
}

int operand_count(Op op) {
  if (op == Op::select) return 3;
  const bool is_function = op >= Op::sqrt && op <= Op::abs && op != Op::atan2;
  return is_function || op == Op::negate || op == Op::logical_not ? 1 : 2;
}

[[noreturn]] void refuse_wide_constant() {
  throw Tape::Fault{-1, "computes with an int and a long or unsigned constant; make that an int or a double"};
}

// Where the choice between int and double would show, it is the user's.
Typed whole_operation(Op op, const std::vector<Typed>& values, std::vector<Node> operands) {
  const bool is_wide = std::ranges::count(values, Doubt::wide, &Typed::doubt) > 0;
  if (is_wide && op != Op::equal && op != Op::not_equal) refuse_wide_constant();
  const bool on_ints = std::ranges::all_of(values, &Typed::is_int);
  if (op == Op::divide && on_ints) return {int_quotient(values[0], values[1])};
  const auto is_constructed = [](const Typed& value) {
    return value.doubt == Doubt::variable && value.node->op == Op::literal;
  };
  if (op == Op::divide && !std::ranges::all_of(values, is_constructed)) {
    throw Tape::Fault{-1,
                      "divides whole numbers in a variable that may be meant as an int or as a double; start it at a "
                      "double, such as 0.0, or use cast<int>"};
  }
  for (const Typed& value : values) operands.push_back(on_ints ? value.node : value.real());
  return {as_written(op, std::move(operands)),
          on_ints || op == Op::divide || yields_boolean(op) ? Doubt::none : Doubt::variable};
}

Typed operation(Op op, std::vector<Typed> values) {
  std::vector<Node> operands;
  for (; !values.empty() && values.front().node->type == ScalarType::boolean; values.erase(values.begin())) {
    operands.push_back(values.front().node);
  }
  const bool is_function = op >= Op::power && op <= Op::erf;
  if (!values.empty() && !is_function && std::ranges::all_of(values, &Typed::is_whole)) {
    return whole_operation(op, values, std::move(operands));
  }
  // A whole number takes the type of the real ones beside it, but a maths function takes it as a double.
  ScalarType type = ScalarType::float32;
  for (const Typed& value : values)
    type = std::max(type, !value.is_whole() ? value.node->type : is_function ? ScalarType::float64 : type);
  for (const Typed& value : values) operands.push_back(convert(value.node, type));
  for (int power = 2; op == Op::power && power <= max_multiplied_power; ++power) {
    if (!operands[1].is(power)) continue;
    Node product = operands[0];
    while (--power > 0) product = as_written(Op::multiply, {product, operands[0]});
    return {product};
  }
  return {as_written(op, std::move(operands))};
}

Typed assigned_to_variable(const Typed& value, const Typed& old) {
  if (old.doubt != Doubt::none) return value.is_whole() ? Typed{value.real(), Doubt::variable} : Typed{value.node};
  if (old.is_int() && !value.is_whole())
    throw Tape::Fault{
        -1,
        "assigns a real number to a variable that holds an int; use cast<int> there, or cast<double> where it starts"};
  return {convert(value.node, old.node->type)};
}

class Lowering {
 public:
  explicit Lowering(const TracedArguments& arguments) : arguments_(arguments) {}

  kernels::Kernel run(std::span<const Tape::Step> steps) && {
    for (const Tape::Step& step : steps) values_.push_back(result_of(step));
    kernels::Kernel kernel{arguments_.parameters};
    for (const auto& [number, value] : assigned_) {
      kernel.stores.push_back({arguments_.places[number].argument, {arguments_.places[number].entry}, value});
    }
    return eliminate_zero_stores(share_subexpressions(kernel));
  }

 private:
  Typed result_of(const Tape::Step& step) {
    switch (step.kind) {
      case Tape::Kind::literal: {
        const auto number = std::bit_cast<double>(std::array{step.b, step.c});
        const Node node = kernels::literal(number, step.type);
        return {number == 0 && std::signbit(number) ? as_written(Op::negate, {node}) : node, step.doubt};
      }
      case Tape::Kind::cast:
        return {convert(value(step.a).node, step.type)};
      case Tape::Kind::real:
        return {value(step.a).real()};
      case Tape::Kind::index:
        return {as_int(step.a, "uses an index that is not an int")};
      case Tape::Kind::remainder: {
        const char* fault = "takes % of a number that is not an int";
        const Node a = as_int(step.a, fault), b = as_int(step.b, fault);
        return {as_written(Op::subtract, {a, as_written(Op::multiply, {int_quotient({a}, {b}), b})})};
      }
      case Tape::Kind::variable:
        return assigned_to_variable(value(step.a), value(step.b));
      case Tape::Kind::assignment: {
        const Tape::Place& place = entry(step.b);
        if (access_of(place) == kernels::Access::read)
          throw Tape::Fault{place.argument, "assigns to it, but may only read it"};
        return {assigned_.insert_or_assign(step.b, convert(value(step.a).node, place.type)).first->second};
      }
      default:
        return operation_of(step);
    }
  }

  Typed operation_of(const Tape::Step& step) const {
    std::vector<Typed> operands;
    for (const std::int32_t operand : {step.a, step.b, step.c}) {
      if (std::ssize(operands) < operand_count(step.op)) operands.push_back(value(operand));
    }
    const bool starts_sum = operands[0].is_fresh_sum && (step.op == Op::add || step.op == Op::subtract);
    if (!starts_sum || operands[1].node->type < operands[0].node->type) return operation(step.op, std::move(operands));
    return step.op == Op::add ? operands[1] : operation(Op::negate, {operands[1]});
  }

  Node as_int(std::int32_t number, const char* fault) const {
    if (!value(number).is_whole()) throw Tape::Fault{-1, fault};
    if (value(number).doubt == Doubt::wide) refuse_wide_constant();
    return convert(value(number).node, ScalarType::int32);
  }

  kernels::Access access_of(const Tape::Place& place) const { return arguments_.parameters[place.argument].access; }

  const Tape::Place& entry(std::int32_t number) const {
    const Tape::Place& place = arguments_.places[number];
    if (place.entry >= 0) return place;
    throw Tape::Fault{place.argument,
                      "takes a row for a number; it needs two indices, as in x[k][0], of which the first is not data"};
  }

  Typed value(std::int32_t number) const {
    if (number >= std::ssize(values_) || ~number >= std::ssize(arguments_.places)) {
      throw Tape::Fault{-1, "uses a traced value from another call"};
    }
    if (number >= 0) return values_[number];
    const Tape::Place& place = entry(~number);
    if (arguments_.has_old_values[place.argument]) return {kernels::load(place.argument, {place.entry}, place.type)};
    if (!reduces(access_of(place))) throw Tape::Fault{place.argument, "reads an entry that it has not written; use rw"};
    double neutral = 0;
    kernels::visit(place.type, [&]<class T>(T) { neutral = kernels::neutral_value<T>(access_of(place)); });
    return {kernels::literal(neutral, place.type), Doubt::none, access_of(place) == kernels::Access::inc};
  }

  const TracedArguments& arguments_;
  std::vector<Typed> values_;
  std::map<std::int32_t, Node> assigned_;  // the latest value, by place
};

}  // namespace

kernels::Kernel lower(const TracedArguments& arguments, std::span<const Tape::Step> steps) {
  return Lowering(arguments).run(steps);
}

}  // namespace weft::op2
