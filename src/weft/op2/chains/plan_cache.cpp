#include <weft/op2/chains/plan_cache.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/recent_cache.hpp>
#include <weft/base/threads.hpp>
#include <weft/op2/chains/plan.hpp>
#include <weft/op2/chains/tuner.hpp>
#include <weft/op2/offload/current_device.hpp>
#include <weft/op2/timer.hpp>

#include <chrono>
#include <map>

namespace weft::op2 {

struct PlannedChain::Entry {
  double seconds_per_run;  // an estimate, which is the same on all ranks
  bool repeats_within;
  std::int64_t runs = 0;
  bool is_final = false;
  Scheduling followed;
  std::map<std::string, Plan> plans;  // by local key
  std::optional<Tuner> tuner;
};

namespace {

// About what it costs to compile a chain's fused kernels.
constexpr double repaying_seconds = 0.1;

constexpr std::size_t max_local_plans = 16;

constexpr Scheduling one_by_one{.fusion = false, .tiling = Tiling::off};

std::int64_t plans_made = 0;
DataNumbers chain_numbers;  // kept, like the key, to spare each launch the allocations

// What all ranks agree on, since a chain that is new takes collective calls.
const std::string& chain_key(std::span<const Call* const> calls, const Scheduling& setting) {
  static std::string key;
  key.clear();
  chain_numbers.clear();
  append_bytes(key, reinterpret_cast<std::uintptr_t>(&kernels::host_target()), setting.fusion, setting.tiling,
               setting.tile_size, setting.chain_length, setting.seeding, device_assignment(), device_setting().atomics);
  for (const Call* call : calls) {
    call->describe(key);
    for (const Arg& arg : call->loop.args) append_bytes(key, chain_numbers(arg));
  }
  return key;
}

// What else a plan depends on.
const std::string& local_key(std::span<const Call* const> calls) {
  static std::string key;
  key.clear();
  append_bytes(key, threading().threads, threading().block_size, is_timing());
  for (const Call* call : calls) {
    (key += call->loop.name) += '\0';
    if (!is_timing()) continue;
    for (const Arg& arg : call->loop.args) (key += arg.name()) += '\0';
  }
  return key;
}

// Chooses the setting that the next run follows. Returns whether that is another than before.
bool choose_setting(PlannedChain::Entry& entry, const Scheduling& wanted, bool at_once) {
  const auto follow = [&](const Scheduling& setting, bool is_final) {
    entry.followed = setting;
    entry.is_final = is_final;
    return true;
  };
  ++entry.runs;
  if (wanted.tiling == Tiling::tuned && current_device() == nullptr) {
    if (!entry.tuner) entry.tuner.emplace(wanted);
    return entry.tuner->has_moved_on() && follow(entry.tuner->setting(), entry.tuner->is_done());
  }
  const bool repays =
      (entry.runs > 1 || entry.repeats_within) && entry.runs * entry.seconds_per_run >= repaying_seconds;
  if (at_once || wanted.demands_tiles() || repays) return follow(wanted, true);
  return entry.runs == 1 && follow(one_by_one, false);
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
  const Scheduling& wanted = can_gain ? *setting : one_by_one;
  Entry& entry = *(entry_ = &entries.get(chain_key(calls, wanted), [&] { return new_entry(calls); }));
  if (!entry.is_final && choose_setting(entry, wanted, is_marked || !can_gain)) entry.plans.clear();
  const std::string& key = local_key(calls);
  auto known = entry.plans.find(key);
  if (known == entry.plans.end()) {
    Plan plan =
        make_plan(calls, chain_numbers, entry.followed, entry.plans.empty() ? nullptr : &entry.plans.begin()->second);
    if (entry.plans.size() == max_local_plans) entry.plans.clear();
    known = entry.plans.emplace(key, std::move(plan)).first;
    ++plans_made;
  }
  plan_ = &known->second;
}

void PlannedChain::run() const {
  if (entry_->is_final || !entry_->tuner) return execute(*plan_, calls_, chain_numbers);
  const auto start = std::chrono::steady_clock::now();
  execute(*plan_, calls_, chain_numbers);
  entry_->tuner->record(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

std::int64_t plan_count() { return plans_made; }

}  // namespace weft::op2
