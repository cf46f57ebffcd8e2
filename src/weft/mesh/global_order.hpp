#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace weft::meshing {

using SortKey = std::array<std::int64_t, 2>;

/// Where each key would stand if the distinct keys of all ranks were sorted into one list. Collective.
std::vector<std::int64_t> global_positions(const std::vector<SortKey>& keys);

/// The same for keys that may repeat: equal ones share a position. Collective.
std::vector<std::int64_t> shared_positions(const std::vector<SortKey>& keys);

}  // namespace weft::meshing
