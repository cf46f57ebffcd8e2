#include <weft/io/gmsh/version2.hpp>

#include <numeric>

namespace weft::gmsh::version2 {
namespace {

/// Counts are text even in a binary file.
std::size_t read_count(Scanner& in, int numbers, const char* records) {
  const std::size_t count = in.bounded(in.text<std::int64_t>("a count"), numbers, records);
  in.end_line();
  return count;
}

std::int64_t read_number(Scanner& in, const char* what) {
  return in.encoding.binary ? in.integer(what) : in.size(what);
}

/// The group and the geometric entity that the file gives with each element of one type.
struct Origins {
  std::vector<int> groups, entities;
};

void read_element(Scanner& in, std::int64_t number, std::size_t tags, GroupedBlock& elements, Origins& origins) {
  const int group = tags > 0 ? read_group(in) : 0;
  const int entity = tags > 1 ? in.integer("an entity") : 0;
  for (std::size_t tag = 2; tag < tags; ++tag) in.integer("a partition");
  for (int node = 0; node < elements.type->nodes; ++node) elements.nodes.push_back(read_number(in, "a node number"));
  elements.numbers.push_back(number);
  origins.groups.push_back(group);
  origins.entities.push_back(entity);
  in.end_record();
}

/// Only the elements of an entity that appears with several groups can be repeats.
std::vector<std::size_t> possible_repeats(const Origins& origins) {
  constexpr int several = -1;
  std::map<int, int> group_of_entity;
  for (std::size_t i = 0; i < origins.groups.size(); ++i) {
    int& group = group_of_entity.try_emplace(origins.entities[i], origins.groups[i]).first->second;
    if (group != origins.groups[i]) group = several;
  }
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < origins.groups.size(); ++i) {
    if (group_of_entity[origins.entities[i]] == several) found.push_back(i);
  }
  return found;
}

/// For each element from row `start` on, the first with the same corners in another group, or else itself.
std::vector<std::size_t> originals(const GroupedBlock& block, std::size_t start, const Origins& origins) {
  const std::vector<std::size_t> candidates = possible_repeats(origins);
  std::vector<std::pair<GroupedBlock::Key, std::size_t>> listings;
  listings.reserve(candidates.size());
  for (const std::size_t element : candidates) listings.emplace_back(block.key(start + element), element);
  std::ranges::sort(listings);
  std::vector<std::size_t> original(origins.groups.size());
  std::iota(original.begin(), original.end(), 0);
  for (std::size_t first = 0, i = 0; i < listings.size(); ++i) {
    if (listings[i].first != listings[first].first) first = i;
    const std::size_t element = listings[i].second, earliest = listings[first].second;
    if (origins.groups[element] != origins.groups[earliest]) original[element] = earliest;
  }
  return original;
}

/// Drops the repeats among the last elements, which `origins` describes, and files them all under their groups.
void merge_repeats(GroupedBlock& elements, const Origins& origins) {
  const int arity = elements.type->nodes;
  const std::size_t start = elements.numbers.size() - origins.groups.size();
  std::vector<std::size_t> place = originals(elements, start, origins);
  std::size_t kept = start;
  for (std::size_t i = 0; i < place.size(); ++i) {
    if (place[i] == i) {
      elements.numbers[kept] = elements.numbers[start + i];
      for (int node = 0; node < arity; ++node)
        elements.nodes[kept * arity + node] = elements.nodes[(start + i) * arity + node];
      place[i] = kept++;
    } else {
      place[i] = place[place[i]];
    }
    if (origins.groups[i] != 0) elements.groups[origins.groups[i]].push_back(static_cast<std::int64_t>(place[i]));
  }
  elements.numbers.resize(kept);
  elements.nodes.resize(kept * arity);
}

}  // namespace

void read_nodes(Scanner& in, Contents& contents, bool parametric) {
  for (std::size_t left = read_count(in, 4, "nodes"); left > 0; --left) {
    contents.node_numbers.push_back(read_number(in, "a node number"));
    read_point(in, contents);
    if (parametric) {
      const int parameters = read_dimension(in) % 3;  // volumes have none
      in.integer("an entity");
      for (int i = 0; i < parameters; ++i) in.skip_real("a parametric coordinate");
    }
    in.end_record();
  }
}

void read_elements(Scanner& in, Contents& contents) {
  std::map<const ElementType*, Origins> origins;
  for (std::size_t left = read_count(in, 2, "elements"); left > 0;) {
    // Text gives each element its own type after its number; binary gives a run of elements one before theirs.
    const bool binary = in.encoding.binary;
    const std::int64_t number = binary ? 0 : read_number(in, "an element number");
    const ElementType& type = read_element_type(in);
    const std::size_t run = binary ? in.bounded(in.integer("a count"), 1 + type.nodes, "elements") : 1;
    const std::size_t tags = in.bounded(in.integer("a count"), 1, "tags");
    if (run > left) in.fail_here(fmt::format("{} elements follow, but only {} more were announced", run, left));
    for (std::size_t i = 0; i < run; ++i) {
      read_element(in, binary ? read_number(in, "an element number") : number, tags,
                   contents.elements[type.dimension].block_of(type), origins[&type]);
    }
    left -= run;
  }
  for (const auto& [type, listed] : origins) merge_repeats(contents.elements[type->dimension].block_of(*type), listed);
}

}  // namespace weft::gmsh::version2
