#include <weft/op2/chains/fusion.hpp>

#include <weft/base/recent_cache.hpp>
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/reduction.hpp>
#include <weft/kernels/traversal.hpp>
#include <weft/op2/ir_kernel_state.hpp>

#include <array>
#include <map>

namespace weft::op2 {
namespace {

// A longer kernel is not bound by memory, and more arrays than this would overtax the prefetcher and the registers.
constexpr std::int64_t max_fused_flops = 400;
constexpr std::size_t max_fused_arguments = 16;

bool depends_across_elements(const Arg& a, const Arg& b) {
  if (a.storage != b.storage || (!a.changes() && !b.changes())) return false;
  return !(a.is_direct() && b.is_direct()) && !(a.access == b.access && reduces(a.access));
}

// Passing values on needs to know at compile time which entry each load and store means.
bool is_straight(const kernels::Kernel& kernel, int argument) {
  const auto stores_by_index = [&](const kernels::Store& store) {
    return store.argument == argument && !store.offset.terms.empty();
  };
  const auto loads_by_index = [&](const kernels::Node& node) {
    return node->op == kernels::Op::load && node->number == argument && !node->offset.terms.empty();
  };
  return std::ranges::none_of(kernel.stores, stores_by_index) &&
         std::ranges::none_of(post_order(kernel.values()), loads_by_index);
}

class Fusion {
 public:
  Fusion(const Call& first, const Call& second) : calls_{&first, &second} {
    for (const Call* call : calls_) {
      for (const Arg& arg : call->loop.args) places_.push_back(place_for(arg));
    }
  }

  const std::vector<Arg>& args() const { return args_; }

  std::string key() const {
    std::string key = key_of(calls_[0]->kernel->state().serial, calls_[1]->kernel->state().serial);
    for (const int place : places_) append_bytes(key, place, args_[place].access, is_passed_on(args_[place]));
    return key;
  }

  std::optional<IrKernel> kernel() const {
    kernels::Kernel whole;
    for (const Arg& arg : args_) whole.parameters.push_back({arg.access, arg.size(), arg.type()});
    Entries entries;
    for (const int* places = places_.data(); const Call* call : calls_) {
      const kernels::Kernel& part = call->kernel->state().optimised;
      for (int k = 0; k < std::ssize(part.parameters); ++k) {
        if (is_passed_on(args_[places[k]]) && !is_straight(part, k)) return std::nullopt;
      }
      append(part, places, whole, entries);
      places += part.parameters.size();
    }
    for (const auto& [entry, value] : entries) whole.stores.push_back({entry.first, {entry.second}, value});
    return IrKernel(std::move(whole), Optimisation::noop);
  }

 private:
  using Entries = std::map<std::pair<int, int>, kernels::Node>;  // the latest value, by argument and position

  // Data that the loops change, and reach only directly, become one argument whose values are followed.
  bool is_passed_on(const Arg& arg) const {
    bool is_changed = false;
    for (const Call* call : calls_) {
      for (const Arg& other : call->loop.args) {
        if (other.storage != arg.storage) continue;
        if (!other.is_direct()) return false;
        is_changed = is_changed || other.changes();
      }
    }
    return is_changed;
  }

  int place_for(const Arg& arg) {
    const bool can_share = is_passed_on(arg) || !arg.changes();
    const auto twin = std::ranges::find_if(args_, [&](const Arg& other) {
      return can_share && other.storage == arg.storage && other.map == arg.map && other.entry == arg.entry;
    });
    const auto place = static_cast<int>(twin - args_.begin());
    if (twin == args_.end()) args_.push_back(arg);
    if (is_passed_on(arg) && (arg.access != Access::write || args_[place].access != Access::write)) {
      args_[place].access = Access::rw;
    }
    return place;
  }

  void append(const kernels::Kernel& part, const int* places, kernels::Kernel& whole, Entries& entries) const {
    using kernels::Node, kernels::Op;
    const auto current = [&](int place, const kernels::Offset& offset) {
      const auto known = entries.find({place, offset.constant});
      return known != entries.end() ? known->second : kernels::load(place, offset, args_[place].type());
    };
    const std::vector<Node> values = rewrite(part.values(), [&](const Node& node, std::vector<Node> operands) {
      if (node->op == Op::load) return current(places[node->number], node->offset);
      // A value that is passed on may be a literal, but was data to the second kernel: 0 * x must still keep a NaN.
      const bool may_fold = is_pointwise(node->op) && node->op != Op::convert;
      return may_fold ? as_written(node->op, std::move(operands)) : rebuilt(node, std::move(operands));
    });
    for (std::size_t s = 0; s < values.size(); ++s) {
      const kernels::Store& store = part.stores[s];
      const int place = places[store.argument];
      if (!is_passed_on(args_[place])) {
        whole.stores.push_back({place, store.offset, values[s]});
        continue;
      }
      const Access access = part.parameters[store.argument].access;
      Node value = convert(values[s], args_[place].type());
      if (reduces(access)) value = as_written(kernels::combining_op(access), {current(place, store.offset), value});
      entries.insert_or_assign({place, store.offset.constant}, value);
    }
  }

  std::array<const Call*, 2> calls_;
  std::vector<Arg> args_;
  std::vector<int> places_;  // in args_, of each argument of the two calls
};

bool can_join(const Call& call) {
  const auto obstructs = [](const Arg& arg) { return arg.matrix || (arg.map && arg.access == Access::rw); };
  return call.kernel && std::ranges::none_of(call.loop.args, obstructs) &&
         std::ranges::none_of(call.kernel->state().optimised.parameters, &kernels::Parameter::is_interleaved);
}

}  // namespace

std::optional<Call> fused(const Call& first, const Call& second) {
  if (!can_join(first) || !can_join(second) || first.loop.elements.serial() != second.loop.elements.serial() ||
      first.kernel->flops() + second.kernel->flops() > max_fused_flops) {
    return std::nullopt;
  }
  for (const Arg& a : first.loop.args) {
    if (std::ranges::any_of(second.loop.args, [&](const Arg& b) { return depends_across_elements(a, b); }))
      return std::nullopt;
  }
  const Fusion fusion(first, second);
  if (fusion.args().size() > max_fused_arguments) return std::nullopt;
  static RecentCache<std::optional<IrKernel>> known(256);
  const std::optional<IrKernel>& kernel = known.get(fusion.key(), [&] { return fusion.kernel(); });
  if (!kernel) return std::nullopt;
  return Call{
      {first.loop.name + " + " + second.loop.name, first.loop.elements, fusion.args()}, Call::Kind::generated, kernel};
}

}  // namespace weft::op2
