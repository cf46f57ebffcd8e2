#include <weft/kernels/passes/stencil_passes.hpp>

#include <weft/kernels/passes/passes.hpp>

namespace weft::kernels {
namespace {

void share_in_sweeps(Stencils& stencils) {
  for (Sweep& sweep : stencils.sweeps) {
    Kernel kernel;
    for (const Node& value : sweep.values()) kernel.stores.push_back({0, {}, value});
    sweep.set_values(share_subexpressions(kernel).values());
  }
}

template <void (*Rewrite)(Stencils&)>
void without_options(Stencils& stencils, int) {
  Rewrite(stencils);
}

}  // namespace

std::span<const StencilPass> stencil_pipeline() {
  static constexpr std::array passes{
      StencilPass{"powers", without_options<expand_powers>},
      StencilPass{"cire", eliminate_redundancies},
      StencilPass{"cse", without_options<share_in_sweeps>},
      StencilPass{"factorise", without_options<factorise_weights>},
      StencilPass{"lift", without_options<lift_invariants>},
      StencilPass{"reorder", without_options<reorder_sums>},
  };
  return passes;
}

}  // namespace weft::kernels
