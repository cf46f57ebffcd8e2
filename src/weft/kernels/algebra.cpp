#include <weft/kernels/algebra.hpp>

#include <weft/base/fail.hpp>

#include <cmath>
#include <limits>
#include <optional>

namespace weft::kernels {
namespace {

constexpr double max_multiplied_power = 64;

bool is_literal(const Node& node) { return node->op == Op::literal; }
bool is_negation(const Node& node) { return node->op == Op::negate; }

ScalarType result_type(Op op, const std::vector<Node>& operands) {
  if (yields_boolean(op)) return ScalarType::boolean;
  ScalarType type = ScalarType::int32;
  for (const Node& operand : operands) type = std::max(type, operand->type);
  const bool is_real_function = op >= Op::power && op <= Op::erf;
  return is_real_function && type == ScalarType::int32 ? ScalarType::float64 : type;
}

Node integer_power(const Node& base, int exponent) {
  if (exponent < 0) return literal(1, base->type) / integer_power(base, -exponent);
  if (exponent == 0) return literal(1, base->type);
  const Node root = integer_power(base, exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * base;
}

// Signs move outwards, where sums absorb them, so that a * b and -a * b share their product.
std::optional<Node> simplified_arithmetic(Op op, const Node& a, const Node& b) {
  switch (op) {
    case Op::add:
      if (a.is(0)) return b;
      if (b.is(0)) return a;
      if (is_negation(b)) return a - b.operand(0);
      if (is_negation(a)) return b - a.operand(0);
      break;
    case Op::subtract:
      if (b.is(0)) return a;
      if (a.is(0)) return -b;
      if (is_negation(b)) return a + b.operand(0);
      if (is_negation(a)) return -(a.operand(0) + b);
      break;
    case Op::multiply:
      if (b.is(0) || a.is(1)) return b;
      if (a.is(-1)) return -b;
      [[fallthrough]];
    case Op::divide:
      if ((a.is(0) && !b.is(0)) || b.is(1)) return a;
      if (b.is(-1)) return -a;
      if (is_negation(a)) return -pointwise(op, {a.operand(0), b});
      if (is_negation(b)) return -pointwise(op, {a, b.operand(0)});
      break;
    case Op::power:
      if (b.is(0.5)) return pointwise(Op::sqrt, {a});
      if (is_literal(b) && std::abs(b->value) <= max_multiplied_power && b->value == std::round(b->value)) {
        return integer_power(a, static_cast<int>(b->value));
      }
      break;
    default:
      break;
  }
  return std::nullopt;
}

std::optional<Node> simplified(Op op, const std::vector<Node>& operands) {
  if (op == Op::negate && is_negation(operands[0])) return operands[0].operand(0);
  if (op == Op::select && is_literal(operands[0])) return operands[operands[0].is(0) ? 2 : 1];
  if (op == Op::select && operands[1] == operands[2]) return operands[1];
  if (operands.size() == 2) return simplified_arithmetic(op, operands[0], operands[1]);
  return std::nullopt;
}

}  // namespace

double rounded(double value, ScalarType type) {
  if (type == ScalarType::float32) return static_cast<float>(value);
  return type == ScalarType::int32 ? std::trunc(value) : value;
}

Node literal(double value, ScalarType type) {
  return Node({.op = Op::literal, .type = type, .value = value == 0 ? 0 : rounded(value, type)});
}

Node symbol(std::shared_ptr<const Referent> referent, std::int64_t number) {
  return Node({.op = Op::symbol, .number = number, .referent = std::move(referent)});
}

Node label(std::shared_ptr<const Referent> referent, const Node& value) {
  return Node({.op = Op::label, .type = value->type, .operands = {value}, .referent = std::move(referent)});
}

Node load(int argument, Offset offset, ScalarType type) {
  return Node({.op = Op::load, .type = type, .number = argument, .offset = std::move(offset)});
}

Node table(std::vector<double> values, const std::vector<Index>& axes, std::vector<TableFactor> factors) {
  invariant(std::ssize(values) == volume(axes), "a table has a value for each position");
  return Node({.op = Op::table,
               .offset = Offset::row_major(axes),
               .table = std::make_shared<Table>(std::move(values), 1, std::move(factors))});
}

Node sliced_table(std::vector<double> values, const std::vector<Index>& axes, const Node& slice) {
  invariant(slice->op == Op::load && slice->type == ScalarType::int32, "an integer argument chooses the slice");
  const auto slices = static_cast<int>(std::ssize(values) / volume(axes));
  return Node({.op = Op::table,
               .operands = {slice},
               .offset = Offset::row_major(axes),
               .table = std::make_shared<Table>(std::move(values), slices)});
}

std::vector<double> table_values(const Node& table, const std::vector<Index>& axes, int slice) {
  const double* start = table->table->values.data() + slice * table->table->slice_size();
  std::vector<double> values;
  values.reserve(volume(axes));
  for (const int position : table->offset.positions(axes)) values.push_back(start[position]);
  return values;
}

Node sum(Index index, const Node& term) {
  if (!term.depends_on(index)) return literal(index.extent(), term->type) * term;
  return Node({.op = Op::sum, .type = term->type, .operands = {term}, .offset = Offset::row_major({index})});
}

Node transform(std::vector<double> matrices, std::vector<Index> outputs, Index input, std::vector<Node> operands) {
  outputs.push_back(input);
  const auto count = static_cast<int>(operands.size());
  invariant(std::ssize(matrices) == count * volume(outputs), "each operand of a transform has a matrix");
  return Node({.op = Op::transform,
               .operands = std::move(operands),
               .offset = Offset::row_major(outputs),
               .table = std::make_shared<Table>(std::move(matrices), count)});
}

Node matrix_product(std::vector<double> matrices, Index row, Index input, std::vector<Node> operands,
                    bool is_symmetric) {
  Node::Definition definition = transform(std::move(matrices), {row}, input, std::move(operands)).definition();
  definition.op = Op::matrix_product;
  definition.number = is_symmetric ? 1 : 0;
  return Node(std::move(definition));
}

Node pointwise(Op op, std::vector<Node> operands) {
  const ScalarType type = result_type(op, operands);
  if (std::ranges::all_of(operands, is_literal)) {
    std::vector<double> values(operands.size());
    std::ranges::transform(operands, values.begin(), [](const Node& operand) { return operand->value; });
    return literal(evaluate(op, values), type);
  }
  if (const auto simpler = simplified(op, operands); simpler && (*simpler)->type == type) return *simpler;
  return Node({.op = op, .type = type, .operands = std::move(operands)});
}

Node as_written(Op op, std::vector<Node> operands) {
  const ScalarType type = result_type(op, operands);
  return Node({.op = op, .type = type, .operands = std::move(operands), .number = 1});
}

Node convert(const Node& value, ScalarType type) {
  if (value->type == type) return value;
  if (is_literal(value) && std::abs(value->value) <= std::numeric_limits<std::int32_t>::max())
    return literal(value->value, type);
  if (value->type == ScalarType::boolean) return select(value, literal(1, type), literal(0, type));
  return Node({.op = Op::convert, .type = type, .operands = {value}});
}

Node rebuilt(const Node& node, std::vector<Node> operands) {
  if (operands == node->operands) return node;
  if (node->op == Op::convert) return convert(operands[0], node->type);
  if (is_pointwise(node->op)) return (node->number == 0 ? pointwise : as_written)(node->op, std::move(operands));
  if (node->op == Op::sum) return sum(node.summed_index(), operands[0]);
  Node::Definition definition = node.definition();
  definition.operands = std::move(operands);
  return Node(std::move(definition));
}

Node with_offset(const Node& leaf, Offset offset) {
  if (leaf->op == Op::table && leaf->operands.empty() && offset.terms.empty()) {
    return literal(leaf->table->values[offset.constant]);
  }
  Node::Definition definition = leaf.definition();
  definition.offset = std::move(offset);
  return Node(std::move(definition));
}

}  // namespace weft::kernels
