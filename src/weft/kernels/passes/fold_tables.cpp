#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft::kernels {
namespace {

bool varies_with(const Node& table, Index index) {
  const Indices& axes = table.free_indices();
  const std::vector<int> positions = table->offset.positions(axes);
  const std::vector<int> firsts = table->offset.with_value(index, 0).positions(axes);
  for (int slice = 0; slice < table->table->slices; ++slice) {
    const double* values = table->table->values.data() + slice * table->table->slice_size();
    if (!std::ranges::equal(positions, firsts, [&](int a, int b) { return values[a] == values[b]; })) return true;
  }
  return false;
}

Node without_equal_slices(const Node& sliced) {
  const Indices& axes = sliced.free_indices();
  std::vector<double> first = table_values(sliced, axes);
  for (int slice = 1; slice < sliced->table->slices; ++slice) {
    if (table_values(sliced, axes, slice) != first) return sliced;
  }
  return table(std::move(first), axes);
}

Node folded(Node table) {
  if (!table->operands.empty()) table = without_equal_slices(table);
  Offset offset = table->offset;
  for (const Index index : table.free_indices()) {
    if (!varies_with(table, index)) offset = offset.with_value(index, 0);
  }
  return with_offset(table, offset);
}

}  // namespace

Kernel fold_tables(const Kernel& kernel) {
  return kernel.with_values(rewrite(kernel.values(), [](const Node& node, std::vector<Node> operands) {
    return node->op == Op::table ? folded(node) : rebuilt(node, std::move(operands));
  }));
}

}  // namespace weft::kernels
