#pragma once

#include <weft/mesh/mesh.hpp>
#include <weft/mesh/tags.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

namespace weft {

enum class Region : std::uint8_t { cells, exterior_facets, interior_facets };

/// Where and how to integrate. Calls chain, as in `ds(mesh)("inlet").degree(4)`.
struct Measure {
  Region region;
  std::optional<Mesh> mesh{};
  std::optional<Tags> tags{};  ///< none for the whole region
  std::optional<int> given_degree{};
  std::optional<Tags> plus_cells{};
  FacetKind kind = FacetKind::any;

  Measure operator()(const Mesh& domain) const { return {region, domain, tags, given_degree, plus_cells, kind}; }
  Measure operator()(const Tags& groups) const { return {region, mesh, groups, given_degree, plus_cells, kind}; }
  Measure operator()(std::initializer_list<Tag> groups) const { return (*this)(Tags(groups)); }

  /// Integrates with a rule that is exact to this polynomial degree, in place of an estimated one.
  Measure degree(int quadrature_degree) const { return {region, mesh, tags, quadrature_degree, plus_cells, kind}; }

  /// Makes the cell that is in these groups the '+' side of each interior facet.
  Measure plus_side(const Tags& cell_groups) const { return {region, mesh, tags, given_degree, cell_groups, kind}; }

  bool operator==(const Measure&) const = default;
};

/// `f * (ds(1) + ds(2))` is `f * ds(1) + f * ds(2)`.
struct MeasureSum {
  MeasureSum(const Measure& measure) : terms{measure} {}
  std::vector<Measure> terms;
};

inline MeasureSum operator+(MeasureSum a, const MeasureSum& b) {
  a.terms.insert(a.terms.end(), b.terms.begin(), b.terms.end());
  return a;
}

inline const Measure dx{Region::cells};
inline const Measure ds{Region::exterior_facets};
inline const Measure dS{Region::interior_facets};

// On an extruded mesh: the top, the bottom, both, and the sides; and the interior facets between layers and between
// columns. Horizontal ones take the tags of cells, and vertical ones those of facets.
inline const Measure ds_t{.region = Region::exterior_facets, .kind = FacetKind::top};
inline const Measure ds_b{.region = Region::exterior_facets, .kind = FacetKind::bottom};
inline const Measure ds_tb{.region = Region::exterior_facets, .kind = FacetKind::horizontal};
inline const Measure ds_v{.region = Region::exterior_facets, .kind = FacetKind::vertical};
inline const Measure dS_h{.region = Region::interior_facets, .kind = FacetKind::horizontal};
inline const Measure dS_v{.region = Region::interior_facets, .kind = FacetKind::vertical};

}  // namespace weft
