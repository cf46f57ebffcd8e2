#pragma once

#include <weft/op2/arg.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace weft::op2 {

/// Work that schedules itself, as the time steps of a stencil do. The queue only keeps it in order with other loops.
class Job {
 public:
  virtual ~Job() = default;
  /// Collective. It uses the data of its loop's arguments and no other, and does not pass their gate.
  virtual void run() = 0;
  /// Takes on the work of a job that has the same data and follows at once, if it can.
  virtual bool absorb(const Job&) { return false; }
};

/// All that the runtime knows of a loop besides its kernel.
struct Loop {
  std::string name;
  Subset elements;
  std::vector<Arg> args{};
  std::shared_ptr<Job> job{};  ///< in the place of a kernel
};

template <class... Args>
Loop make_loop(std::string name, Subset elements, Args&&... args) {
  Loop loop{std::move(name), std::move(elements)};
  loop.args.reserve(sizeof...(args));
  (loop.args.push_back(std::forward<Args>(args)), ...);
  return loop;
}

/// Throws, naming the loop and the argument, if sets do not match or the descriptors have no defined result.
/// Collective.
void validate(const Loop& loop);

/// Throws an Error about one of a loop's arguments.
[[noreturn]] void refuse(const Loop& loop, std::size_t argument, std::string_view fault);

/// The same for all loops that reach a Dat in the same ways from the same elements.
std::string routes_key(const Loop& loop, const Storage& dat);

/// Runs the kernel on positions [begin, end) of the loop's elements. `data` has a pointer to each Dat's or Global's
/// values; for a reduction it is to a partial result of this thread's own.
using LoopBody = std::function<void(std::int32_t begin, std::int32_t end, void* const* data)>;

/// Validates and runs a loop over a plain callable at once, or leaves it to the LoopChain if `may_wait`. Collective.
void launch(Loop loop, LoopBody body, bool may_wait);

/// Queues a loop that has a job, whose arguments are `read` or `rw`. Collective.
void launch(Loop loop);

/// Whether a LoopChain holds loops at present.
bool is_chain_open();

}  // namespace weft::op2
