#pragma once

#include <weft/mesh/points.hpp>

#include <optional>

namespace weft::meshing {

/// Takes the shortest independent offsets as periods, and counts each offset in those, as a shift. Gives nothing unless
/// all counts are whole and small.
std::optional<std::vector<std::int64_t>> shifts_of_offsets(std::span<const Point> offsets);

}  // namespace weft::meshing
