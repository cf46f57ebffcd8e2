#include <weft/op2/loop.hpp>

#include <weft/base/communicator.hpp>
#include <weft/op2/executor.hpp>
#include <weft/op2/timer.hpp>

#include <algorithm>
#include <exception>

namespace weft::op2 {
namespace {

// The Dats that are reached through a map and pass a test, each once.
template <class Test>
std::vector<const Arg*> mapped_dats(const Loop& loop, const Test& test) {
  std::vector<const Arg*> found;
  for (const Arg& arg : loop.args) {
    if (!arg.storage || !arg.map || !test(arg.access)) continue;
    if (std::ranges::count(found, arg.storage, &Arg::storage) == 0) found.push_back(&arg);
  }
  return found;
}

// How many of the loop's first elements reach no ghost.
std::int32_t core_size(const Loop& loop) {
  std::int32_t limit = loop.elements.set().size();
  for (const Arg& arg : loop.args) {
    if (arg.storage && arg.map) limit = std::min(limit, arg.map->core_size());
  }
  const std::vector<std::int32_t>* list = loop.elements.elements();
  return list == nullptr ? limit : static_cast<std::int32_t>(std::ranges::lower_bound(*list, limit) - list->begin());
}

// Half of the core hides the ghosts' way in, and the other half their way out.
void run_with_halos(const Loop& loop, Executor& executor, Timer& timer) {
  const auto incoming = mapped_dats(loop, [](Access access) { return access == Access::read; });
  const auto outgoing = mapped_dats(loop, [](Access access) { return access != Access::read; });
  const std::int32_t core = core_size(loop);
  const std::int32_t pause = outgoing.empty() ? core : incoming.empty() ? 0 : core / 2;
  std::vector<std::optional<Transfer>> updates;
  std::vector<Transfer> returns;
  updates.reserve(incoming.size());
  returns.reserve(outgoing.size());

  // Transfers must finish even if a callable throws, or MPI would write into freed buffers.
  std::exception_ptr failure;
  const auto run = [&](Range range) {
    try {
      if (!failure) executor.run(range);
    } catch (...) {
      failure = std::current_exception();
    }
  };

  timer.communicating([&] {
    for (const Arg* arg : incoming) updates.push_back(arg->storage->start_ghost_update());
    for (const Arg* arg : outgoing) arg->storage->prepare_ghosts(arg->access);
  });
  run({0, pause});
  timer.communicating([&] {
    for (std::size_t k = 0; k < incoming.size(); ++k) incoming[k]->storage->finish_ghost_update(updates[k]);
  });
  run({core, loop.elements.size()});
  timer.communicating([&] {
    for (const Arg* arg : outgoing) returns.push_back(arg->storage->start_ghost_return());
  });
  run({pause, core});
  timer.communicating([&] {
    for (std::size_t k = 0; k < outgoing.size(); ++k)
      outgoing[k]->storage->finish_ghost_return(returns[k], outgoing[k]->access);
  });
  if (failure) std::rethrow_exception(failure);
}

// Counts a write even if a callable throws half-way, since it may have changed values.
class Gate {
 public:
  explicit Gate(const Loop& loop) : loop_(loop) {
    for (const Arg& arg : loop.args) {
      if (arg.storage) arg.storage->open(arg.access, loop.name);
    }
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    for (const Arg& arg : loop_.args) {
      if (arg.storage && arg.access != Access::read) arg.storage->close_written();
    }
  }

 private:
  const Loop& loop_;
};

}  // namespace

void execute(const Loop& loop, std::int64_t flops, const LoopBody& body) {
  const Gate gate(loop);
  Timer timer(loop, flops);
  Reductions reductions(loop);
  Executor executor(loop, flops, body, reductions);
  if (world().size() == 1) {
    executor.run({0, loop.elements.size()});
  } else {
    run_with_halos(loop, executor, timer);
  }
  timer.communicating([&] { reductions.finish(); });
}

}  // namespace weft::op2
