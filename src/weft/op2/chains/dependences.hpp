#pragma once

#include <weft/op2/chains/call.hpp>

#include <span>

namespace weft::op2 {

enum class Fate : std::uint8_t { waits, runs, dropped };

/// Makes every call run that one which runs depends on.
void choose_dependences(std::span<const Call> calls, std::span<Fate> fates);

/// Drops the calls that were to run, but whose results are overwritten or destroyed before anything reads them.
/// Collective.
void drop_dead_loops(std::span<const Call> calls, std::span<Fate> fates);

}  // namespace weft::op2
