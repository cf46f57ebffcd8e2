#include <weft/kernels/emit/usage.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/traversal.hpp>

#include <bit>

namespace weft::kernels {
namespace {

// Loops with at most this many statements in all are written out.
constexpr int unroll_limit = 48;

std::vector<Usage> nothing_used(const Kernel& kernel) {
  std::vector<Usage> usages;
  usages.reserve(kernel.parameters.size());
  for (const Parameter& parameter : kernel.parameters) usages.emplace_back(parameter.size);
  return usages;
}

void mark(Usage& usage, const Offset& offset) {
  for (const int position : offset.positions(offset.indices())) {
    invariant(position >= 0 && position < std::ssize(usage), "a kernel stays within its parameters");
    usage[position] = 1;
  }
}

}  // namespace

std::vector<Usage> loaded_entries(const Kernel& kernel) {
  std::vector<Usage> usages = nothing_used(kernel);
  for (const Node& node : post_order(kernel.values())) {
    if (node->op == Op::load) mark(usages[node->number], node->offset);
  }
  return usages;
}

std::vector<Usage> stored_entries(const Kernel& kernel) {
  std::vector<Usage> usages = nothing_used(kernel);
  for (const Store& store : kernel.stores) mark(usages[store.argument], store.offset);
  return usages;
}

int used_count(std::span<const char> usage) { return static_cast<int>(std::ranges::count(usage, 1)); }

std::vector<Run> runs_of(std::span<const char> usage, int row_size) {
  std::vector<Run> runs;
  for (int r = 0; r < std::ssize(usage) / row_size; ++r) {
    const auto row = usage.subspan(static_cast<std::size_t>(r) * row_size, row_size);
    if (!runs.empty() && runs.back().end == r && std::ranges::equal(row, runs.back().row)) {
      ++runs.back().end;
    } else if (used_count(row) > 0) {
      runs.push_back({r, r + 1, row});
    }
  }
  return runs;
}

void open_loop(Code& code, const char* index, const Run& run, bool may_unroll) {
  const int trips = run.end - run.begin;
  if (may_unroll && trips * used_count(run.row) <= unroll_limit) code.line("#pragma GCC unroll {}", trips);
  code.open("for (long {0} = {1}; {0} < {2}; ++{0})", index, run.begin, run.end);
}

std::vector<Piece> pieces_of(std::span<const char> row, int lanes) {
  std::vector<Piece> pieces;
  for (auto first = row.begin(); (first = std::find(first, row.end(), 1)) != row.end(); first += pieces.back().width) {
    const auto length = static_cast<unsigned>(std::find(first, row.end(), 0) - first);
    pieces.push_back(
        {static_cast<int>(first - row.begin()), std::min({4, lanes, static_cast<int>(std::bit_floor(length))})});
  }
  return pieces;
}

}  // namespace weft::kernels
