#pragma once

#include <weft/forms/spaces/facet_layout.hpp>
#include <weft/op2/ir_kernel.hpp>

#include <vector>

namespace weft {

/// Lets the loops of one assembly reach Dats through interior facets. Where a FacetLayout has a wider set than the Dat,
/// they get a copy on that, and more loops fill it or add it back.
class WideData {
 public:
  explicit WideData(Mesh mesh) : mesh_(std::move(mesh)) {}

  /// For `read` or `inc`. Collective.
  op2::Arg arg(op2::Access access, const op2::Dat<double>& dat, const Layout& layout, int pairing);

  /// Puts those further loops before and after the others.
  std::vector<op2::KernelLoop> around(const std::vector<op2::KernelLoop>& loops) const;

 private:
  struct Copy {
    op2::Access access;
    op2::Dat<double> narrow, wide;
  };
  Mesh mesh_;
  std::vector<Copy> copies_;
  std::vector<op2::KernelLoop> before_, after_;
};

}  // namespace weft
