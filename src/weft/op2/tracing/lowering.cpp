#include <weft/op2/tracing/lowering.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/passes/passes.hpp>
#include <weft/kernels/reduction.hpp>

#include <array>
#include <bit>
#include <map>

namespace weft::op2 {
namespace {

using kernels::Node;
using kernels::Op;
using kernels::ScalarType;

bool is_int(const Node& node) { return node->type == ScalarType::int32; }
Node as_real(const Node& node) { return is_int(node) ? convert(node, ScalarType::float64) : node; }

// Doubles divide all ints exactly, in one vector instruction that cannot trap in a lane which select() discards.
Node int_quotient(const Node& a, const Node& b) { return convert(as_real(a) / as_real(b), ScalarType::int32); }

int operand_count(Op op) {
  if (op == Op::select) return 3;
  const bool is_function = op >= Op::sqrt && op <= Op::abs && op != Op::atan2;
  return is_function || op == Op::negate || op == Op::logical_not ? 1 : 2;
}

Node operation(Op op, std::vector<Node> operands) {
  const bool on_ints = std::ranges::all_of(operands, is_int);
  if (op == Op::divide && on_ints) return int_quotient(operands[0], operands[1]);
  if (op >= Op::power && op <= Op::erf) std::ranges::transform(operands, operands.begin(), as_real);
  // All operands get one type first, since folding and comparisons would otherwise skip an int's rounding to float.
  ScalarType type = ScalarType::boolean;
  for (const Node& operand : operands) type = std::max(type, operand->type);
  for (Node& operand : operands) operand = operand->type == ScalarType::boolean ? operand : convert(operand, type);
  return pointwise(op, std::move(operands));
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
  Node result_of(const Tape::Step& step) {
    switch (step.kind) {
      case Tape::Kind::literal:
        return kernels::literal(std::bit_cast<double>(std::array{step.b, step.c}), step.type);
      case Tape::Kind::cast:
        return convert(value(step.a), step.type);
      case Tape::Kind::real:
        return as_real(value(step.a));
      case Tape::Kind::remainder: {
        const Node a = value(step.a), b = value(step.b);
        if (!is_int(a) || !is_int(b)) throw Tape::Fault{-1, "takes % of a number that is not an int"};
        return a - int_quotient(a, b) * b;
      }
      case Tape::Kind::assignment: {
        const Tape::Place& place = entry(step.b);
        if (access_of(place) == kernels::Access::read)
          throw Tape::Fault{place.argument, "assigns to it, but may only read it"};
        return assigned_.insert_or_assign(step.b, convert(value(step.a), place.type)).first->second;
      }
      default:
        std::vector<Node> operands;
        for (const std::int32_t operand : {step.a, step.b, step.c}) {
          if (std::ssize(operands) < operand_count(step.op)) operands.push_back(value(operand));
        }
        return operation(step.op, std::move(operands));
    }
  }

  kernels::Access access_of(const Tape::Place& place) const { return arguments_.parameters[place.argument].access; }

  const Tape::Place& entry(std::int32_t number) const {
    const Tape::Place& place = arguments_.places[number];
    if (place.entry < 0)
      throw Tape::Fault{place.argument, "takes a row for a number; it needs two indices, as in x[k][0]"};
    return place;
  }

  Node value(std::int32_t number) const {
    if (number >= std::ssize(values_) || ~number >= std::ssize(arguments_.places)) {
      throw Tape::Fault{-1, "uses a traced value from another call"};
    }
    if (number >= 0) return values_[number];
    const Tape::Place& place = entry(~number);
    if (arguments_.has_old_values[place.argument]) return kernels::load(place.argument, {place.entry}, place.type);
    if (!reduces(access_of(place))) throw Tape::Fault{place.argument, "reads an entry that it has not written; use rw"};
    double neutral = 0;
    kernels::visit(place.type, [&]<class T>(T) { neutral = kernels::neutral_value<T>(access_of(place)); });
    return kernels::literal(neutral, place.type);
  }

  const TracedArguments& arguments_;
  std::vector<Node> values_;
  std::map<std::int32_t, Node> assigned_;  // the latest value, by place
};

}  // namespace

kernels::Kernel lower(const TracedArguments& arguments, std::span<const Tape::Step> steps) {
  return Lowering(arguments).run(steps);
}

}  // namespace weft::op2
