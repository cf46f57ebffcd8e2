#include <weft/kernels/interpreter.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/line_product.hpp>
#include <weft/kernels/reduction.hpp>
#include <weft/kernels/traversal.hpp>

#include <numeric>

namespace weft::kernels {
namespace {

using Values = std::vector<double>;

// Holds each node's values as a row-major tensor over its free indices.
class Interpreter {
 public:
  Interpreter(const std::vector<Node>& roots, const std::vector<Values>& arguments) {
    for (const Node& node : post_order(roots)) tensors_.emplace(node, evaluate(node, arguments));
  }

  Values spread(const Node& node, const std::vector<Index>& axes) const {
    return gather(tensors_.at(node), Offset::row_major(node.free_indices()), axes);
  }

 private:
  static Values gather(const Values& source, const Offset& offset, const std::vector<Index>& axes) {
    Values values;
    for (const int position : offset.positions(axes)) values.push_back(source.at(position));
    return values;
  }

  Values evaluate(const Node& node, const std::vector<Values>& arguments) const {
    const Indices& axes = node.free_indices();
    switch (node->op) {
      case Op::literal:
        return {node->value};
      case Op::load:
        return gather(arguments.at(node->number), node->offset, axes);
      case Op::table:
        return table_values(node, axes, node->operands.empty() ? 0 : static_cast<int>(tensors_.at(node.operand(0))[0]));
      case Op::sum:
        return summed(node);
      case Op::transform:
      case Op::matrix_product:
        return transformed(node);
      default:
        return applied(node);
    }
  }

  Values summed(const Node& node) const {
    std::vector<Index> axes = node.free_indices();
    axes.push_back(node.summed_index());
    const Values terms = spread(node.operand(0), axes);
    Values sums;
    for (auto first = terms.begin(); first != terms.end(); first += axes.back().extent()) {
      sums.push_back(rounded(std::accumulate(first, first + axes.back().extent(), 0.0), node->type));
    }
    return sums;
  }

  Values transformed(const Node& node) const {
    const LineProduct product(node);
    std::vector<Index> read = product.others, written = product.others;
    read.push_back(product.input);
    written.insert(written.end(), product.outputs.begin(), product.outputs.end());
    Values results(volume(written));
    const std::size_t rows = product.rows, columns = product.input.extent();
    for (int k = 0; const LineProduct::Matrix& matrix : product.matrices) {
      const Values lines = spread(node.operand(k++), read);
      for (std::size_t entry = 0; entry < results.size(); ++entry) {
        const double* row = &matrix.values[entry % rows * columns];
        results[entry] += std::inner_product(row, row + columns, &lines[entry / rows * columns], 0.0);
      }
    }
    return gather(results, Offset::row_major(written), node.free_indices());
  }

  Values applied(const Node& node) const {
    std::vector<Values> operands;
    for (const Node& operand : node->operands) operands.push_back(spread(operand, node.free_indices()));
    Values results(volume(node.free_indices())), inputs(operands.size());
    for (std::size_t entry = 0; entry < results.size(); ++entry) {
      for (std::size_t k = 0; k < inputs.size(); ++k) inputs[k] = operands[k][entry];
      results[entry] = rounded(kernels::evaluate(node->op, inputs), node->type);
    }
    return results;
  }

  NodeMap<Values> tensors_;
};

}  // namespace

void interpret(const Kernel& kernel, std::vector<std::vector<double>>& arguments) {
  const Interpreter interpreter(kernel.values(), arguments);
  for (const Store& store : kernel.stores) {
    const Parameter& parameter = kernel.parameters.at(store.argument);
    const Indices axes = store.offset.indices();
    const Values values = interpreter.spread(store.value, axes);
    auto value = values.begin();
    for (const int position : store.offset.positions(axes)) {
      double& target = arguments.at(store.argument).at(position);
      const double result = rounded(*value++, parameter.type);
      if (reduces(parameter.access)) {
        reduce_into(target, result, parameter.access);
      } else {
        target = result;
      }
    }
  }
}

}  // namespace weft::kernels
