#include <weft/op2/chains/plan.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/threads.hpp>
#include <weft/op2/mat_state.hpp>
#include <weft/op2/offload/device_loop.hpp>
#include <weft/op2/timer.hpp>

#include <atomic>
#include <exception>
#include <thread>

namespace weft::op2 {
namespace {

std::byte* scratch_memory(std::size_t bytes) {
  thread_local Buffer scratch;
  if (scratch.bytes() < bytes) scratch = Buffer(bytes);
  return scratch.data();
}

class Executor {
 public:
  Executor(Plan& plan, std::span<const Call* const> calls, const DataNumbers& numbers)
      : plan_(plan), calls_(calls), numbers_(numbers) {}

  void run() {
    if (plan_.device == nullptr) {
      for (const Call* call : calls_) bring_to_host(*call);
      for (Step& step : plan_.steps) point_at_data(step);
    }
    for (Step& step : plan_.steps) run(step);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static void bring_to_host(const Call& call) {
    for (const Arg& arg : call.loop.args) {
      if (arg.storage) arg.storage->to_host(arg.access);
    }
  }

  void point_at_data(Step& step) const {
    for (const auto& [position, data] : step.slots) {
      const Arg& arg = numbers_.first_use(data);
      void* values = arg.matrix ? static_cast<void*>(arg.matrix->state().row_starts()) : arg.storage->data();
      for (std::vector<void*>& pointers : step.pointers) pointers[position] = values;
    }
    for (const auto& [data, partials] : step.reductions) partials.reset(numbers_.storage(data));
  }

  void run(Step& step) {
    Timer timer(step.timing);
    const bool is_on_host = plan_.device == nullptr || claim_for_host(step);
    const auto run_phase = [&](const auto& schedule) {
      if (is_on_host && schedule) attempt([&] { run(*schedule, &step); });
    };
    std::optional<RunningExchange> exchange;
    if (!step.exchange.changed.empty() || !step.exchange.updates.empty())
      exchange.emplace(step.exchange, numbers_, is_on_host ? nullptr : plan_.device);
    const auto communicate = [&](void (RunningExchange::*stage)()) {
      if (exchange) timer.communicating([&] { ((*exchange).*stage)(); });
    };

    communicate(&RunningExchange::start_updates);
    run_phase(step.phases.before);
    communicate(&RunningExchange::finish_updates);
    if (step.on_device) attempt([&] { step.on_device->launch(numbers_); });
    run_phase(step.phases.border);
    if (!is_on_host && is_timing()) plan_.device->finish();
    communicate(&RunningExchange::start_returns);
    run_phase(step.phases.after);
    communicate(&RunningExchange::finish_returns);

    if (step.on_device) timer.communicating([&] { step.on_device->finish_reductions(numbers_, !failure_); });
    for (const Step::Reduction& reduction : step.reductions) {
      timer.communicating([&] { reduction.partials.finish(numbers_.storage(reduction.data), !failure_); });
    }
  }

  // In a plan for a device, data move step by step. A built-in call, which sends no messages, may be done with at once.
  bool claim_for_host(Step& step) {
    if (step.on_device) return false;
    const Call& call = *calls_[step.call];
    if (call.on_device && (failure_ || call.on_device(*plan_.device))) return false;
    bring_to_host(call);
    point_at_data(step);
    return true;
  }

  // Messages go on after a callable has thrown, or MPI would write into freed buffers and other ranks would wait.
  template <class Work>
  void attempt(const Work& work) {
    if (failure_) return;
    try {
      work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void run(const tiling::Schedule& schedule, const Step* first) const {
    schedule.lane_count == 1 ? run(schedule.tiles.values, first, 0) : run_on_threads(schedule, first);
  }

  void run(std::span<const tiling::Piece> pieces, const Step* first, int lane) const {
    for (const auto& [loop, range] : pieces) {
      const Step& step = first[loop];
      void* const* pointers = step.pointers[lane].data();
      if (step.compiled) {
        const std::size_t bytes = step.compiled->scratch_bytes;
        step.compiled->function(range.begin, range.end, pointers, bytes > 0 ? scratch_memory(bytes) : nullptr);
      } else {
        calls_[step.call]->body(range.begin, range.end, pointers);
      }
    }
  }

  // A tile waits only for the few that it shares data with, so no thread idles at the end of a colour.
  void run_on_threads(const tiling::Schedule& schedule, const Step* first) const {
    struct alignas(128) Progress {
      std::atomic<int> latest_tile = -1;
    };
    std::vector<Progress> lanes(schedule.lane_count);
    std::atomic<bool> abandoned = false;
    on_team(schedule.lane_count, [&](int thread, int team_size) {
      for (int tile = 0; tile < std::ssize(schedule.tiles); ++tile) {
        const int lane = schedule.lanes[tile];
        if (lane % team_size != thread) continue;
        for (const int earlier : schedule.predecessors[tile]) {
          while (lanes[schedule.lanes[earlier]].latest_tile < earlier && !abandoned) std::this_thread::yield();
        }
        if (abandoned) return;
        try {
          run(schedule.tiles[tile], first, lane);
        } catch (...) {
          abandoned = true;
          throw;
        }
        lanes[lane].latest_tile = tile;
      }
    });
  }

  Plan& plan_;
  std::span<const Call* const> calls_;
  const DataNumbers& numbers_;
  std::exception_ptr failure_;
};

// Each matrix from `data` on stays borrowed while the chain runs.
void run_with_matrices(Executor& executor, const DataNumbers& numbers, int data) {
  while (data < numbers.size() && !numbers.first_use(data).matrix) ++data;
  if (data == numbers.size()) return executor.run();
  numbers.first_use(data).matrix->add([&] { run_with_matrices(executor, numbers, data + 1); });
}

}  // namespace

void execute(Plan& plan, std::span<const Call* const> calls, const DataNumbers& numbers) {
  Executor executor(plan, calls, numbers);
  if (plan.tiling) set_latest_tiling(plan.tiling);
  run_with_matrices(executor, numbers, 0);
}

}  // namespace weft::op2
