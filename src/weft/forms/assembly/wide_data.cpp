#include <weft/forms/assembly/wide_data.hpp>

#include <weft/base/recent_cache.hpp>
#include <weft/kernels/algebra.hpp>

namespace weft {
namespace {

// Passes the values of its second argument to its first.
op2::IrKernel passing_kernel(op2::Access access, int dim) {
  static RecentCache<op2::IrKernel> known(32);
  return known.get(key_of(access, dim), [&] {
    const kernels::Offset each = kernels::Offset::row_major({kernels::Index(dim)});
    return op2::IrKernel({{{access, dim}, {op2::Access::read, dim}}, {{0, each, kernels::load(1, each)}}},
                         Optimisation::advanced);
  });
}

}  // namespace

op2::Arg WideData::arg(op2::Access access, const op2::Dat<double>& dat, const Layout& layout, int pairing) {
  const FacetLayout& facets = facet_layout_of(mesh_, layout);
  if (!facets.bridge) return {access, dat.storage(), facets.facet_nodes[pairing]};
  auto copy =
      std::ranges::find_if(copies_, [&](const Copy& known) { return known.access == access && known.narrow == dat; });
  if (copy == copies_.end()) {
    const op2::Dat<double> wide(facets.cell_nodes[0].to(), dat.dim(), dat.name());
    copy = copies_.insert(copy, {access, dat, wide});
    if (access == op2::Access::read) {
      before_.push_back(
          {passing_kernel(op2::Access::write, dat.dim()),
           {"copy for facets", wide.set(), {op2::write(wide), op2::read(dat, facets.bridge->to_narrow)}}});
    } else {
      after_.push_back({passing_kernel(access, dat.dim()),
                        {"sum from facets", dat.set(), {op2::inc(dat), op2::read(wide, facets.bridge->to_wide)}}});
    }
  }
  return {access, copy->wide.storage(), facets.facet_nodes[pairing]};
}

std::vector<op2::KernelLoop> WideData::around(const std::vector<op2::KernelLoop>& loops) const {
  std::vector<op2::KernelLoop> all = before_;
  all.insert(all.end(), loops.begin(), loops.end());
  all.insert(all.end(), after_.begin(), after_.end());
  return all;
}

}  // namespace weft
