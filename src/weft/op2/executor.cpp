#include <weft/op2/executor.hpp>

#include <weft/base/threads.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <thread>

namespace weft::op2 {
namespace {

// A block must outweigh the cost of handing it out, and each colour needs enough blocks to keep all threads busy.
constexpr std::int64_t min_block_flops = 40'000;
constexpr int wanted_blocks_per_thread = 48;
constexpr int min_blocks = 8;
constexpr std::int64_t flops_per_value_moved = 6;

}  // namespace

Executor::Executor(const Loop& loop, std::int64_t flops, const LoopBody& body, Reductions& reductions)
    : loop_(loop), flops_(1 + flops), body_(body), reductions_(reductions) {
  for (const Arg& arg : loop.args) {
    data_.push_back(arg.storage ? arg.storage->data() : nullptr);
    flops_ += flops_per_value_moved * arg.size();
  }
}

std::int32_t Executor::block_size(std::int32_t count) const {
  const Threading& setting = threading();
  if (setting.threads == 1) return count;
  if (setting.block_size > 0) return setting.block_size;
  // A power of two fills whole vectors, and lets loops of similar weight share a plan.
  const auto size = std::bit_ceil(static_cast<std::uint32_t>(
      std::max<std::int64_t>({16, min_block_flops / flops_, count / (wanted_blocks_per_thread * setting.threads)})));
  return count / size < min_blocks ? count : static_cast<std::int32_t>(size);
}

void Executor::run(Range range) {
  const std::int32_t count = range.end - range.begin;
  if (count == 0) return;
  if (const std::int32_t size = block_size(count); size < count) return run_plan(*plan_for(loop_, range, size));
  reductions_.redirect(data_, reductions_.add_partials(1));
  body_(range.begin, range.end, data_.data());
}

// Which thread takes which block does not show in the result.
void Executor::run_plan(const Plan& plan) {
  const std::size_t first_partial = reductions_.add_partials(plan.blocks.size());
  std::vector<std::atomic<bool>> finished(plan.blocks.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> abandoned = false;
  on_threads(threading().threads, [&](int) {
    std::vector<void*> data = data_;
    for (std::size_t block = next++; block < plan.blocks.size(); block = next++) {
      for (const int earlier : plan.predecessors[block]) {
        while (!finished[earlier] && !abandoned) std::this_thread::yield();
      }
      if (abandoned) return;
      reductions_.redirect(data, first_partial + block);
      try {
        body_(plan.blocks[block].begin, plan.blocks[block].end, data.data());
      } catch (...) {
        abandoned = true;
        throw;
      }
      finished[block] = true;
    }
  });
}

}  // namespace weft::op2
