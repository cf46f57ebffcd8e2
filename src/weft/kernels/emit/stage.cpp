#include <weft/kernels/emit/stage.hpp>

#include <weft/kernels/line_product.hpp>
#include <weft/kernels/traversal.hpp>

#include <map>

namespace weft::kernels {
namespace {

class StageFinder {
 public:
  StageFinder(const Kernel& kernel, Sums sums) : sums_(sums), order_(post_order(kernel.values())) {
    for (const Node& node : order_) {
      for (const Node& operand : node->operands) {
        const bool is_computed_here = holds_its_terms(node)
                                          ? operand.depends_on(node.summed_index())
                                          : !is_contraction(node) && operand.free_indices() == node.free_indices();
        if (!is_computed_here) keep(operand);
      }
    }
    for (const Store& store : kernel.stores) {
      if (store.value.free_indices() != store.offset.indices()) keep(store.value);
    }
    for (const Node& node : order_) place(node);
    for (const Store& store : kernel.stores)
      pointwise_stage(phases_.at(store.value), store.offset.indices()).stores.push_back(&store);
  }

  std::vector<Stage> stages() && {
    std::vector<Stage> all;
    all.reserve(pointwise_.size());
    for (auto& [key, stage] : pointwise_) all.push_back(completed(std::move(stage)));
    for (const Node& node : order_) {
      if (!is_contraction(node)) continue;
      all.push_back(holds_its_terms(node) ? sum_stage(node) : line_stage(node));
    }
    return all;
  }

 private:
  bool holds_its_terms(const Node& node) const { return node->op == Op::sum && sums_ == Sums::by_points; }

  void keep(const Node& node) {
    if (is_pointwise(node->op)) kept_.insert(node);
  }

  Stage& pointwise_stage(int phase, const Indices& loops) {
    return pointwise_.try_emplace({phase, loops}, loops).first->second;
  }

  // Results can share a stage unless a contraction stands between them, which starts a new phase.
  void place(const Node& node) {
    int phase = 0;
    for (const Node& operand : node->operands)
      phase = std::max(phase, phases_.at(operand) +
                                  (holds_its_terms(node) || (is_contraction(node) && kept_.contains(operand)) ? 1 : 0));
    phases_.emplace(node, phase);
    if (kept_.contains(node)) pointwise_stage(phase, node.free_indices()).results.push_back(node);
  }

  // The statements for some values, as far down as the results of other stages, which become its inputs.
  std::vector<Statement> evaluations(const std::vector<Node>& roots, Stage& stage) const {
    const NodeSet own(stage.results.begin(), stage.results.end());
    const auto is_computed = [&](const Node& node) {
      return is_pointwise(node->op) && (own.contains(node) || !kept_.contains(node));
    };
    std::vector<Statement> statements;
    for (const Node& node : post_order(roots, is_computed)) {
      if (is_computed(node)) {
        statements.push_back({.kind = Statement::Kind::evaluate, .node = node});
      } else if (!is_leaf(node)) {
        stage.inputs.push_back(node);
      }
    }
    return statements;
  }

  Stage line_stage(const Node& node) const {
    Stage stage{LineProduct(node).others, {node}};
    evaluations(node->operands, stage);
    stage.body.push_back({.kind = Statement::Kind::contract, .node = node});
    return stage;
  }

  Stage sum_stage(const Node& node) const {
    using enum Statement::Kind;
    Stage stage{node.free_indices(), {node}};
    std::vector<Statement> term = evaluations(node->operands, stage);
    term.push_back({.kind = accumulate, .node = node});
    stage.body = {{.kind = start_sum, .node = node},
                  {.kind = loop, .indices = {node.summed_index()}, .body = std::move(term)},
                  {.kind = fill_array, .node = node}};
    return stage;
  }

  Stage completed(Stage stage) const {
    std::vector<Node> roots = stage.results;
    for (const Store* store : stage.stores) roots.push_back(store->value);
    stage.body = evaluations(roots, stage);
    for (const Store* store : stage.stores) stage.body.push_back({.kind = Statement::Kind::store, .store = store});
    for (const Node& node : stage.results) stage.body.push_back({.kind = Statement::Kind::fill_array, .node = node});
    return stage;
  }

  Sums sums_;
  std::vector<Node> order_;
  NodeSet kept_;  // the pointwise nodes that other stages read
  NodeMap<int> phases_;
  std::map<std::pair<int, Indices>, Stage> pointwise_;
};

}  // namespace

std::vector<Stage> find_stages(const Kernel& kernel, Sums sums) { return StageFinder(kernel, sums).stages(); }

}  // namespace weft::kernels
