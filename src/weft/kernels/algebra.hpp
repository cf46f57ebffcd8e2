#pragma once

#include <weft/kernels/node.hpp>

#include <memory>
#include <vector>

// The ways to make nodes. They fold constants and eliminate zeros as they go, so every rewrite does both too.
namespace weft::kernels {

Node literal(double value, ScalarType type = ScalarType::float64);
Node symbol(std::shared_ptr<const Referent> referent, std::int64_t number);
Node label(std::shared_ptr<const Referent> referent, const Node& value);

/// An entry of one of the kernel's arguments.
Node load(int argument, Offset offset, ScalarType type = ScalarType::float64);

/// An entry of a table with one axis per index, the last of which is contiguous.
Node table(std::vector<double> values, const std::vector<Index>& axes, std::vector<TableFactor> factors = {});

/// The same in one of several such tables, laid end to end. `slice` loads the integer that chooses.
Node sliced_table(std::vector<double> values, const std::vector<Index>& axes, const Node& slice);

/// A table's entries as `axes` run through their values, the last one fastest.
std::vector<double> table_values(const Node& table, const std::vector<Index>& axes, int slice = 0);

Node sum(Index index, const Node& term);

/// The sum over `input` of each operand times its own matrix, of shape (outputs..., input). The one output may be the
/// input itself, which a sum could express only by renaming, and so computing again, all that lies below it.
Node transform(std::vector<double> matrices, std::vector<Index> outputs, Index input, std::vector<Node> operands);

/// The same for operands that have one more free index, the column, and no other.
Node matrix_product(std::vector<double> matrices, Index row, Index input, std::vector<Node> operands,
                    bool is_symmetric);

Node pointwise(Op op, std::vector<Node> operands);

/// An operation that nothing folds or simplifies, then or later, and so keeps every NaN and sign of zero.
Node as_written(Op op, std::vector<Node> operands);

/// A value as another type, as by a cast in C.
Node convert(const Node& value, ScalarType type);

/// A node like `node`, on other operands.
Node rebuilt(const Node& node, std::vector<Node> operands);

/// A table or load at another offset.
Node with_offset(const Node& leaf, Offset offset);

inline Node operator+(const Node& a, const Node& b) { return pointwise(Op::add, {a, b}); }
inline Node operator-(const Node& a, const Node& b) { return pointwise(Op::subtract, {a, b}); }
inline Node operator*(const Node& a, const Node& b) { return pointwise(Op::multiply, {a, b}); }
inline Node operator/(const Node& a, const Node& b) { return pointwise(Op::divide, {a, b}); }
inline Node operator-(const Node& a) { return pointwise(Op::negate, {a}); }
inline Node& operator+=(Node& a, const Node& b) { return a = a + b; }
inline Node select(const Node& condition, const Node& a, const Node& b) {
  return pointwise(Op::select, {condition, a, b});
}

/// A value rounded to what its type can hold.
double rounded(double value, ScalarType type);

}  // namespace weft::kernels
