#include <weft/kernels/optimise.hpp>

#include <weft/kernels/cost.hpp>
#include <weft/kernels/passes/passes.hpp>

#include <array>

namespace weft::kernels {

Kernel Pass::run(const Kernel& kernel) const {
  return needs_plain_sums && (holds(kernel, Op::transform) || holds(kernel, Op::matrix_product)) ? kernel
                                                                                                 : rewrite(kernel);
}

std::span<const Pass> pipeline(Optimisation level) {
  static constexpr std::array advanced{
      Pass{"fold_tables", fold_tables},
      Pass{"share_subexpressions", share_subexpressions},
      Pass{"factorise_arguments", factorise_arguments},
      Pass{"share_transposes", share_transposes},
      Pass{"factorise_sums", factorise_sums},
      Pass{"pre_evaluate", pre_evaluate, true},
      Pass{"swap_sums", swap_sums, true},
      Pass{"form_matrix_products", form_matrix_products, true},
      Pass{"defer_determinants", defer_determinants},
      Pass{"hoist_invariants", hoist_invariants},
      Pass{"split_loops", split_loops, true},
      Pass{"unroll_loops", unroll_loops, true},
      Pass{"eliminate_zero_stores", eliminate_zero_stores},
  };
  return level == Optimisation::noop ? std::span<const Pass>() : advanced;
}

Optimised optimise(Kernel kernel, Optimisation level) {
  std::vector flops{count_flops(kernel.values())};
  for (const Pass& pass : pipeline(level)) flops.push_back(count_flops((kernel = pass.run(kernel)).values()));
  return {std::move(kernel), std::move(flops)};
}

}  // namespace weft::kernels
