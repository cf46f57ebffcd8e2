#include <weft/op2/kernel.hpp>

#include <weft/base/communicator.hpp>
#include <weft/kernels/cost.hpp>
#include <weft/kernels/emit/emit.hpp>
#include <weft/kernels/jit/library.hpp>
#include <weft/kernels/optimise.hpp>
#include <weft/op2/binder.hpp>

#include <map>
#include <optional>

namespace weft::op2 {
namespace {

struct Compiled {
  kernels::Library library;
  kernels::RangeFunction function;
  std::size_t scratch_bytes;
};

}  // namespace

struct Kernel::State {
  kernels::Kernel optimised;
  std::int64_t flops;
  std::map<std::pair<const kernels::Target*, kernels::Bindings>, Compiled> variants;
};

namespace {

// One C file with a function for each distinct way in which a kernel is bound.
class Source {
 public:
  explicit Source(const kernels::Target& target) : target_(target) {}

  void add(Kernel::State& kernel, const kernels::Bindings& bindings) {
    const auto same = [&](const Entry& entry) { return entry.kernel == &kernel && entry.bindings == bindings; };
    if (std::ranges::any_of(entries_, same)) return;
    const std::string name = "loop" + std::to_string(entries_.size());
    const kernels::EmittedLoop emitted = emit_loop(name, kernel.optimised, bindings, target_);
    text_ += (text_.empty() ? emit_prelude(target_) : "") + "\n" + emitted.text;
    entries_.push_back({&kernel, bindings, name, emitted.scratch_bytes});
  }

  const std::string& text() const { return text_; }

  void compile() const {
    const kernels::Library library(text_, target_);
    for (const auto& [kernel, bindings, name, scratch_bytes] : entries_) {
      kernel->variants.try_emplace({&target_, bindings}, Compiled{library, library.function(name), scratch_bytes});
    }
  }

 private:
  struct Entry {
    Kernel::State* kernel;
    kernels::Bindings bindings;
    std::string name;
    std::size_t scratch_bytes;
  };
  const kernels::Target& target_;
  std::string text_;
  std::vector<Entry> entries_;
};

void run(const KernelLoop& call, const BoundLoop& bound, const Compiled& compiled) {
  const auto body = [&](std::int32_t begin, std::int32_t end, void* const* data) {
    thread_local Buffer scratch;
    thread_local std::vector<const void*> pointers;
    if (scratch.bytes() < compiled.scratch_bytes) scratch = Buffer(compiled.scratch_bytes);
    pointers = bound.pointers;
    for (const auto& [position, argument] : bound.data_pointers) pointers[position] = data[argument];
    compiled.function(begin, end, const_cast<void* const*>(pointers.data()), scratch.data());
  };
  std::function<void()> action = [&] { execute(call.loop, call.kernel.flops(), body); };
  for (const Arg& arg : call.loop.args) {
    if (arg.matrix) action = [&arg, action] { arg.matrix->add(action); };
  }
  action();
}

}  // namespace

Kernel::Kernel(kernels::Kernel definition, Optimisation level)
    : state_(std::make_shared<State>(State{optimise(std::move(definition), level)})) {
  state_->flops = count_flops(state_->optimised.values());
}

std::int64_t Kernel::flops() const { return state_->flops; }

void par_loops(std::span<const KernelLoop> loops) {
  const kernels::Target& target = kernels::host_target();
  std::vector<BoundLoop> bound;
  Source source(target);
  for (const auto& [kernel, loop] : loops) {
    const kernels::Bindings& bindings =
        bound.emplace_back(bind_arguments(loop, kernel.state().optimised.parameters)).bindings;
    if (!kernel.state().variants.contains({&target, bindings})) source.add(kernel.state(), bindings);
  }
  if (world().any(!source.text().empty())) source.compile();
  for (std::size_t k = 0; k < loops.size(); ++k) {
    run(loops[k], bound[k], loops[k].kernel.state().variants.at({&target, bound[k].bindings}));
  }
}

std::string generated_code(std::span<const KernelLoop> loops) {
  Source source(kernels::host_target());
  for (const auto& [kernel, loop] : loops) {
    source.add(kernel.state(), bind_arguments(loop, kernel.state().optimised.parameters).bindings);
  }
  return source.text();
}

}  // namespace weft::op2
