#include <weft/op2/chains/call.hpp>

#include <weft/base/recent_cache.hpp>
#include <weft/op2/ir_kernel_state.hpp>
#include <weft/op2/sparsity_state.hpp>

namespace weft::op2 {

bool Call::overwrites(std::size_t argument) const {
  const Arg& arg = loop.args[argument];
  if (arg.access != Access::write || arg.map || loop.elements.elements() != nullptr) return false;
  return kernel ? kernel->state().stores_all[argument] : kind == Kind::built_in;
}

void Call::describe(std::string& key) const {
  append_bytes(key, kernel ? kernel->state().serial : 0, loop.elements.serial(), static_cast<int>(loop.args.size()));
  for (const Arg& arg : loop.args) {
    append_bytes(key, arg.map ? arg.map->serial() : 0, arg.entry.value_or(-1), arg.matrix ? 0 : arg.storage->dim(),
                 arg.access, arg.type(), arg.is_global());
    if (!arg.matrix) continue;
    append_bytes(key, arg.matrix->sparsity().state().serial, arg.columns->serial(), arg.matrix->row_dim(),
                 arg.matrix->column_dim(), arg.matrix->format());
  }
}

double Call::element_seconds() const {
  constexpr double flop_seconds = 25e-12, direct_seconds = 50e-12, mapped_seconds = 120e-12, matrix_seconds = 600e-12;
  constexpr double callable_factor = 3;  // its flops are unknown, and it is not vectorised
  double moving = flop_seconds;
  for (const Arg& arg : loop.args)
    moving += arg.is_global() ? 0
                              : arg.size() * (arg.matrix ? matrix_seconds
                                              : arg.map  ? mapped_seconds
                                                         : direct_seconds);
  return kernel ? moving + flop_seconds * kernel->flops() : is_callable() ? callable_factor * moving : moving;
}

std::size_t period_of(std::span<const Call* const> calls) {
  std::vector<std::size_t> hashes;
  hashes.reserve(calls.size());
  for (std::string key; const Call* call : calls) {
    key.clear();
    call->describe(key);
    hashes.push_back(std::hash<std::string>()(key));
  }
  std::size_t period = 1;
  while (period < hashes.size() && !std::equal(hashes.begin() + period, hashes.end(), hashes.begin())) ++period;
  return period;
}

}  // namespace weft::op2
