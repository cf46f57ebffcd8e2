#pragma once

#include <weft/op2/chains/call.hpp>
#include <weft/tiling/schedule.hpp>

#include <memory>
#include <span>

// What latest_tiling() reports from.
namespace weft::op2 {

struct TilingRecord;

std::shared_ptr<const TilingRecord> record_tiling(std::span<const Call> loops,
                                                  std::shared_ptr<const tiling::Schedule> schedule);
void set_latest_tiling(std::shared_ptr<const TilingRecord> record);

}  // namespace weft::op2
