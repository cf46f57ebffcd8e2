#include <weft/base/threads.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/machine.hpp>

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <exception>

namespace weft {
namespace {
Threading current;
}

const Threading& threading() { return current; }

void set_threading(const Threading& setting) {
  if (setting.threads < 1) fail("the number of threads must be at least 1, not {}", setting.threads);
  if (setting.block_size < 0) fail("the block size must not be negative, but is {}", setting.block_size);
  current = setting;
  omp_set_num_threads(setting.threads);  // BLAS follows this too
}

void on_threads(int count, const std::function<void(int)>& work) {
  on_team(count, [&](int thread, int team_size) {
    for (int part = thread; part < count; part += team_size) work(part);
  });
}

void on_team(int count, const std::function<void(int, int)>& work) {
  if (count == 1) return work(0, 1);
  std::exception_ptr failure;
#pragma omp parallel num_threads(count)
  try {
    work(omp_get_thread_num(), omp_get_num_threads());
  } catch (...) {
#pragma omp critical(weft_thread_failure)
    failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

int default_thread_count(const Communicator& ranks) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);

  const auto gather = [&](const Communicator& machine) { return machine.all_gather(allowed); };
  int rivals = 0;  // ranks of this machine, ours included, that may run on one of our cores
  for (cpu_set_t cores : ask_own_machine(ranks, gather)) {
    CPU_AND(&cores, &cores, &allowed);
    rivals += CPU_COUNT(&cores) > 0 ? 1 : 0;
  }

  if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  return std::max(1, omp_get_num_procs() / std::max(1, rivals));
}

}  // namespace weft
