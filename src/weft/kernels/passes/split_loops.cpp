#include <weft/kernels/passes/passes.hpp>

#include <weft/kernels/traversal.hpp>

namespace weft::kernels {
namespace {

// The index with more work of its own goes outside, where that work needs no temporary array.
Index outer_index(const Node& value) {
  const Index first = value.free_indices()[0], second = value.free_indices()[1];
  int lead_of_first = 0;
  for (const Node& node : post_order({&value, 1})) {
    if (!is_leaf(node)) lead_of_first += int{node.depends_on(first)} - int{node.depends_on(second)};
  }
  return lead_of_first >= 0 ? first : second;
}

}  // namespace

Kernel split_loops(const Kernel& kernel) {
  struct Nest {
    Index outer, fresh;
    Node value;
  };
  NodeMap<Nest> nests;  // stores of one value stay together
  Kernel result = kernel;
  for (Store& store : result.stores) {
    if (store.value.free_indices().size() != 2) continue;
    if (!nests.contains(store.value)) {
      const Index outer = outer_index(store.value), fresh(outer.extent());
      nests.emplace(store.value, Nest{outer, fresh, renamed(store.value, outer, fresh)});
    }
    const Nest& nest = nests.at(store.value);
    store.value = nest.value;
    store.offset = store.offset.renamed(nest.outer, nest.fresh);
    std::ranges::stable_partition(store.offset.terms, [&](const auto& term) { return term.index == nest.fresh; });
  }
  return result;
}

}  // namespace weft::kernels
