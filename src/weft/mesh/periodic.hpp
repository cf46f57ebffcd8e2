#pragma once

#include <weft/mesh/part.hpp>

#include <functional>

// A periodic mesh has one vertex where its input has several, and keeps the positions of each cell's own.
namespace weft::meshing {

struct VertexCopy {
  std::int64_t number;  ///< of the joined vertex
  std::int64_t shift;
};

/// Makes each vertex the copy `joined(number)`, and merges those that then have the same number. The shifts are kept if
/// the part has_shifts.
void join_vertices(Part& part, const std::function<VertexCopy(std::int64_t)>& joined);

/// Joins pairs of vertices under their lowest number, in a part that is all on one rank and in its future groups.
/// Throws if a vertex is missing, or if edges could be told apart neither by their ends nor by shifts. Collective.
void join_pairs(Part& part, const std::vector<std::array<std::int64_t, 2>>& pairs, std::vector<TaggedFacets>& groups);

}  // namespace weft::meshing
