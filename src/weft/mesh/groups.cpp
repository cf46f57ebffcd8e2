// The members of Mesh that turn tags into subsets.
#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/boundary.hpp>
#include <weft/mesh/mesh_state.hpp>

#include <algorithm>

namespace weft {
namespace {

using namespace meshing;

constexpr std::string_view boundary_name = "on_boundary";

enum class Members : std::uint8_t { cells, facets };

std::string describe(const GroupLabel& label) {
  return label.name.empty() ? std::to_string(label.number) : fmt::format("{} (\"{}\")", label.number, label.name);
}

bool answers_to(const GroupLabel& label, const Tag& tag) {
  return tag == Tag(label.number) || (!label.name.empty() && tag == Tag(label.name));
}

[[noreturn]] void fail_unknown(const Tag& tag, const Labels& labels, Members members) {
  const bool facets = members == Members::facets;
  std::string valid;
  for (const GroupLabel& label : facets ? labels.facets : labels.cells) valid += describe(label) + ", ";
  if (facets) valid += fmt::format("\"{}\", ", boundary_name);
  const bool other_kind = std::ranges::any_of(facets ? labels.cells : labels.facets,
                                              [&](const GroupLabel& label) { return answers_to(label, tag); });
  const int* number = std::get_if<int>(&tag.value);
  fail("the mesh has no {} tag {}{}; valid tags: {}", facets ? "facet" : "cell",
       number != nullptr ? std::to_string(*number) : '"' + std::get<std::string>(tag.value) + '"',
       other_kind ? fmt::format(" (that is a tag of {})", facets ? "cells" : "facets") : "",
       valid.empty() ? "none" : valid.substr(0, valid.size() - 2));
}

Selection resolve(const Tags& tags, const Labels& labels, Members members) {
  if (tags.list.empty()) fail("the list of tags is empty");
  Selection selection;
  for (const Tag& tag : tags.list) {
    bool known = false;
    for (const GroupLabel& label : members == Members::facets ? labels.facets : labels.cells) {
      if (!answers_to(label, tag)) continue;
      selection.groups.insert(label.number);
      known = true;
    }
    if (known) continue;
    if (members != Members::facets || tag != Tag(std::string(boundary_name))) fail_unknown(tag, labels, members);
    selection.boundary = true;
  }
  return selection;
}

/// A side appears once for each of the groups that it is in.
std::vector<Incidence> marked_sides(const MeshState& mesh, const std::set<int>& groups) {
  std::vector<Incidence> sides;
  for (int block = 0; block < std::ssize(mesh.blocks); ++block) {
    for (const Mark& mark : mesh.marks[block]) {
      if (mark.facet != Mark::whole_cell && groups.contains(mark.group))
        sides.push_back({block, mark.cell, mark.facet});
    }
  }
  return sides;
}

std::vector<FacetGroup> group_by_local_facet(const MeshState& mesh, std::span<const Incidence> sides) {
  std::vector<FacetGroup> groups;
  for (int block = 0; block < std::ssize(mesh.blocks); ++block) {
    const CellType type = mesh.blocks[block].type;
    for (int facet = 0; facet < std::ssize(entity_vertices(type, dimension(type) - 1)); ++facet) {
      std::vector<std::int32_t> cells;
      for (const Incidence& side : sides) {
        if (side.block == block && side.local == facet) cells.push_back(side.cell);
      }
      const op2::Subset subset(mesh.blocks[block].cells, std::move(cells));
      if (subset.global_size() > 0) groups.push_back({block, facet, subset});
    }
  }
  return groups;
}

const std::vector<FacetGroup>& selected_facets(MeshState& mesh, const Selection& selection) {
  if (const auto kept = mesh.facet_groups.find(selection); kept != mesh.facet_groups.end()) return kept->second;
  std::vector<Incidence> sides = marked_sides(mesh, selection.groups);
  if (selection.boundary)
    std::ranges::copy(exterior_sides(mesh.topology(), mesh.blocks.front().vertices.to().halo()),
                      std::back_inserter(sides));
  return mesh.facet_groups.emplace(selection, group_by_local_facet(mesh, sides)).first->second;
}

void require_exterior(const MeshState& mesh, const GroupLabel& label) {
  const std::vector<Incidence> sides = marked_sides(mesh, {label.number});
  const auto interior =
      world().sum<std::int64_t>(std::ssize(sides) - std::ssize(one_sided(mesh.topology(), sides))) / 2;
  if (interior > 0)
    fail("facet tag {} holds {} interior facets, where only exterior ones can be used", describe(label), interior);
}

op2::Subset marked_cells(const op2::Set& cells, std::span<const Mark> marks, const std::set<int>& groups) {
  std::vector<std::uint8_t> marked(cells.size());
  for (const Mark& mark : marks) {
    if (mark.facet == Mark::whole_cell && groups.contains(mark.group)) marked[mark.cell] = 1;
  }
  std::vector<std::int32_t> members;
  for (std::int32_t cell = 0; cell < std::ssize(marked); ++cell) {
    if (marked[cell] != 0) members.push_back(cell);
  }
  // Loops over a whole set need no list.
  return world().any(members.size() < marked.size()) ? op2::Subset(cells, std::move(members)) : op2::Subset(cells);
}

}  // namespace

const std::vector<op2::Subset>& Mesh::cells(const Tags& tags) const {
  const Selection selection = resolve(tags, state_->labels, Members::cells);
  std::vector<op2::Subset>& subsets = state_->cell_subsets[selection];
  for (std::size_t block = subsets.size(); block < blocks().size(); ++block) {
    subsets.push_back(marked_cells(blocks()[block].cells, state_->marks[block], selection.groups));
  }
  return subsets;
}

const std::vector<FacetGroup>& Mesh::exterior_facets() const { return selected_facets(*state_, {.boundary = true}); }

const std::vector<FacetGroup>& Mesh::exterior_facets(const Tags& tags) const {
  const Selection selection = resolve(tags, state_->labels, Members::facets);
  for (const GroupLabel& label : facet_tags()) {
    if (!selection.groups.contains(label.number) || state_->exterior_groups.contains(label.number)) continue;
    require_exterior(*state_, label);
    state_->exterior_groups.insert(label.number);
  }
  return selected_facets(*state_, selection);
}

const std::vector<FacetGroup>& Mesh::facets(const Tags& tags) const {
  return selected_facets(*state_, resolve(tags, state_->labels, Members::facets));
}

}  // namespace weft
