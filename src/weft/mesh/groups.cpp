// The members of Mesh that turn tags into subsets.
#include <weft/mesh/groups.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/mesh/boundary.hpp>
#include <weft/mesh/extruded_facets.hpp>
#include <weft/mesh/mesh_state.hpp>

#include <algorithm>

namespace weft {
namespace {

using namespace meshing;

constexpr std::string_view boundary_name = "on_boundary", sides_name = "sides";

enum class Members : std::uint8_t { cells, facets };

std::string describe(const GroupLabel& label) {
  return label.name.empty() ? std::to_string(label.number) : fmt::format("{} (\"{}\")", label.number, label.name);
}

bool answers_to(const GroupLabel& label, const Tag& tag) {
  return tag == Tag(label.number) || (!label.name.empty() && tag == Tag(label.name));
}

[[noreturn]] void fail_unknown(const Tag& tag, const MeshState& mesh, Members members) {
  const Labels& labels = mesh.labels;
  const bool facets = members == Members::facets;
  std::string valid;
  for (const GroupLabel& label : facets ? labels.facets : labels.cells) valid += describe(label) + ", ";
  if (facets && mesh.extrusion) valid += fmt::format("\"{}\", ", sides_name);
  if (facets) valid += fmt::format("\"{}\", ", boundary_name);
  const bool other_kind = std::ranges::any_of(facets ? labels.cells : labels.facets,
                                              [&](const GroupLabel& label) { return answers_to(label, tag); });
  const int* number = std::get_if<int>(&tag.value);
  fail("the mesh has no {} tag {}{}; valid tags: {}", facets ? "facet" : "cell",
       number != nullptr ? std::to_string(*number) : '"' + std::get<std::string>(tag.value) + '"',
       other_kind ? fmt::format(" (that is a tag of {})", facets ? "cells" : "facets") : "",
       valid.empty() ? "none" : valid.substr(0, valid.size() - 2));
}

Selection resolve(const Tags& tags, const MeshState& mesh, Members members) {
  if (tags.list.empty()) fail("the list of tags is empty");
  Selection selection;
  for (const Tag& tag : tags.list) {
    bool known = false;
    for (const GroupLabel& label : members == Members::facets ? mesh.labels.facets : mesh.labels.cells) {
      if (!answers_to(label, tag)) continue;
      selection.groups.insert(label.number);
      known = true;
    }
    if (known) continue;
    const bool is_boundary = tag == Tag(std::string(boundary_name)),
               is_sides = mesh.extrusion && tag == Tag(std::string(sides_name));
    if (members != Members::facets || !(is_boundary || is_sides)) fail_unknown(tag, mesh, members);
    (is_sides ? selection.sides : selection.boundary) = true;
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

// The bottom and the top of an extruded mesh have its last two tags.
int lid_tag(const Mesh& extruded, FacetKind lid) {
  return extruded.facet_tags().rbegin()[lid == FacetKind::top ? 0 : 1].number;
}

bool names_a_lid(const Mesh& extruded, const Selection& selection) {
  return !selection.groups.empty() && *selection.groups.rbegin() >= lid_tag(extruded, FacetKind::bottom);
}

const std::vector<FacetGroup>& selected_facets(const Mesh& handle, const Selection& selection);

std::vector<FacetGroup> selected_over_base(const Mesh& extruded, const Selection& selection) {
  Selection below{selection.groups, selection.boundary || selection.sides};
  std::vector<FacetGroup> lids;
  for (const FacetKind lid : {FacetKind::bottom, FacetKind::top}) {
    if (below.groups.erase(lid_tag(extruded, lid)) > 0 || selection.boundary)
      std::ranges::copy(lids_over(extruded, lid), std::back_inserter(lids));
  }
  std::vector<FacetGroup> groups = sides_over(extruded, selected_facets(*extruded.base(), below));
  groups.insert(groups.end(), lids.begin(), lids.end());
  return groups;
}

const std::vector<FacetGroup>& selected_facets(const Mesh& handle, const Selection& selection) {
  MeshState& mesh = MeshState::of(handle);
  if (const auto kept = mesh.facet_groups.find(selection); kept != mesh.facet_groups.end()) return kept->second;
  if (mesh.extrusion) return mesh.facet_groups.emplace(selection, selected_over_base(handle, selection)).first->second;
  std::vector<Incidence> sides = marked_sides(mesh, selection.groups);
  if (selection.boundary)
    std::ranges::copy(exterior_sides(mesh.topology(), mesh.blocks.front().vertices.to().halo()),
                      std::back_inserter(sides));
  return mesh.facet_groups.emplace(selection, group_by_local_facet(mesh, sides)).first->second;
}

// `copies` of each facet stand on it in the mesh that the user knows.
void require_exterior(const Mesh& handle, const GroupLabel& label, std::int64_t copies = 1) {
  if (handle.base() != nullptr) return require_exterior(*handle.base(), label, copies * handle.layers());
  const MeshState& mesh = MeshState::of(handle);
  const std::vector<Incidence> sides = marked_sides(mesh, {label.number});
  const auto interior =
      world().sum<std::int64_t>(std::ssize(sides) - std::ssize(one_sided(mesh.topology(), sides))) / 2;
  if (interior > 0)
    fail("facet tag {} holds {} interior facets, where only exterior ones can be used", describe(label),
         interior * copies);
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

std::string meshing::key_of_tags(const std::optional<Tags>& tags) {
  std::string key;
  for (const Tag& tag : tags ? tags->list : std::vector<Tag>()) {
    const auto* name = std::get_if<std::string>(&tag.value);
    key += name != nullptr ? fmt::format("{}:{}", name->size(), *name) : fmt::format("{},", std::get<int>(tag.value));
  }
  return key + (tags ? ";" : "-");
}

void meshing::require_facet_kind(const Mesh& mesh, FacetKind kind) {
  if (kind != FacetKind::any && mesh.base() == nullptr)
    fail("ds_t, ds_b, ds_tb, ds_v, dS_h and dS_v need an extruded mesh; on this one, use ds or dS with tags");
}

Tags meshing::interior_tags_below(const Mesh& extruded, const Tags& tags) {
  const Selection selection = resolve(tags, MeshState::of(extruded), Members::facets);
  if (selection.boundary || selection.sides || names_a_lid(extruded, selection))
    fail("the tags of an integral over interior facets hold exterior facets, which need ds");
  return std::vector<int>(selection.groups.begin(), selection.groups.end());
}

const std::vector<op2::Subset>& Mesh::cells(const Tags& tags) const {
  const Selection selection = resolve(tags, *state_, Members::cells);
  std::vector<op2::Subset>& subsets = state_->cell_subsets[selection];
  for (std::size_t block = subsets.size(); block < blocks().size(); ++block) {
    const op2::Set& all = blocks()[block].cells;
    subsets.push_back(base() != nullptr ? op2::Subset(all, base()->cells(tags)[block], 0, layers())
                                        : marked_cells(all, state_->marks[block], selection.groups));
  }
  return subsets;
}

const std::vector<FacetGroup>& Mesh::exterior_facets() const { return selected_facets(*this, {.boundary = true}); }

const std::vector<FacetGroup>& Mesh::exterior_facets(const Tags& tags) const {
  const Selection selection = resolve(tags, *state_, Members::facets);
  for (const GroupLabel& label : facet_tags()) {
    if (!selection.groups.contains(label.number) || state_->exterior_groups.contains(label.number)) continue;
    require_exterior(*this, label);
    state_->exterior_groups.insert(label.number);
  }
  return selected_facets(*this, selection);
}

const std::vector<FacetGroup>& Mesh::exterior_facets(const std::optional<Tags>& tags, FacetKind kind) const {
  require_facet_kind(*this, kind);
  if (kind == FacetKind::any) return tags ? exterior_facets(*tags) : exterior_facets();
  if (kind != FacetKind::vertical) {
    return cache().get<std::vector<FacetGroup>>(key_of_tags(tags) + std::to_string(static_cast<int>(kind)),
                                                [&] { return lids_over(*this, kind, tags); });
  }
  if (!tags) return selected_facets(*this, {.sides = true});
  exterior_facets(*tags);  // which checks that they are exterior
  const Selection selection = resolve(*tags, *state_, Members::facets);
  if (names_a_lid(*this, selection)) fail("ds_v covers the sides; for the bottom and the top, use ds_b and ds_t");
  return selected_facets(*this, {.groups = selection.groups, .sides = selection.boundary || selection.sides});
}

const std::vector<FacetGroup>& Mesh::facets(const Tags& tags) const {
  return selected_facets(*this, resolve(tags, *state_, Members::facets));
}

}  // namespace weft
