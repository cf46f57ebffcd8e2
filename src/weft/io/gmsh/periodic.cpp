#include <weft/io/gmsh/periodic.hpp>

#include <weft/mesh/number_index.hpp>

#include <utility>

namespace weft::gmsh {
namespace {

void skip_transformation(Scanner& in, int version) {
  const std::size_t values =
      version == 2 ? (in.take_word("Affine") ? 16 : 0) : in.bounded(in.size("a count"), 1, "numbers");
  for (std::size_t i = 0; i < values; ++i) in.skip_real("an affine transformation");
}

enum class NodeRole : std::uint8_t { unused, inner, corner };

std::vector<NodeRole> roles_of(const std::vector<std::int64_t>& nodes, std::span<const reading::Block> cells) {
  const meshing::NumberIndex index(nodes);
  std::vector<NodeRole> roles(nodes.size());
  for (const reading::Block& block : cells) {
    for (std::int64_t k = 0; k < std::ssize(block.nodes); ++k) {
      const std::int32_t node = index.find(block.nodes[k]);
      if (node == meshing::NumberIndex::absent) continue;
      roles[node] =
          std::max(roles[node], k % block.type->nodes < block.type->corners ? NodeRole::corner : NodeRole::inner);
    }
  }
  return roles;
}

}  // namespace

bool read_periodic(Scanner& in, int version, std::vector<NodePair>& pairs) {
  // In version 2 the section is text even in a binary file.
  const Encoding encoding = std::exchange(in.encoding, version == 2 ? Encoding{} : in.encoding);
  const std::size_t links = in.bounded(in.size("a count"), 4, "periodic links");
  for (std::size_t link = 0; link < links; ++link) {
    for (const char* what : {"a dimension", "an entity", "an entity"}) in.integer(what);
    skip_transformation(in, version);
    for (std::size_t left = in.bounded(in.size("a count"), 2, "pairs of nodes"); left > 0; --left) {
      pairs.push_back({in.size("a node number"), in.size("a node number")});
      in.end_record();
    }
  }
  in.encoding = encoding;
  return links > 0;
}

std::vector<NodePair> pairs_of_corners(std::vector<NodePair> pairs, std::span<const reading::Block> cells) {
  std::erase_if(pairs, [](const NodePair& pair) { return pair[0] < 0 || pair[1] < 0; });  // nodes that were not saved
  if (pairs.empty()) return pairs;
  std::vector<std::int64_t> nodes;
  for (const NodePair& pair : pairs) nodes.insert(nodes.end(), pair.begin(), pair.end());
  meshing::sort_unique(nodes);
  const std::vector<NodeRole> roles = roles_of(nodes, cells);
  const auto role = [&, index = meshing::NumberIndex(nodes)](std::int64_t node) { return roles[index.find(node)]; };
  std::erase_if(pairs, [&](const NodePair& pair) {
    const auto [lesser, greater] = std::minmax({role(pair[0]), role(pair[1])});
    if (lesser == NodeRole::inner && greater == NodeRole::corner) {
      fail("the periodic nodes {} and {} do not match, since only one is a corner of a cell; {}", pair[0], pair[1],
           how_to_leave_open);
    }
    return lesser != NodeRole::corner;
  });
  return pairs;
}

}  // namespace weft::gmsh
