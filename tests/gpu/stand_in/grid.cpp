// Runs a kernel's threads one after another, each on a stack of its own so that it can stop at barriers.
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <memory>

#include "device.hpp"

namespace stand_in {
namespace {

constexpr int finished = -1;

struct Fibre {
  using Stack = std::array<char, 1 << 20>;  // twice what CUDA gives a thread
  std::unique_ptr<Stack> stack;
  std::jmp_buf place;
};

struct RunningBlock {
  const Entry* kernel;
  void* const* arguments;
  Fibre* fibre;
  std::jmp_buf scheduler;
  int stop;  // the line of the barrier that the latest thread has reached
} running;

// Unlike swapcontext, these jumps need no system call.
void wait_at(int line) {
  running.stop = line;
  if (_setjmp(running.fibre->place) == 0) _longjmp(running.scheduler, 1);
}

void run_threads() {
  for (;; wait_at(finished)) running.kernel->call(running.arguments);
}

void resume(Fibre& fibre) {
  running.fibre = &fibre;
  if (_setjmp(running.scheduler) != 0) return;
  if (fibre.stack) _longjmp(fibre.place, 1);
  fibre.stack = std::make_unique_for_overwrite<Fibre::Stack>();
  ucontext_t start{};
  getcontext(&start);
  start.uc_stack = {.ss_sp = fibre.stack->data(), .ss_size = fibre.stack->size()};
  makecontext(&start, run_threads, 0);
  setcontext(&start);
}

std::size_t volume_of(Index extents) { return std::size_t{extents.x} * extents.y * extents.z; }

Index index_in(Index extents, std::size_t number) {
  return {static_cast<unsigned>(number % extents.x), static_cast<unsigned>(number / extents.x % extents.y),
          static_cast<unsigned>(number / extents.x / extents.y)};
}

// Without a barrier between a write and a read, one of the two orders reads too early.
bool run_block(const Entry& kernel, Index threads, bool backwards) {
  static std::array<Fibre, most_block_threads> fibres;
  const std::size_t count = volume_of(threads);
  do {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t thread = backwards ? count - 1 - turn : turn;
      const int previous_stop = running.stop;
      kernel.position->thread = index_in(threads, thread);
      resume(fibres[thread]);
      if (turn == 0 || running.stop == previous_stop) continue;
      fibres = {};
      return false;
    }
  } while (running.stop != finished);
  return true;
}

}  // namespace

bool run_grid(const Entry& kernel, Index blocks, Index threads, void* const* arguments) {
  static bool backwards = false;
  running.kernel = &kernel;
  running.arguments = arguments;
  for (std::size_t block = volume_of(blocks); block-- > 0;) {
    *kernel.position = {{}, index_in(blocks, block), wait_at};
    std::fill(kernel.shared_begin, kernel.shared_end, -1);  // not a number
    backwards = !backwards;
    if (!run_block(kernel, threads, backwards)) return false;
  }
  return true;
}

}  // namespace stand_in
