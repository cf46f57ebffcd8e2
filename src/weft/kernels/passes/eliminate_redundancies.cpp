#include <weft/kernels/passes/stencil_passes.hpp>

#include <weft/kernels/algebra.hpp>

#include <bit>

namespace weft::kernels {
namespace {

constexpr std::size_t max_temporaries = 24, trials_per_temporary = 6;

/// Nodes that are one expression at different neighbours.
struct Aliases {
  std::vector<Node> members;
  double size = 0;          // operations in one, were nothing shared
  bool is_maximal = false;  // whether some are used where fewer aliases are
};

// The likeliest to gain come first.
std::vector<Aliases> find_aliases(const std::vector<Node>& roots, const NodeMap<Variation>& varies) {
  std::vector<Aliases> classes;
  std::map<std::vector<std::int64_t>, int> numbers;
  NodeMap<int> class_of;
  const std::vector<Node> order = post_order(roots);
  for (const Node& node : order) {
    std::vector<std::int64_t> key{static_cast<int>(node->op), node->number, std::bit_cast<std::int64_t>(node->value)};
    double size = is_leaf(node) ? 0 : 1;
    for (const Node& operand : node->operands) {
      const Variation& part = varies.at(operand);
      const Shift apart = kernels::minus(part.centre(), varies.at(node).centre());
      key.push_back(class_of.at(operand));
      for (int axis = 0; axis < 3; ++axis) key.push_back(has_axis(part.axes, axis) ? apart[axis] : 0);
      size += classes[class_of.at(operand)].size;
    }
    const auto [entry, is_new] = numbers.emplace(std::move(key), classes.size());
    if (is_new) classes.push_back({{}, size});
    classes[entry->second].members.push_back(node);
    class_of.emplace(node, entry->second);
  }
  for (const Node& node : order) {
    for (const Node& operand : node->operands) {
      Aliases& inner = classes[class_of.at(operand)];
      inner.is_maximal = inner.is_maximal || classes[class_of.at(node)].members.size() < inner.members.size();
    }
  }
  for (const Node& root : roots) classes[class_of.at(root)].is_maximal = true;
  std::erase_if(classes, [&](const Aliases& aliases) {
    const Node& one = aliases.members[0];
    return aliases.members.size() < 2 || !aliases.is_maximal || is_leaf(one) || one->type == ScalarType::boolean ||
           varies.at(one).is_steady || varies.at(one).axes != all_axes;
  });
  std::ranges::stable_sort(classes, std::greater(),
                           [](const Aliases& aliases) { return aliases.size * (aliases.members.size() - 1); });
  return classes;
}

// Each temporary goes after those that it reads.
void sort_temporaries(std::vector<Assignment>& temporaries) {
  for (auto next = temporaries.begin(); next != temporaries.end(); ++next) {
    const auto is_ready = [&](const Assignment& temporary) {
      const Footprints reads = footprints({&temporary.value, 1});
      return std::none_of(next, temporaries.end(),
                          [&](const Assignment& other) { return reads.contains(other.array); });
    };
    std::iter_swap(next, std::find_if(next, temporaries.end(), is_ready));
  }
}

Sweep with_temporary(Sweep sweep, const Aliases& aliases, const NodeMap<Variation>& varies,
                     std::span<const GridArray> arrays) {
  const int array = static_cast<int>(arrays.size()) - 1;
  NodeMap<Node> loads;
  for (const Node& member : aliases.members) loads.emplace(member, neighbour(array, varies.at(member).centre()));
  sweep.set_values(substitute(sweep.values(), loads));
  const Node& one = aliases.members[0];
  sweep.temporaries.push_back({array, shifted({&one, 1}, kernels::minus({}, varies.at(one).centre()), arrays)[0]});
  return sweep;
}

std::int64_t factorised_cost(const Sweep& sweep, std::span<const GridArray> arrays) {
  const auto cost = [&](std::span<const Node> roots) {
    return stepping_cost(factorise_weights(roots, arrays), arrays);
  };
  std::int64_t total = cost(values_of(sweep.stores));
  for (const Assignment& temporary : sweep.temporaries) total += cost({&temporary.value, 1});
  return total;
}

bool add_best_temporary(Sweep& sweep, Stencils& stencils, int min_gain) {
  const std::vector<Node> roots = sweep.values();
  const NodeMap<Variation> varies = variations(roots, stencils.arrays);
  std::vector<Aliases> candidates = find_aliases(roots, varies);
  if (candidates.empty()) return false;
  candidates.resize(std::min(candidates.size(), trials_per_temporary));

  std::int64_t to_beat = factorised_cost(sweep, stencils.arrays) - 2 * std::int64_t{min_gain} + 1;
  std::optional<Sweep> best;
  stencils.add({});
  for (const Aliases& aliases : candidates) {
    Sweep trial = with_temporary(sweep, aliases, varies, stencils.arrays);
    if (const std::int64_t cost = factorised_cost(trial, stencils.arrays); cost < to_beat) {
      to_beat = cost;
      best = std::move(trial);
    }
  }
  if (best) {
    sweep = std::move(*best);
  } else {
    stencils.arrays.pop_back();
  }
  return best.has_value();
}

}  // namespace

void eliminate_redundancies(Stencils& stencils, int min_gain) {
  for (Sweep& sweep : stencils.sweeps) {
    while (sweep.temporaries.size() < max_temporaries && add_best_temporary(sweep, stencils, min_gain)) {
    }
    sort_temporaries(sweep.temporaries);
  }
}

}  // namespace weft::kernels
