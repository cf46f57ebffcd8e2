#include <weft/op2/ir_kernel_state.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/kernels/archive.hpp>
#include <weft/kernels/emit/emit.hpp>
#include <weft/kernels/emit/usage.hpp>
#include <weft/kernels/optimise.hpp>
#include <weft/op2/binder.hpp>
#include <weft/op2/chains/queue.hpp>

namespace weft::op2 {
namespace {

// One C file with a function for each distinct way in which a kernel is bound.
class Source {
 public:
  explicit Source(const kernels::Target& target) : target_(target) {}

  void add(IrKernel::State& kernel, const kernels::Bindings& bindings) {
    const auto same = [&](const Entry& entry) { return entry.kernel == &kernel && entry.bindings == bindings; };
    if (std::ranges::any_of(entries_, same)) return;
    const std::string name = "loop" + std::to_string(entries_.size());
    kernels::EmittedLoop emitted = kernel.key.empty()
                                       ? emit_loop(name, kernel.optimised, bindings, target_)
                                       : remembered_loop(kernel.key, name, kernel.optimised, bindings, target_);
    text_ += (text_.empty() ? emit_prelude(target_) : "") + "\n" + emitted.text;
    entries_.push_back({&kernel, bindings, name, emitted.scratch_bytes, std::move(emitted.tables)});
  }

  const std::string& text() const { return text_; }

  void compile() const {
    const kernels::Library library(text_, target_);
    for (const auto& [kernel, bindings, name, scratch_bytes, tables] : entries_) {
      kernel->variants.try_emplace({&target_, bindings},
                                   Compiled{library, library.function(name, tables), scratch_bytes});
    }
  }

 private:
  struct Entry {
    IrKernel::State* kernel;
    kernels::Bindings bindings;
    std::string name;
    std::size_t scratch_bytes;
    std::vector<double> tables;
  };
  const kernels::Target& target_;
  std::string text_;
  std::vector<Entry> entries_;
};

void check_arguments(const KernelLoop& call) {
  const Loop& loop = call.loop;
  const std::vector<kernels::Parameter>& parameters = call.kernel.state().optimised.parameters;
  validate(loop);
  if (loop.args.size() != parameters.size()) {
    fail("loop '{}' has {} arguments, but its kernel takes {}", loop.name, loop.args.size(), parameters.size());
  }
  const auto text = [](const kernels::Parameter& p) {
    return fmt::format("{} of {} {} values", name(p.access), p.size, c_name(p.type));
  };
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const kernels::Parameter given{loop.args[k].access, loop.args[k].size(), loop.args[k].type(),
                                   parameters[k].is_interleaved};
    if (given == parameters[k]) continue;
    refuse(loop, k, fmt::format("it is a {}, but the kernel takes a {}", text(given), text(parameters[k])));
  }
}

std::shared_ptr<IrKernel::State> state_of(kernels::Optimised optimised) {
  auto state =
      std::make_shared<IrKernel::State>(IrKernel::State{std::move(optimised.kernel), std::move(optimised.flops)});
  for (const kernels::Usage& usage : stored_entries(state->optimised))
    state->stores_all.push_back(kernels::used_count(usage) == std::ssize(usage));
  return state;
}

}  // namespace

IrKernel::IrKernel(kernels::Kernel definition, Optimisation level)
    : state_(state_of(optimise(std::move(definition), level))) {}

IrKernel::IrKernel(const std::string& key, const std::function<kernels::Kernel()>& define, Optimisation level) {
  const std::string whole_key = std::to_string(static_cast<int>(level)) + key;
  state_ = state_of(kernels::remembered(whole_key, [&] { return optimise(define(), level); }));
  state_->key = whole_key;
}

const std::vector<std::int64_t>& IrKernel::flops_by_pass() const { return state_->flops; }

std::vector<Compiled> compile(std::span<const BoundKernel> kernels) {
  const kernels::Target& target = kernels::host_target();
  Source source(target);
  for (const auto& [kernel, bindings] : kernels) {
    if (!kernel.state().variants.contains({&target, bindings})) source.add(kernel.state(), bindings);
  }
  if (!kernels.empty() && world().any(!source.text().empty())) source.compile();
  std::vector<Compiled> compiled;
  compiled.reserve(kernels.size());
  for (const auto& [kernel, bindings] : kernels) compiled.push_back(kernel.state().variants.at({&target, bindings}));
  return compiled;
}

void par_loops(std::span<const KernelLoop> loops) {
  std::vector<Call> calls;
  calls.reserve(loops.size());
  for (const KernelLoop& call : loops) {
    check_arguments(call);
    calls.push_back({call.loop, Call::Kind::generated, call.kernel});
  }
  submit(calls);
}

std::string generated_code(std::span<const KernelLoop> loops) {
  Source source(kernels::host_target());
  for (const KernelLoop& call : loops) {
    check_arguments(call);
    source.add(call.kernel.state(), bind_arguments(call.loop).bindings);
  }
  return source.text();
}

}  // namespace weft::op2
