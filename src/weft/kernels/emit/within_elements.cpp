#include <weft/kernels/emit/within_elements.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/line_product.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft::kernels {
namespace {

// A core's share of the outer cache. Below that, an element in each lane is faster, since it loads each table once.
constexpr std::int64_t max_cached_bytes = 8 << 20;
// So many flops take as long as an entry's way to memory and back.
constexpr std::int64_t flops_per_uncached_entry = 100;

// Its lanes lie side by side, and `vector` counts whole vectors. The last is filled up with zeros.
Node in_whole_vectors(const Node& table, Index column, Index vector, int lanes) {
  std::vector<Index> axes = without(table.free_indices(), {column});
  axes.push_back(column);
  std::vector<double> padded;
  for (int slice = 0; slice < table->table->slices; ++slice) {
    const std::vector<double> values = table_values(table, axes, slice);
    for (auto row = values.begin(); row != values.end(); row += column.extent()) {
      padded.insert(padded.end(), row, row + column.extent());
      padded.resize(padded.size() + (vector.extent() * lanes - column.extent()));
    }
  }
  const Index lane(lanes);
  axes.back() = vector;
  axes.push_back(lane);
  const Node whole = table->operands.empty() ? kernels::table(std::move(padded), axes)
                                             : sliced_table(std::move(padded), axes, table.operand(0));
  return with_offset(whole, whole->offset.with_value(lane, 0));
}

Node along_vectors(const Node& value, Index column, Index vector, int lanes) {
  const auto rule = [&](const Node& node, std::vector<Node> operands) {
    if (node->op == Op::table) return in_whole_vectors(node, column, vector, lanes);
    if (node->op != Op::matrix_product) return rebuilt(node, std::move(operands));
    return matrix_product(node->table->values, node->offset.terms[0].index, node.summed_index(), std::move(operands),
                          false);
  };
  return rewrite({&value, 1}, rule, [&](const Node& node) { return node.depends_on(column); }).front();
}

// The index of a store that the lanes can take: the columns of its products, or else those of the tensor.
Index column_of(const Store& store) {
  for (const Node& node : post_order({&store.value, 1})) {
    if (node->op == Op::matrix_product) return LineProduct(node).others[0];
  }
  return std::ranges::min(store.offset.terms, {}, &Offset::Term::stride).index;
}

}  // namespace

std::optional<WithinElements> WithinElements::of(const Kernel& kernel, const Bindings& bindings, int lanes) {
  const auto fills_block = [](const Store& store) { return store.argument == 0 && store.offset.terms.size() == 2; };
  if (kernel.stores.empty() || !std::holds_alternative<MatBinding>(bindings.parameters[0])) return std::nullopt;
  std::int64_t entries = 0;
  for (const Store& store : kernel.stores) entries += volume(store.offset.indices());
  if (entries * lanes * std::int64_t{sizeof(double)} <= max_cached_bytes ||
      !std::ranges::all_of(kernel.stores, fills_block) || holds(kernel, Op::transform))
    return std::nullopt;

  std::vector<int> shared;
  for (int k = 0; k < std::ssize(bindings.parameters); ++k) {
    if (std::holds_alternative<GlobalBinding>(bindings.parameters[k])) shared.push_back(k);
  }
  WithinElements result;
  result.halves_ = split_at_tensor(kernel, shared);
  Kernel& rest = result.halves_.apply;
  // Blocks of one shape share their loops, so each vector of a table is loaded once for a tile of all their sums.
  std::map<int, Index> vectors, rows;
  for (Store& store : rest.stores) {
    const Index column = column_of(store);
    const Index vector = vectors.try_emplace(column.extent(), (column.extent() - 1) / lanes + 1).first->second;
    result.loops_.emplace(vector, column.extent());
    const auto is_unsplit = [&](const Node& node) {
      return node->op == Op::load && (node.depends_on(column) || (node->number < std::ssize(kernel.parameters) &&
                                                                  std::ranges::count(shared, node->number) == 0));
    };
    if (std::ranges::any_of(post_order({&store.value, 1}), is_unsplit)) return std::nullopt;
    store.value = along_vectors(store.value, column, vector, lanes);
    store.offset = store.offset.renamed(column, vector);
    std::ranges::stable_partition(store.offset.terms, [&](const Offset::Term& term) { return term.index != vector; });
    store.offset.terms.back().stride *= lanes;
    if (holds(kernel, Op::matrix_product)) continue;
    const Index own_row = store.offset.terms[0].index,
                row = rows.try_emplace(own_row.extent(), own_row.extent()).first->second;
    store.value = renamed(store.value, own_row, row);
    store.offset = store.offset.renamed(own_row, row);
  }
  // Padding adds flops, and so does the other half of a symmetric product.
  const std::int64_t flops = count_flops(result.halves_.prepare.values()) + lanes * count_flops(rest.values());
  if (flops > count_flops(kernel.values()) + flops_per_uncached_entry * entries) return std::nullopt;
  return result;
}

void WithinElements::emit(const Transfers& to, const SideJobs& side_jobs) const {
  Code& code = to.code;
  const int common = halves_.prepare.parameters[0].size;
  const auto declare_scalars = [&](const std::string& name, int size) {
    const std::string room = to.frame.new_name();
    to.frame.declare_array(code, room, "vdouble", size / to.frame.lanes() + 1);
    code.line("double* const {} = (double*){};", name, room);
  };
  to.frame.declare_array(code, "out0", "vdouble", common + 1);
  emit_body(code, to.frame, halves_.prepare, to.bindings, side_jobs);

  const std::string input = fmt::format("in{}", to.kernel.parameters.size());
  declare_scalars(input, common);
  declare_scalars("tensor", to.kernel.parameters[0].size);
  code.open("for (long lane = 0, position = first; lane < count; ++lane, ++position)");
  code.line("for (long k = 0; k < {}; ++k) {}[k] = out0[k][lane];", common, input);
  Bindings with_input = to.bindings;
  with_input.parameters.emplace_back(DatBinding{});
  emit_body(code, to.frame, halves_.apply, with_input, {}, loops_);
  // The scatters see a vector of one element.
  code.open("");
  code.line("const long first = position, count = 1;");
  code.line("const double (*const out0)[1] = (const double (*)[1])tensor;");
  emit_scatters(to);
  code.close();
  code.close();
}

}  // namespace weft::kernels
