#pragma once

#include <cstdint>
#include <optional>

namespace weft {

enum class Optimisation : std::uint8_t {
  noop,      ///< compile kernels as they are written
  advanced,  ///< run all passes
};

/// Sets the level for calls that give none. Without a value, WEFT_OPTIMISATION decides, and then it is `advanced`.
void set_optimisation(std::optional<Optimisation> level);

/// The level that a call gets when it asks for `requested`.
Optimisation resolve_optimisation(std::optional<Optimisation> requested);

}  // namespace weft
