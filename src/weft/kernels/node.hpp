#pragma once

#include <weft/kernels/index.hpp>
#include <weft/kernels/operation.hpp>
#include <weft/kernels/scalar_type.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace weft::kernels {

/// One of the matrices of which a table with two axes is the Kronecker product.
struct TableFactor {
  int rows, columns;
  std::vector<double> values;
  std::vector<double> base;  ///< of the same shape, if the values are its derivatives
  bool operator==(const TableFactor&) const = default;
};

/// Numbers known at compile time, as one or more slices of equal size. A run-time integer can choose the slice.
struct Table {
  explicit Table(std::vector<double> values, int slices = 1, std::vector<TableFactor> factors = {});
  int slice_size() const { return static_cast<int>(values.size()) / slices; }

  std::vector<double> values;
  int slices;
  std::vector<TableFactor> factors;  ///< if it is known to have any; the first runs fastest along both axes
  std::uint64_t hash;
};

/// The kinds of term in an expression, by the arguments of a multilinear form that they are linear in. A bit set.
using Arities = std::uint8_t;
namespace arity {
constexpr Arities constant = 1, test = 2, trial = 4, bilinear = 8, nonlinear = 16;
}

/// What a symbol or label refers to. Front ends derive from it; the IR only compares addresses.
struct Referent {
  explicit Referent(Arities arities = arity::constant) : arities(arities) {}
  virtual ~Referent() = default;
  Arities arities;
};

/// Nesting deeper than this is refused, since it could overflow the stack.
constexpr int max_expression_depth = 20'000;

/// A scalar expression, which stands for a whole tensor if it has free indices. Nodes are immutable and hash-consed:
/// equal expressions are one object, so comparison is by address. algebra.hpp has the ways to make them.
class Node {
 public:
  struct Definition {
    Op op;
    ScalarType type = ScalarType::float64;
    std::vector<Node> operands;  ///< of a table: none, or the number of the slice
    double value = 0;            ///< of a literal
    std::int64_t number =
        0;          ///< a load's argument, what tells a referent's symbols apart, or 1 if as written or symmetric
    Offset offset;  ///< of a table, transform or load; a sum has its index here
    std::shared_ptr<const Table> table;        ///< of a table or transform
    std::shared_ptr<const Referent> referent;  ///< of a symbol or label
  };

  /// The node with exactly this definition.
  explicit Node(Definition definition);

  const Definition* operator->() const { return &data_->definition; }
  const Definition& definition() const { return data_->definition; }
  const Node& operand(int position) const { return data_->definition.operands[position]; }
  Index summed_index() const { return data_->definition.offset.terms.back().index; }

  const Indices& free_indices() const { return data_->free_indices; }
  bool depends_on(Index index) const { return contains(free_indices(), index); }
  Arities arities() const { return data_->arities; }
  bool is(double literal) const { return (*this)->op == Op::literal && (*this)->value == literal; }

  /// Differs from run to run, so nothing that shapes generated code may follow its order.
  std::size_t hash() const { return data_->hash; }
  bool operator==(const Node&) const = default;

 private:
  struct Data;
  struct Pool;
  struct Data : std::enable_shared_from_this<Data> {
    Definition definition;
    Indices free_indices;
    std::size_t hash = 0;
    int depth = 0;
    Arities arities = 0;
  };
  std::shared_ptr<const Data> data_;
};

}  // namespace weft::kernels

template <>
struct std::hash<weft::kernels::Node> {
  std::size_t operator()(const weft::kernels::Node& node) const noexcept { return node.hash(); }
};
