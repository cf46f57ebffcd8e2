#include <weft/kernels/passes/stencil_passes.hpp>

#include <bit>

namespace weft::kernels {
namespace {

// In additions. A lifted array costs memory and a sweep even if it replaces another.
constexpr double stream_cost = 12, lifted_array_cost = 5;

double time_of(Op op) {
  if (op == Op::negate) return 0;
  if (op == Op::divide || op == Op::sqrt) return 4;
  return op >= Op::power && op <= Op::erf ? 30 : 1;
}

/// The largest parts of a sweep that do not change in time, and the choice of those to lift.
class SteadyParts {
 public:
  SteadyParts(const Sweep& sweep, std::span<const GridArray> arrays)
      : arrays_(arrays.begin(), arrays.end()), varies_(variations(sweep.values(), arrays)) {
    const auto is_part = [&](const Node& node) {
      return varies_.at(node).is_steady && node->type != ScalarType::boolean;
    };
    for (const Node& node : post_order(sweep.values(), std::not_fn(is_part))) {
      if (is_part(node) && varies_.at(node).axes != 0) parts_.push_back(node);
    }
  }

  const Variation& variation(const Node& node) const { return varies_.at(node); }
  Node centred(const Node& node) const {
    return shifted({&node, 1}, kernels::minus({}, variation(node).centre()), arrays_)[0];
  }

  /// From none and from all, drops or adds one expression at a time while that gains. A single sweep gains by lines
  /// only.
  std::vector<Node> choose(bool repeats) const {
    std::vector<std::vector<Node>> aliases;
    NodeMap<std::size_t> numbers;
    std::vector<Node> kept, lines;
    for (const Node& part : parts_) {
      if (is_leaf(part)) {
        kept.push_back(part);
      } else if (std::has_single_bit(variation(part).axes)) {
        lines.push_back(part);
      } else {
        const auto [entry, is_new] = numbers.emplace(centred(part), aliases.size());
        if (is_new) aliases.emplace_back();
        aliases[entry->second].push_back(part);
      }
    }
    const auto cost = [&](const std::vector<char>& lifts) {
      std::vector<Node> computed = kept;
      for (std::size_t k = 0; k < aliases.size(); ++k) {
        if (lifts[k] == 0) computed.insert(computed.end(), aliases[k].begin(), aliases[k].end());
      }
      return cost_to_compute(computed) + (stream_cost + lifted_array_cost) * std::ranges::count(lifts, 1);
    };
    const auto descend = [&](char start) {
      std::vector<char> lifts(aliases.size(), start);
      for (char& lift : lifts) {
        const double before = cost(lifts);
        lift ^= 1;
        if (cost(lifts) >= before) lift ^= 1;
      }
      return lifts;
    };
    const std::vector<char> few = descend(0), many = descend(1);
    const std::vector<char>& lifts = cost(many) < cost(few) ? many : few;

    std::vector<Node> chosen = lines;
    for (std::size_t k = 0; k < aliases.size(); ++k) {
      if (repeats && lifts[k] != 0) {
        chosen.insert(chosen.end(), aliases[k].begin(), aliases[k].end());
        continue;
      }
      for (const Node& node : post_order(aliases[k], [&](const Node& inner) { return !is_line(inner); })) {
        if (is_line(node) && !is_leaf(node)) chosen.push_back(node);
      }
    }
    return chosen;
  }

 private:
  // A line of values stays in the cache, so it is always worth lifting.
  bool is_line(const Node& node) const {
    return std::has_single_bit(variation(node).axes) && node->type != ScalarType::boolean;
  }

  double cost_to_compute(const std::vector<Node>& roots) const {
    double cost = 0;
    std::set<std::int64_t> streams;
    const auto is_computed = [&](const Node& node) { return variation(node).axes != 0 && !is_line(node); };
    for (const Node& node : post_order(roots, is_computed)) {
      if (!is_computed(node)) continue;
      if (!is_leaf(node)) {
        cost += time_of(node->op);
      } else if (streams.insert(node->number).second) {
        cost +=
            arrays_[node->number].packed_bits != 0 ? stream_cost * arrays_[node->number].packed_bits / 32 : stream_cost;
      }
    }
    return cost;
  }

  std::vector<GridArray> arrays_;
  NodeMap<Variation> varies_;
  std::vector<Node> parts_;
};

}  // namespace

void lift_invariants(Stencils& stencils) {
  NodeMap<int> arrays;
  for (Sweep& sweep : stencils.sweeps) {
    const SteadyParts parts(sweep, stencils.arrays);
    NodeMap<Node> loads;
    for (const Node& part : parts.choose(stencils.repeats)) {
      const Variation& variation = parts.variation(part);
      const auto [entry, is_new] = arrays.emplace(parts.centred(part), stencils.arrays.size());
      if (is_new) {
        const Axes axes = std::has_single_bit(variation.axes) ? variation.axes : all_axes;
        stencils.invariants.push_back({stencils.add({.axes = axes, .is_steady = true}), entry->first});
      }
      loads.emplace(part, neighbour(entry->second, variation.centre()));
    }
    sweep.set_values(substitute(sweep.values(), loads));
  }
}

}  // namespace weft::kernels
