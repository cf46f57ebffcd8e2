#include <weft/op2/chains/tiling_record.hpp>

#include <weft/op2/scheduling.hpp>

namespace weft::op2 {

struct TilingRecord {
  std::vector<std::pair<std::string, Subset>> loops;
  std::shared_ptr<const tiling::Schedule> schedule;
};

namespace {
std::shared_ptr<const TilingRecord> latest_record;
}

std::shared_ptr<const TilingRecord> record_tiling(std::span<const Call> loops,
                                                  std::shared_ptr<const tiling::Schedule> schedule) {
  auto record = std::make_shared<TilingRecord>(TilingRecord{.schedule = std::move(schedule)});
  for (const Call& call : loops) record->loops.emplace_back(call.loop.name, call.loop.elements);
  return record;
}

void set_latest_tiling(std::shared_ptr<const TilingRecord> record) { latest_record = std::move(record); }

std::vector<TiledLoop> latest_tiling(const Set& set) {
  std::vector<TiledLoop> found;
  for (int position = 0; latest_record && position < std::ssize(latest_record->loops); ++position) {
    const Subset& elements = latest_record->loops[position].second;
    const tiling::Schedule& schedule = *latest_record->schedule;
    if (elements.set() != set) continue;
    const std::vector<int> nowhere(set.size(), TiledLoop::outside);
    TiledLoop& loop = found.emplace_back(TiledLoop{latest_record->loops[position].first, position, nowhere, nowhere});
    const auto mark = [&](tiling::Range range, int tile, int colour) {
      for (std::int32_t k = range.begin; k < range.end; ++k) {
        loop.tiles[elements[k]] = tile;
        loop.colours[elements[k]] = colour;
      }
    };
    for (const tiling::Range range : schedule.late[position]) mark(range, TiledLoop::late, TiledLoop::late);
    for (int tile = 0; tile < std::ssize(schedule.tiles); ++tile) {
      for (const tiling::Piece& piece : schedule.tiles[tile]) {
        if (piece.loop == position) mark(piece.range, tile, schedule.colours[tile]);
      }
    }
  }
  return found;
}

}  // namespace weft::op2
