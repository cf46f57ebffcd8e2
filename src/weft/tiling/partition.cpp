#include <weft/tiling/partition.hpp>

#include <weft/base/fail.hpp>

#include <metis.h>

#include <array>
#include <limits>
#include <utility>

namespace weft::tiling {

std::vector<int> partition_graph(const AdjacencyList<std::int32_t>& graph, int parts) {
  std::vector<idx_t> chosen(graph.size());
  // METIS fails on one part, and prints complaints about parts that are nearly empty.
  if (parts == 1 || std::ssize(graph) < 2 * parts) {
    for (std::size_t vertex = 0; vertex < graph.size(); ++vertex) chosen[vertex] = vertex * parts / graph.size();
    return {chosen.begin(), chosen.end()};
  }
  if (std::ssize(graph.values) > std::numeric_limits<idx_t>::max()) {
    fail("a graph with {} edges is too large for METIS", graph.values.size() / 2);
  }
  std::vector<idx_t> offsets(graph.offsets.begin(), graph.offsets.end()),
      ends(graph.values.begin(), graph.values.end());
  idx_t vertices = static_cast<idx_t>(graph.size()), constraints = 1, wanted = parts, cut = 0;
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_UFACTOR] = 10;  // thousandths by which a part may exceed its share
  const int status = METIS_PartGraphKway(&vertices, &constraints, offsets.data(), ends.data(), nullptr, nullptr,
                                         nullptr, &wanted, nullptr, nullptr, options.data(), &cut, chosen.data());
  if (status != METIS_OK) fail("METIS failed with status {} to cut {} elements into {} parts", status, vertices, parts);
  return {chosen.begin(), chosen.end()};
}

AdjacencyList<std::int32_t> simple_graph(const AdjacencyList<std::int32_t>& graph) {
  AdjacencyList<std::int32_t> simple;
  std::vector<std::int32_t> latest_neighbour(graph.size(), -1);
  for (std::int32_t vertex = 0; vertex < std::ssize(graph); ++vertex) {
    for (const std::int32_t end : graph[vertex]) {
      if (end != vertex && std::exchange(latest_neighbour[end], vertex) != vertex) simple.values.push_back(end);
    }
    simple.end_row();
  }
  return simple;
}

}  // namespace weft::tiling
