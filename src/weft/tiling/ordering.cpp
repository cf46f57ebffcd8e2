#include <weft/tiling/ordering.hpp>

#include <algorithm>

namespace weft::tiling {
namespace {

// Breadth-first searches that do not leave a part.
class Sweep {
 public:
  Sweep(const AdjacencyList<std::int32_t>& graph, std::span<const int> parts)
      : graph_(graph), parts_(parts), is_reached_(graph.size()) {
    order.reserve(graph.size());
  }

  void spread_from(std::span<const std::int32_t> starts) {
    std::size_t next = order.size();
    for (const std::int32_t start : starts) reach(start);
    for (; next < order.size(); ++next) {
      for (const std::int32_t end : graph_[order[next]]) {
        if (parts_.empty() || parts_[end] == parts_[order[next]]) reach(end);
      }
    }
  }

  // Each piece that is left, from the far end of a first search: fronts that start at a rim are short.
  void cover_rest() {
    for (std::int32_t start = 0; start < std::ssize(graph_); ++start) {
      if (is_reached_[start] != 0) continue;
      const std::size_t first = order.size();
      spread_from({&start, 1});
      const std::int32_t farthest = order.back();
      for (; order.size() > first; order.pop_back()) is_reached_[order.back()] = 0;
      spread_from({&farthest, 1});
    }
  }

  std::vector<std::int32_t> order;

 private:
  void reach(std::int32_t vertex) {
    if (is_reached_[vertex] == 0) order.push_back(vertex);
    is_reached_[vertex] = 1;
  }

  const AdjacencyList<std::int32_t>& graph_;
  std::span<const int> parts_;
  std::vector<char> is_reached_;
};

}  // namespace

std::vector<std::int32_t> frontal_order(const AdjacencyList<std::int32_t>& graph, std::span<const int> parts) {
  Sweep whole(graph, {});
  whole.cover_rest();
  std::vector<std::int32_t> border = whole.order;
  std::erase_if(border, [&](std::int32_t vertex) {
    return std::ranges::all_of(graph[vertex], [&](std::int32_t end) { return parts[end] == parts[vertex]; });
  });
  if (border.empty()) return std::move(whole.order);
  Sweep inwards(graph, parts);
  inwards.spread_from(border);
  inwards.cover_rest();
  std::ranges::reverse(inwards.order);
  return std::move(inwards.order);
}

}  // namespace weft::tiling
