#include <weft/op2/chains/plan_cache.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/recent_cache.hpp>
#include <weft/base/threads.hpp>
#include <weft/op2/chains/plan.hpp>
#include <weft/op2/chains/tuner.hpp>
#include <weft/op2/timer.hpp>

#include <chrono>

namespace weft::op2 {

struct PlannedChain::Entry {
  double seconds_per_run;  // an estimate, which is the same on all ranks
  bool repeats_within;
  std::int64_t runs = 0;
  bool is_final = false;
  std::optional<Plan> plan;
  std::optional<Tuner> tuner;
};

namespace {

// About what it costs to compile a chain's fused kernels.
constexpr double repaying_seconds = 0.1;

constexpr Scheduling as_written{.fusion = false, .tiling = Tiling::off};

std::int64_t plans_made = 0;
DataNumbers chain_numbers;  // kept, like the key, to spare each launch the allocations

const std::string& chain_key(std::span<const Call* const> calls, const Scheduling& setting) {
  static std::string key;
  key.clear();
  chain_numbers.clear();
  append_bytes(key, &kernels::host_target(), threading().threads, threading().block_size, is_timing(), setting.fusion,
               setting.tiling, setting.tile_size, setting.chain_length, setting.seeding);
  for (const Call* call : calls) {
    call->describe(key);
    for (const Arg& arg : call->loop.args) append_bytes(key, chain_numbers(arg));
    append_bytes(key, call->loop.name.size());
    key += call->loop.name;
    for (const Arg& arg : call->loop.args) {
      if (is_timing()) key += arg.name() + '\0';
    }
  }
  return key;
}

PlannedChain::Entry new_entry(std::span<const Call* const> calls) {
  double seconds = 0;
  for (const Call* call : calls) seconds += call->element_seconds() * call->loop.elements.global_size();
  return {seconds / world().size(), 2 * period_of(calls) <= calls.size()};
}

}  // namespace

PlannedChain::PlannedChain(std::span<const Call* const> calls, const Scheduling* setting, bool is_marked)
    : calls_(calls) {
  static RecentCache<Entry> entries(256);
  const bool can_gain = setting != nullptr && calls.size() > 1;
  const Scheduling& wanted = can_gain ? *setting : as_written;
  Entry& entry = *(entry_ = &entries.get(chain_key(calls, wanted), [&] { return new_entry(calls); }));
  if (entry.is_final) return;
  const auto replan = [&](const Scheduling& followed, bool is_final) {
    entry.plan = make_plan(calls, chain_numbers, followed);
    entry.is_final = is_final;
    ++plans_made;
  };

  ++entry.runs;
  const bool is_asked_for = is_marked || wanted.tiling == Tiling::on || wanted.tile_size > 0 || wanted.chain_length > 0;
  const bool repays =
      (entry.runs > 1 || entry.repeats_within) && entry.runs * entry.seconds_per_run >= repaying_seconds;
  if (wanted.tiling == Tiling::tuned) {
    if (!entry.tuner) entry.tuner.emplace(wanted);
    if (entry.tuner->has_moved_on()) replan(entry.tuner->setting(), entry.tuner->is_done());
  } else if (!can_gain || is_asked_for || repays) {
    replan(wanted, true);
  } else if (!entry.plan) {
    replan(as_written, false);
  }
}

void PlannedChain::run() const {
  if (entry_->is_final || !entry_->tuner) return execute(*entry_->plan, calls_, chain_numbers);
  const auto start = std::chrono::steady_clock::now();
  execute(*entry_->plan, calls_, chain_numbers);
  entry_->tuner->record(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

std::int64_t plan_count() { return plans_made; }

}  // namespace weft::op2
