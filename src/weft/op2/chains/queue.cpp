#include <weft/op2/chains/queue.hpp>

#include <weft/base/environment.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/runtime.hpp>
#include <weft/op2/chains/dependences.hpp>
#include <weft/op2/chains/plan_cache.hpp>
#include <weft/op2/offload/current_device.hpp>

namespace weft::op2 {
namespace {

constexpr std::size_t max_queued_loops = 128;
// Temporaries that the program has dropped stay alive in the queue, so only so much new data may wait.
constexpr double max_new_bytes = 256e6;

struct Queue {
  std::vector<Call> calls;
  std::vector<Fate> fates;  // of each call, while some are chosen and run
  double new_bytes = 0;
  std::uint64_t newest_serial = 0;  // of the maps and subsets that it has seen
  bool is_running = false;
  bool is_eager = false;
  std::optional<Scheduling> marked;  // of the open LoopChain
} queue;

const Scheduling& setting_in_force() { return queue.marked ? *queue.marked : scheduling(); }
bool is_lazy() { return !queue.is_eager && scheduling().lazy && setting_in_force().lazy; }

void require_idle() {
  if (queue.is_running) fail("a kernel cannot start a loop, nor use data that queued loops have yet to change");
}

void mark_results_lost(const Call& call, const std::string& reason) {
  for (const Arg& arg : call.loop.args) {
    if (arg.storage && arg.changes()) arg.storage->mark_lost(reason);
  }
}

// Takes all calls out of the queue that are not left to wait.
void remove_settled() {
  std::size_t kept = 0;
  for (std::size_t k = 0; k < queue.calls.size(); ++k) {
    if (queue.fates[k] == Fate::waits) {
      if (kept++ < k) queue.calls[kept - 1] = std::move(queue.calls[k]);
      continue;
    }
    for (const Arg& arg : queue.calls[k].loop.args) {
      if (arg.storage) arg.storage->leave(arg.access);
    }
  }
  queue.calls.erase(queue.calls.begin() + kept, queue.calls.end());
  if (kept == 0) queue.new_bytes = 0;
}

void remove_from(std::size_t first) {
  queue.fates.assign(first, Fate::waits);
  queue.fates.resize(queue.calls.size(), Fate::dropped);
  remove_settled();
}

// If the plan cannot be made, as when the compiler is missing, the loops stay in the queue and nothing is lost.
void run_chain(bool have_waited) {
  static std::vector<const Call*> chain;
  chain.clear();
  for (std::size_t k = 0; k < queue.calls.size(); ++k) {
    if (queue.fates[k] == Fate::runs) chain.push_back(&queue.calls[k]);
  }
  if (chain.empty()) return remove_settled();
  std::optional<PlannedChain> planned;
  if (!chain[0]->loop.job) planned.emplace(chain, is_lazy() ? &setting_in_force() : nullptr, queue.marked.has_value());
  queue.is_running = true;
  try {
    planned ? planned->run() : chain[0]->loop.job->run();
  } catch (...) {
    queue.is_running = false;
    // A loop that ran at once has done what a plain one would have. Queued ones have left later calls waiting on them.
    if (have_waited) {
      const std::size_t first = chain.front() - queue.calls.data();
      for (std::size_t k = 0; k < queue.calls.size(); ++k) {
        if (k > first && queue.fates[k] == Fate::waits) queue.fates[k] = Fate::dropped;
        if (queue.fates[k] != Fate::waits)
          mark_results_lost(queue.calls[k], "an exception ended the chain of loops that changed them");
      }
    }
    remove_settled();
    throw;
  }
  queue.is_running = false;
  remove_settled();
}

// A job runs by itself, between the chains before and after it.
void run_chosen(bool have_waited) {
  while (true) {
    std::size_t end = 0;
    for (const Call* last = nullptr; end < queue.calls.size(); ++end) {
      if (queue.fates[end] != Fate::runs) continue;
      if (last != nullptr && (last->loop.job || queue.calls[end].loop.job)) break;
      last = &queue.calls[end];
    }
    if (end == queue.calls.size()) return run_chain(have_waited);
    const std::vector<Fate> later(queue.fates.begin() + end, queue.fates.end());
    std::fill(queue.fates.begin() + end, queue.fates.end(), Fate::waits);
    run_chain(have_waited);
    queue.fates.assign(queue.calls.size() - later.size(), Fate::waits);
    queue.fates.insert(queue.fates.end(), later.begin(), later.end());
  }
}

void run_first(std::size_t count) {
  if (count == 0) return;
  require_idle();
  queue.fates.assign(count, Fate::runs);
  queue.fates.resize(queue.calls.size(), Fate::waits);
  drop_dead_loops(queue.calls, queue.fates);
  run_chosen(true);
}

// Stops after a whole number of repeats, so that the next chain is the same and has the same plan.
void make_room() {
  std::vector<const Call*> all;
  all.reserve(queue.calls.size());
  for (const Call& call : queue.calls) all.push_back(&call);
  run_first(all.size() - all.size() % period_of(all));
  queue.new_bytes = 0;
}

// PETSc reads and writes matrices and lent data without passing the gate.
bool may_wait(const Call& call) {
  const auto is_shared = [](const Arg& arg) { return arg.matrix || arg.storage->borrower() != nullptr; };
  return call.kind != Call::Kind::callable && std::ranges::none_of(call.loop.args, is_shared);
}

// By global sizes, on which ranks agree.
void count_new_bytes(const Loop& loop) {
  const std::uint64_t seen = queue.newest_serial;
  const auto count = [&](std::size_t element_bytes, std::int64_t elements) {
    queue.new_bytes += 1.0 * element_bytes * elements / world().size();
  };
  const auto count_indices = [&](std::uint64_t serial, int arity, std::int64_t elements) {
    if (serial > seen) count(arity * sizeof(std::int32_t), elements);
    queue.newest_serial = std::max(queue.newest_serial, serial);
  };
  if (loop.elements.elements() != nullptr) count_indices(loop.elements.serial(), 1, loop.elements.global_size());
  for (const Arg& arg : loop.args) {
    if (arg.map && arg.map->serial() > seen)
      count_indices(arg.map->serial(), arg.map->arity(), loop.elements.set().global_size());
    if (!arg.storage || arg.is_global() || arg.storage->has_been_queued()) continue;
    count(arg.storage->element_bytes(), arg.storage->set()->global_size());
  }
}

void enter(Call& call) {
  count_new_bytes(call.loop);
  for (std::size_t k = 0; k < call.loop.args.size(); ++k) {
    const Arg& arg = call.loop.args[k];
    if (!arg.storage) continue;
    if (arg.storage->is_lost() && call.overwrites(k)) arg.storage->mark_overwritten();
    arg.storage->enter(arg.access);
  }
  queue.calls.push_back(std::move(call));
}

void run_at_once(std::span<Call> calls) {
  for (const Call& call : calls) {
    for (const Arg& arg : call.loop.args) {
      if (arg.storage && arg.storage->is_queued()) complete_for(*arg.storage, arg.access);
    }
  }
  const std::size_t earlier = queue.calls.size();
  for (Call& call : calls) enter(call);
  queue.fates.assign(earlier, Fate::waits);
  queue.fates.resize(queue.calls.size(), Fate::runs);
  try {
    run_chosen(false);
  } catch (...) {
    remove_from(earlier);
    throw;
  }
}

const bool queue_is_registered = Runtime::add_service(
    {.start = [](int&, char**&) { queue.is_eager = world().any(is_switched_on("WEFT_EAGER")); }, .drain = complete});

}  // namespace

void submit(std::span<Call> calls) {
  require_idle();
  bool waits = is_lazy();
  for (const Call& call : calls) {
    for (const Arg& arg : call.loop.args) {
      if (arg.storage) arg.storage->check(arg.access, call.loop.name);
    }
    if (call.kind == Call::Kind::callable) complete();
    waits = waits && may_wait(call);
  }
  if (queue.calls.size() >= max_queued_loops || queue.new_bytes > max_new_bytes) make_room();
  if (!waits) return run_at_once(calls);
  for (Call& call : calls) enter(call);
}

void launch(Loop loop, LoopBody body, bool may_wait) {
  validate(loop);
  Call call{std::move(loop), may_wait ? Call::Kind::held_callable : Call::Kind::callable, std::nullopt,
            std::move(body)};
  submit({&call, 1});
}

void launch(Loop loop) {
  require_idle();
  for (const Arg& arg : loop.args) arg.storage->check(arg.access, loop.name);
  if (!queue.calls.empty() && queue.calls.back().loop.job && queue.calls.back().loop.job->absorb(*loop.job)) {
    for (const Arg& arg : loop.args) {
      arg.storage->enter(arg.access);  // for the sake of its version
      arg.storage->leave(arg.access);
    }
    return;
  }
  Call call{std::move(loop), Call::Kind::built_in};
  submit({&call, 1});
}

void complete() {
  run_first(queue.calls.size());
  if (const gpu::Device* device = current_device()) device->finish();
}

void complete_for(const Storage& storage, Access access) {
  require_idle();
  queue.fates.clear();
  for (const Call& call : queue.calls) {
    const auto conflicts = [&](const Arg& arg) {
      return arg.storage.get() == &storage && (arg.changes() || access != Access::read);
    };
    queue.fates.push_back(std::ranges::any_of(call.loop.args, conflicts) ? Fate::runs : Fate::waits);
  }
  choose_dependences(queue.calls, queue.fates);
  if (std::ranges::count(queue.fates, Fate::runs) > 1) drop_dead_loops(queue.calls, queue.fates);
  run_chosen(true);
}

void leave_copy_in_queue(Storage& global) {
  require_idle();
  const auto copy = std::make_shared<Storage>(std::nullopt, global.type(), global.dim(), global.name());
  std::copy_n(global.data(), global.element_bytes(), copy->data());
  for (auto call = queue.calls.rbegin(); global.is_queued(); ++call) {
    for (Arg& arg : call->loop.args) {
      if (arg.storage.get() != &global) continue;
      global.leave(arg.access);
      arg.storage = copy;
      copy->enter(arg.access);
    }
  }
}

bool is_chain_open() { return queue.marked.has_value(); }

void open_chain(const Scheduling& setting) {
  complete();
  queue.marked = setting;
}

void close_chain() { queue.marked.reset(); }

void abandon_callables(const std::string& reason) {
  const auto first = std::ranges::find_if(queue.calls, &Call::is_callable);
  for (auto call = first; call != queue.calls.end(); ++call) mark_results_lost(*call, reason);
  remove_from(first - queue.calls.begin());
}

}  // namespace weft::op2
