#include <weft/io/gmsh/version4.hpp>

#include <set>
#include <span>

namespace weft::gmsh::version4 {
namespace {

std::size_t read_count(Scanner& in, int numbers, const char* records) {
  return in.bounded(in.size("a count"), numbers, records);
}

std::vector<int> read_integers(Scanner& in, const char* records) {
  std::vector<int> values(read_count(in, 1, records));
  for (int& value : values) value = in.integer("an integer");
  return values;
}

std::array<std::size_t, 4> read_entity_counts(Scanner& in) {
  std::array<std::size_t, 4> counts{};
  for (std::size_t& count : counts) count = read_count(in, 5, "entities");
  return counts;
}

/// Reads what all entities end with, and returns the physical groups.
std::vector<int> read_entity_groups(Scanner& in, int dim) {
  for (int i = 0; i < (dim == 0 ? 3 : 6); ++i) in.skip_real("a bounding box");
  std::vector<int> groups(read_count(in, 1, "physical groups"));
  for (int& group : groups) group = read_group(in);
  if (dim > 0) read_integers(in, "bounding entities");
  return groups;
}

/// Reads the blocks of a section of nodes or elements. `read_block` returns how many it found.
template <class ReadBlock>
void read_blocks(Scanner& in, int numbers, const char* records, const ReadBlock& read_block) {
  const std::size_t blocks = read_count(in, 4, "blocks"), announced = read_count(in, numbers, records);
  in.size("the lowest number");
  in.size("the highest number");
  std::size_t found = 0;
  for (std::size_t block = 0; block < blocks; ++block) found += read_block();
  if (found != announced)
    in.fail_here(fmt::format("{} {} were announced, but the blocks hold {}", announced, records, found));
}

std::size_t read_node_block(Scanner& in, Contents& contents) {
  const int dim = read_dimension(in);
  in.integer("an entity");
  const int parameters = in.integer("0 or 1") != 0 ? dim : 0;
  const std::size_t count = read_count(in, 4, "nodes");
  for (std::size_t node = 0; node < count; ++node) contents.node_numbers.push_back(in.size("a node number"));
  for (std::size_t node = 0; node < count; ++node) {
    read_point(in, contents);
    for (int i = 0; i < parameters; ++i) in.skip_real("a parametric coordinate");
    in.end_record();
  }
  return count;
}

[[noreturn]] void fail_split(const Scanner& in, const Entities& entities) {
  in.fail_here(
      fmt::format("the file holds only one of {} partitions; save the mesh in a single file", entities.partitions));
}

/// A file need not describe its entities, but one that leaves out only some may have lost their groups.
Entity find_entity(const Scanner& in, const Entities& entities, int dim, int number) {
  if (entities.known.empty()) return {};
  if (const auto found = entities.known.find({dim, number}); found != entities.known.end()) return found->second;
  if (entities.partitions > 1) fail_split(in, entities);  // these are its ghost cells
  in.fail_here(fmt::format("the entity {} of dimension {} is missing from $Entities", number, dim));
}

std::size_t read_element_block(Scanner& in, int dim, std::span<const int> groups, Contents& contents) {
  const ElementType& type = read_element_type(in);
  if (type.dimension != dim) in.fail_here(fmt::format("an entity of dimension {} cannot hold a {}", dim, type.name()));
  const std::size_t count = read_count(in, 1 + type.nodes, "elements");
  if (count == 0) return 0;
  GroupedBlock& elements = contents.elements[dim].block_of(type);
  const std::size_t first = elements.numbers.size();
  for (const int group : groups) {
    std::vector<std::int64_t>& members = elements.groups[group];
    for (std::size_t i = 0; i < count; ++i) members.push_back(static_cast<std::int64_t>(first + i));
  }
  elements.numbers.resize(first + count);
  elements.nodes.resize((first + count) * type.nodes);
  for (std::size_t element = first; element < first + count; ++element) {
    elements.numbers[element] = in.size("an element number");
    for (int node = 0; node < type.nodes; ++node)
      elements.nodes[element * type.nodes + node] = in.size("a node number");
    in.end_record();
  }
  return count;
}

}  // namespace

int ungrouped_dimension(const Entities& entities) {
  int highest = 0, highest_grouped = -1;
  for (const auto& [key, entity] : entities.known) {
    highest = std::max(highest, key.first);
    if (!entity.groups.empty()) highest_grouped = std::max(highest_grouped, key.first);
  }
  return highest_grouped >= 0 && highest_grouped < highest ? highest : 0;
}

void read_entities(Scanner& in, Entities& entities) {
  const auto counts = read_entity_counts(in);
  for (int dim = 0; dim <= 3; ++dim) {
    for (std::size_t i = 0; i < counts[dim]; ++i) {
      const int entity = in.integer("an entity");
      entities.known[{dim, entity}] = {read_entity_groups(in, dim)};
    }
  }
}

void read_partitioned_entities(Scanner& in, Entities& entities) {
  entities.partitions = in.size("a count");
  for (std::size_t left = 2 * read_count(in, 2, "ghost entities"); left > 0; --left) in.integer("an integer");
  const auto counts = read_entity_counts(in);
  for (int dim = 0; dim <= 3; ++dim) {
    for (std::size_t i = 0; i < counts[dim]; ++i) {
      const int entity = in.integer("an entity"), parent_dim = read_dimension(in);
      in.integer("an entity");
      const std::vector<int> partitions = read_integers(in, "partitions");
      const std::vector<int> groups = read_entity_groups(in, dim);
      // A border between partitions may repeat the groups of the entity that it cuts through.
      entities.known[{dim, entity}] = {parent_dim == dim ? groups : std::vector<int>(), partitions};
    }
  }
}

void read_nodes(Scanner& in, Contents& contents) {
  read_blocks(in, 4, "nodes", [&] { return read_node_block(in, contents); });
}

void read_elements(Scanner& in, const Entities& entities, Contents& contents) {
  std::set<int> partitions;
  read_blocks(in, 2, "elements", [&] {
    const int dim = read_dimension(in);
    const Entity entity = find_entity(in, entities, dim, in.integer("an entity"));
    if (entity.partitions.size() == 1) partitions.insert(entity.partitions[0]);
    return read_element_block(in, dim, entity.groups, contents);
  });
  if (entities.partitions > 1 && partitions.size() == 1) fail_split(in, entities);
}

}  // namespace weft::gmsh::version4
