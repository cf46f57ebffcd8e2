#pragma once

#include <weft/op2/chains/call.hpp>
#include <weft/op2/scheduling.hpp>

#include <span>

// The loops that have been called and have not run. Only collective calls change it, so it is alike on all ranks,
// until an exception on one rank alone ends the job.
namespace weft::op2 {

/// Moves calls into the queue, all or none. Those that may not wait run before this returns.
void submit(std::span<Call> calls);

/// Runs the loops that must come before an access to some data.
void complete_for(const Storage& storage, Access access);

/// Gives the queued loops a copy of a Global in its place, so that it can change without waiting for them.
void leave_copy_in_queue(Storage& global);

/// Between these, the queue holds callables too, and follows `setting`.
void open_chain(const Scheduling& setting);
void close_chain();

/// Drops the callables that are held and all loops after them, and marks their results as lost.
void abandon_callables(const std::string& reason);

}  // namespace weft::op2
