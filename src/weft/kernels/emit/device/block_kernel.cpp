#include <weft/kernels/emit/device/block_kernel.hpp>

#include <weft/kernels/algebra.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/emit/body.hpp>
#include <weft/kernels/emit/device/block_transfers.hpp>
#include <weft/kernels/line_product.hpp>
#include <weft/kernels/traversal.hpp>

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace weft::kernels {
namespace {

constexpr int max_block_threads = 256;
// What does not fit into registers goes to memory that a GPU sets aside for every thread that it can hold.
constexpr std::int64_t max_private_values = 512;
// A kernel with more values or flops than these needs so many registers that few large blocks could run at once.
constexpr std::int64_t max_light_values = 40, max_light_flops = 400;
constexpr int max_team_size = 128;
// Of the 64 KB of constant memory, this much stays in its cache.
constexpr std::size_t max_constant_entries = 4096;

std::int64_t array_values(const std::vector<Statement>& statements) {
  std::int64_t values = 0;
  for (const Statement& statement : statements)
    values +=
        statement.kind == Statement::Kind::declare_array ? volume(statement.indices) : array_values(statement.body);
  return values;
}

// Tiles in vector registers mean nothing here, and each entry of the product is work for a thread.
Kernel with_products_as_sums(const Kernel& kernel) {
  return kernel.with_values(rewrite(kernel.values(), [](const Node& node, std::vector<Node> operands) {
    if (node->op != Op::matrix_product) return rebuilt(node, std::move(operands));
    const LineProduct product(node);
    Node term = literal(0);
    for (std::size_t k = 0; k < operands.size(); ++k)
      term += table(product.matrices[k].values, {product.outputs[0], product.input}) * operands[k];
    return sum(product.input, term);
  }));
}

std::string constant_table(const std::vector<double>& values) {
  std::string text = fmt::format("CONSTANT double T[{}] = {{", values.size());
  for (std::size_t k = 0; k < values.size(); ++k)
    text += (k % 6 == 0 ? "\n  " : " ") + c_literal(values[k], ScalarType::float64) + ",";
  return text + "\n};\n";
}

}  // namespace

BlockKernel::BlockKernel(const Kernel& kernel, const std::vector<bool>& is_global, const DeviceLimits& limits)
    : kernel_(holds(kernel, Op::matrix_product) ? with_products_as_sums(kernel) : kernel),
      shared_bytes_(limits.shared_bytes - max_block_threads * static_cast<int>(sizeof(double)) - 256) {
  const std::vector<Usage> loaded = loaded_entries(kernel_), stored = stored_entries(kernel_);
  std::vector<bool> reads_in_place(loaded.size());
  std::int64_t values = 0;
  for (std::size_t k = 0; k < loaded.size(); ++k) {
    const Parameter& parameter = kernel_.parameters[k];
    is_mostly_used_.push_back(2 * std::max(used_count(loaded[k]), used_count(stored[k])) > parameter.size);
    reads_in_place[k] = parameter.access == Access::read && (parameter.is_interleaved || is_global[k]);
    values += reads_in_place[k] ? 0 : parameter.size;
  }
  const int threads = static_cast<int>(std::bit_floor<unsigned>(std::min(limits.threads, max_block_threads)));
  if (!holds(kernel_, Op::transform)) {
    statements_ = schedule(kernel_);
    values += array_values(statements_);
    const bool is_light = values <= max_light_values && count_flops(kernel_.values()) <= max_light_flops;
    elements_ = std::min(threads, is_light ? max_block_threads : max_block_threads / 2);
    // A kernel that is written out has no loops to share, and its values come and go.
    const auto has_loops = [](const Statement& statement) { return statement.kind == Statement::Kind::loop; };
    if (values <= max_private_values * (std::ranges::any_of(statements_, has_loops) ? 1 : 2)) return;
  }
  teams_ = schedule_teams(kernel_, reads_in_place);
  const std::int64_t bytes = std::max<std::int64_t>(1, teams_->values) * sizeof(double);
  needs_scratch_ = bytes > shared_bytes_;
  team_size_ = needs_scratch_ ? threads : std::min({teams_->best_size, max_team_size, threads});
  const auto most = std::min<std::int64_t>({shared_bytes_ / bytes, threads / team_size_, device_lanes});
  elements_ = needs_scratch_ ? 1 : static_cast<int>(std::bit_floor<unsigned>(most));
}

EmittedBlockLoop BlockKernel::emit(const BlockBindings& bindings) const {
  Frame frame = Frame::on_device(team_size_, needs_scratch_ ? "GLOBAL" : "LOCAL");
  Code body(1);
  const BlockTransfers transfers(body, frame, kernel_, bindings, teams_ ? &*teams_ : nullptr, needs_scratch_);
  transfers.surround(
      [&] { emit_statements(body, frame, kernel_, transfers.globals(), teams_ ? teams_->statements : statements_); });

  EmittedBlockLoop loop{.threads = bindings.elements * team_size_,
                        .scratch_bytes = needs_scratch_ ? checked_scratch(teams_->values * sizeof(double)) : 0};
  std::string parameters = "int first_block, int element_count";
  for (const auto& [position, type] : frame.pointer_types()) {
    // To promise that nothing else reaches what is changed would let the compiler move accesses across barriers.
    parameters += fmt::format(", GLOBAL {}* {}p{}", type, type.starts_with("const") ? "restrict " : "", position);
    loop.pointers.push_back(position);
  }
  // Constant memory serves one address at a time, and the members of a team read different ones.
  const std::vector<double>& tables = frame.table_values();
  // Nor can CUDA initialise it with an infinity.
  if (teams_ || tables.size() > max_constant_entries ||
      !std::ranges::all_of(tables, [](double x) { return std::isfinite(x); })) {
    loop.tables = tables;
    if (!tables.empty()) parameters += ", GLOBAL const double* restrict T";
  } else if (!tables.empty()) {
    loop.text = constant_table(tables);
  }
  loop.text += fmt::format("#define ELEMENTS {}\nKERNEL({}) run({}) {{\n{}}}\n", bindings.elements, loop.threads,
                           parameters, body.text());
  return loop;
}

}  // namespace weft::kernels
