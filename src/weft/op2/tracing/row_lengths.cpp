#include <weft/op2/tracing/row_lengths.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/recent_cache.hpp>

#include <map>

namespace weft::op2 {
namespace {

// Each length is compiled, with its loops written out.
constexpr std::size_t max_length_groups = 128;
constexpr int max_row_length = 512;

using Lengths = std::vector<std::int32_t>;  // of each ragged map

std::map<Lengths, Subset> groups_of(const Loop& loop, const std::vector<Map>& maps) {
  std::map<Lengths, std::vector<std::int32_t>> members;
  Lengths lengths(maps.size());
  for (std::int32_t position = 0; position < loop.elements.size(); ++position) {
    const std::int32_t element = loop.elements[position];
    std::ranges::transform(maps, lengths.begin(), [&](const Map& map) { return map.row(element).size(); });
    members[lengths].push_back(element);
  }
  const auto require_few = [&] {
    if (members.size() <= max_length_groups) return;
    fail("loop '{}': a Kernel takes rows of at most {} different lengths; use a plain callable", loop.name,
         max_length_groups);
  };
  world().fail_together(require_few);
  AdjacencyList<std::int32_t> ours;
  for (int rank = 0; rank < world().size(); ++rank) {
    for (const auto& [known, elements] : members) ours.values.insert(ours.values.end(), known.begin(), known.end());
    ours.end_row();
  }
  const std::vector<std::int32_t> all = world().exchange(ours).values;
  for (auto first = all.begin(); first != all.end(); first += maps.size()) members[Lengths(first, first + maps.size())];
  require_few();

  std::map<Lengths, Subset> groups;
  for (auto& [known, elements] : members) groups.emplace(known, Subset(loop.elements.set(), std::move(elements)));
  return groups;
}

}  // namespace

std::vector<Loop> split_by_row_lengths(const Loop& loop) {
  std::vector<Map> maps;
  std::string key = key_of(loop.elements.serial());
  for (const Arg& arg : loop.args) {
    if (!arg.is_ragged() || std::ranges::count(maps, *arg.map) > 0) continue;
    maps.push_back(*arg.map);
    append_bytes(key, arg.map->serial());
  }
  static RecentCache<std::map<Lengths, Subset>> known(32);
  std::vector<Loop> loops;
  for (const auto& [lengths, elements] : known.get(key, [&] { return groups_of(loop, maps); })) {
    for (std::size_t k = 0; Arg & arg : loops.emplace_back(Loop{loop.name, elements, loop.args}).args) {
      if (arg.is_ragged()) arg.row_length = lengths[std::ranges::find(maps, *arg.map) - maps.begin()];
      if (arg.row_length > max_row_length) {
        refuse(loop, k,
               fmt::format("a Kernel takes rows of up to {} entries, not {}; use a plain callable", max_row_length,
                           *arg.row_length));
      }
      ++k;
    }
  }
  return loops;
}

}  // namespace weft::op2
