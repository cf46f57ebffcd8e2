// The stand-in's device, as its libraries share it.
#pragma once

#include <cstddef>
#include <functional>

#include "entry.hpp"

namespace stand_in {

constexpr unsigned most_block_threads = 1024;

bool has_context();

/// Whether the bytes lie in one allocation of the current context's device.
bool is_on_device(const void* start, std::size_t bytes);

/// Work runs as late as CUDA allows, so that a missing wait gives wrong values.
void enqueue(std::function<void()> work);

/// Runs all blocks. Returns false if the threads of one do not all reach the same barriers.
bool run_grid(const Entry& kernel, Index blocks, Index threads, void* const* arguments);

}  // namespace stand_in
