#pragma once

#include <weft/mesh/mesh.hpp>
#include <weft/mesh/tags.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>

namespace weft {

enum class Region : std::uint8_t { cells, exterior_facets };

/// Where and how to integrate. Calls chain, as in `ds(mesh)("inlet").degree(4)`.
struct Measure {
  Region region;
  std::optional<Mesh> mesh;
  std::optional<Tags> tags;  ///< none for the whole region
  std::optional<int> given_degree;

  Measure operator()(const Mesh& domain) const { return {region, domain, tags, given_degree}; }
  Measure operator()(const Tags& groups) const { return {region, mesh, groups, given_degree}; }
  Measure operator()(std::initializer_list<Tag> groups) const { return (*this)(Tags(groups)); }

  /// Integrates with a rule that is exact to this polynomial degree, in place of an estimated one.
  Measure degree(int quadrature_degree) const { return {region, mesh, tags, quadrature_degree}; }

  bool operator==(const Measure&) const = default;
};

inline const Measure dx{Region::cells};
inline const Measure ds{Region::exterior_facets};

}  // namespace weft
