#include <weft/mesh/global_order.hpp>

#include <weft/mesh/number_index.hpp>
#include <weft/mesh/routing.hpp>

#include <algorithm>
#include <numeric>

namespace weft::meshing {
namespace {

/// Keys that cut the sorted list into one piece per rank, of roughly equal lengths.
std::vector<SortKey> splitters(const std::vector<SortKey>& keys) {
  constexpr std::int64_t samples_per_rank = 64;
  const int ranks = world().size();
  const std::int64_t stride = world().sum<std::int64_t>(std::ssize(keys)) / (samples_per_rank * ranks) + 1;
  std::vector<SortKey> samples, chosen;
  for (std::size_t i = 0; i < keys.size(); i += stride) samples.push_back(keys[i]);
  samples = join_lists(samples);
  std::ranges::sort(samples);
  for (int rank = 1; rank < ranks && !samples.empty(); ++rank) chosen.push_back(samples[samples.size() * rank / ranks]);
  return chosen;
}

std::vector<std::int64_t> positions_in_piece(const AdjacencyList<SortKey>& piece) {
  struct Entry {
    SortKey key;
    std::size_t index;
  };
  auto entries = large_vector<Entry>(piece.values.size());
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = {piece.values[i], i};
  std::ranges::sort(entries, {}, &Entry::key);
  const auto lengths = world().all_gather<std::int64_t>(std::ssize(entries));
  std::int64_t next = std::reduce(lengths.begin(), lengths.begin() + world().rank());
  auto positions = large_vector<std::int64_t>(entries.size());
  for (const Entry& entry : entries) positions[entry.index] = next++;
  return positions;
}

}  // namespace

std::vector<std::int64_t> global_positions(const std::vector<SortKey>& keys) {
  const std::vector<SortKey> cuts = splitters(keys);
  const auto piece_of = [&](const SortKey& key) { return std::ranges::upper_bound(cuts, key) - cuts.begin(); };
  return ask(keys, piece_of, positions_in_piece);
}

std::vector<std::int64_t> shared_positions(const std::vector<SortKey>& keys) {
  const auto home = [](const SortKey& key) { return meeting_rank(key[0]); };
  return ask(keys, home, [](const AdjacencyList<SortKey>& asked) {
    std::vector<SortKey> distinct = asked.values;
    sort_unique(distinct);
    const std::vector<std::int64_t> positions = global_positions(distinct);
    std::vector<std::int64_t> answers;
    answers.reserve(asked.values.size());
    for (const SortKey& key : asked.values) {
      answers.push_back(positions[std::ranges::lower_bound(distinct, key) - distinct.begin()]);
    }
    return answers;
  });
}

}  // namespace weft::meshing
