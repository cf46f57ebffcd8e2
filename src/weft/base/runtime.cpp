#include <weft/base/runtime.hpp>

#include <weft/base/describe.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/threads.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <optional>
#include <thread>
#include <utility>

namespace weft {
namespace {

std::optional<Communicator> live_world;
// Kept apart from the world, where ranks that go on working may have a collective call of another kind under way.
MPI_Comm farewell = MPI_COMM_NULL;
std::terminate_handler previous_terminate = nullptr;

std::vector<Runtime::Service>& services() {
  static std::vector<Runtime::Service> list;
  return list;
}

[[noreturn]] void end_job(const std::string& message) {
  const std::string where = world().size() > 1 ? fmt::format(" on rank {}", world().rank()) : "";
  std::fflush(stdout);
  fmt::print(stderr, "weft: error{}: {}\n", where, message);
  if (world().size() > 1) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);
}

[[noreturn]] void report_uncaught_exception() {
  try {
    if (const auto exception = std::current_exception()) std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    end_job(describe(error));
  } catch (...) {
    end_job("an exception that is not a std::exception was not caught");
  }
  std::abort();
}

// A rank that an exception carries out of the Runtime alone would wait for ever, and the others for it.
void wait_for_all_ranks(bool unwinding) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(farewell, &request);
  for (int arrived = 0; MPI_Test(&request, &arrived, MPI_STATUS_IGNORE), arrived == 0;) {
    if (unwinding && std::chrono::steady_clock::now() > deadline) {
      end_job("an exception left the Runtime on this rank only. Weft's latest error here: " +
              (latest_error_message().empty() ? "none" : latest_error_message()));
    }
    std::this_thread::sleep_for(100us);
  }
}

// A process keeps its kernels and plans. Ranks that had kept different ones would disagree on which collective calls
// are needed to make the rest.
void require_ranks_of_earlier_runtimes(MPI_Comm ranks) {
  static MPI_Group earlier = MPI_GROUP_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm_group(ranks, &group);
  int likeness = MPI_IDENT;
  if (earlier != MPI_GROUP_NULL) MPI_Group_compare(earlier, group, &likeness);
  const bool is_refused = Communicator(ranks).any(likeness != MPI_IDENT);
  if (!is_refused && earlier == MPI_GROUP_NULL) std::swap(earlier, group);
  if (group != MPI_GROUP_NULL) MPI_Group_free(&group);
  if (is_refused) fail("a process that has had a Runtime can have another only with the same ranks, in the same order");
}

}  // namespace

const Communicator& world() {
  if (!live_world) fail("Weft is not running: create `weft::Runtime runtime(argc, argv);` at the start of main");
  return *live_world;
}

bool Runtime::add_service(Service service) {
  services().push_back(std::move(service));
  return true;
}

Runtime::Runtime(int& argc, char**& argv, MPI_Comm ranks) : exceptions_at_start_(std::uncaught_exceptions()) {
  if (live_world) fail("a program has one Runtime at a time");
  int started = 0, stopped = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  if (stopped != 0) fail("MPI has been stopped and cannot start again: keep one Runtime for the whole program");
  if (ranks == MPI_COMM_NULL) fail("a Runtime cannot run on MPI_COMM_NULL: create it only on the ranks that use Weft");
  owns_mpi_ = started == 0;
  if (int provided = 0; owns_mpi_) MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  require_ranks_of_earlier_runtimes(ranks);

  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(ranks, &copy);
  MPI_Comm_dup(ranks, &farewell);
  live_world.emplace(copy);
  previous_terminate = std::set_terminate(report_uncaught_exception);
  set_threading({.threads = default_thread_count(world())});
  for (const Service& service : services()) service.start(argc, argv);
}

Runtime::~Runtime() {
  wait_for_all_ranks(std::uncaught_exceptions() > exceptions_at_start_);
  for (const auto step : {&Service::drain, &Service::stop}) {
    for (auto service = services().rbegin(); service != services().rend(); ++service) {
      if ((*service).*step) ((*service).*step)();
    }
  }
  std::set_terminate(previous_terminate);
  MPI_Comm copy = world().handle();
  live_world.reset();
  MPI_Comm_free(&copy);
  MPI_Comm_free(&farewell);
  if (owns_mpi_) MPI_Finalize();
}

}  // namespace weft
