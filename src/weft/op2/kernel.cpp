#include <weft/op2/kernel.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/recent_cache.hpp>
#include <weft/op2/chains/queue.hpp>
#include <weft/op2/tracing/row_lengths.hpp>
#include <weft/op2/tracing/signature.hpp>

#include <map>

namespace weft::op2 {
namespace {

constexpr int max_traced_entries = 100'000;

[[noreturn]] void report(const Loop& loop, const Tape::Fault& fault) {
  std::string text = fmt::format("the kernel {}", fault.description);
  if (fault.size >= 0) text += fmt::format(" {}, but the size there is {}", fault.index, fault.size);
  if (fault.argument >= 0) refuse(loop, fault.argument, text);
  fail("loop '{}': {}", loop.name, text);
}

std::string_view bytes_of(const Tape& tape) {
  return {reinterpret_cast<const char*>(tape.steps().data()), tape.steps().size_bytes()};
}

// A plain callable would see one entry's change in the other, but traced entries are separate values.
void require_distinct_targets(const Loop& loop, std::size_t k) {
  const Storage& dat = *loop.args[k].storage;
  std::vector<std::int32_t> targets;
  for (std::int32_t position = 0; position < loop.elements.size(); ++position) {
    const std::int32_t element = loop.elements[position];
    targets.clear();
    for (const Arg& arg : loop.args) {
      if (arg.storage.get() != &dat) continue;
      if (!arg.map)
        refuse(loop, k, "a Kernel cannot have rw on one Dat both directly and through a map; use a plain callable");
      std::ranges::copy(arg.targets(element), std::back_inserter(targets));
    }
    std::ranges::sort(targets);
    if (const auto twice = std::ranges::adjacent_find(targets); twice != targets.end()) {
      refuse(loop, k,
             fmt::format("element {} has rw on target {} twice; use inc, or a plain callable", element, *twice));
    }
  }
}

void check_shared_updates(const Loop& loop) {
  static RecentCache<bool> passed(256);
  for (std::size_t k = 0; k < loop.args.size(); ++k) {
    if (!loop.args[k].map || loop.args[k].access != Access::rw) continue;
    passed.get(routes_key(loop, *loop.args[k].storage), [&] {
      world().fail_together([&] { require_distinct_targets(loop, k); });
      return true;
    });
  }
}

}  // namespace

class Kernel::State {
 public:
  State(std::string name, Tracer tracer) : name(std::move(name)), tracer_(tracer) {}

  Call call_for(Loop loop) {
    if (loop.args.size() != tracer_.arguments) {
      fail("loop '{}' has {} arguments, but its kernel takes {}", loop.name, loop.args.size(), tracer_.arguments);
    }
    key_.clear();
    Signature::describe(loop, key_);
    auto known = variants_.find(key_);
    if (known == variants_.end()) {
      known = variants_.emplace(key_, first_trace(loop)).first;
    } else {
      require_same_trace(loop, known->second);
    }
    return {std::move(loop), Call::Kind::generated, known->second.kernel};
  }

  const std::string name;

 private:
  struct Variant {
    Signature signature;
    std::string trace;
    IrKernel kernel;
  };

  template <class Work>
  static void reporting_faults(const Loop& loop, const Work& work) {
    try {
      work();
    } catch (const Tape::Fault& fault) {
      report(loop, fault);
    }
  }

  Variant first_trace(const Loop& loop) {
    for (std::size_t k = 0; k < loop.args.size(); ++k) {
      if (loop.args[k].size() <= max_traced_entries) continue;
      refuse(loop, k,
             fmt::format("a Kernel takes up to {} values in one argument; use a plain callable", max_traced_entries));
    }
    Signature signature(loop);
    world().fail_together([&] { reporting_faults(loop, [&] { signature.trace(tracer_.call, tape_); }); });
    std::string trace(bytes_of(tape_));
    const std::vector<std::size_t> hashes = world().all_gather(std::hash<std::string>()(trace));
    if (std::ranges::count(hashes, hashes.front()) != std::ssize(hashes)) {
      fail("loop '{}': the kernel uses a variable that differs between ranks; pass such values in a Dat", loop.name);
    }
    // Kernels that are made anew in every time step share their code and their plans.
    static RecentCache<IrKernel> known(256);
    const IrKernel kernel = known.get(key_of(key_.size()) + key_ + trace, [&] {
      kernels::Kernel definition;
      reporting_faults(loop, [&] { definition = signature.lowered(tape_); });
      return IrKernel(std::move(definition), Optimisation::noop);
    });
    return {std::move(signature), std::move(trace), kernel};
  }

  // A lambda without captures can still read a global variable, whose first value would stay in the compiled code.
  void require_same_trace(const Loop& loop, Variant& variant) {
    reporting_faults(loop, [&] { variant.signature.trace(tracer_.call, tape_); });
    if (bytes_of(tape_) == variant.trace) return;
    fail("loop '{}': the kernel uses a variable that has changed since it was compiled; pass it as an op2::Global",
         loop.name);
  }

  Tracer tracer_;
  std::map<std::string, Variant> variants_;
  std::string key_;  // kept, like the tape, to spare each launch the allocations
  Tape tape_;
};

Kernel::Kernel(std::string name, Tracer tracer) : state_(std::make_shared<State>(std::move(name), tracer)) {}

const std::string& Kernel::name() const { return state_->name; }

void Kernel::launch(Loop loop) const {
  validate(loop);
  check_shared_updates(loop);
  if (std::ranges::none_of(loop.args, &Arg::is_ragged)) {
    Call call = state_->call_for(std::move(loop));
    return submit({&call, 1});
  }
  std::vector<Call> calls;
  for (Loop& part : split_by_row_lengths(loop)) calls.push_back(state_->call_for(std::move(part)));
  submit(calls);
}

}  // namespace weft::op2
