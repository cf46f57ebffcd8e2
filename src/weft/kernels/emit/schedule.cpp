#include <weft/kernels/emit/schedule.hpp>

#include <weft/kernels/traversal.hpp>

#include <map>
#include <utility>

namespace weft::kernels {
namespace {

using Kind = Statement::Kind;

// Do `action` with the values of `nodes`, inside `loops`.
struct Task {
  std::vector<Node> nodes;
  std::vector<Index> loops;
  Statement action;
};

// The statements inside one loop, or of the whole kernel.
class Block {
 public:
  // `ready` holds the nodes that enclosing blocks have computed.
  Block(Indices bound, NodeSet ready) : bound_(std::move(bound)), ready_(std::move(ready)) {}

  std::vector<Statement> schedule(const std::vector<Task>& tasks) && {
    group_loops(tasks);
    NodeSet visited;
    const auto compute_all = [&](std::span<const Node> nodes) {
      const auto children = [&](const Node& node) {
        return loop_of_.contains(node) ? loop_of_.at(node)->needs : operands_to_compute(node);
      };
      for (const Node& node : post_order(nodes, children, visited)) compute(node);
    };
    for (const Task& task : tasks) {
      if (task.loops.empty()) {
        compute_all(task.nodes);
        statements_.push_back(task.action);
      } else {
        Loop& loop = loops_.at({0, task.loops.front()});
        compute_all(loop.needs);
        emit(loop);
      }
    }
    return std::move(statements_);
  }

 private:
  struct Loop {
    std::vector<Task> tasks;
    std::vector<Node> needs;
    bool emitted = false;
  };

  bool is_at_hand(const Node& node) const { return is_leaf(node) || ready_.contains(node); }

  std::span<const Node> operands_to_compute(const Node& node) const {
    return is_at_hand(node) ? std::span<const Node>() : node->operands;
  }

  // What has to be computed before the task's first loop: the largest parts that do not vary in it.
  std::vector<Node> needs_of(const Task& task) const {
    if (task.loops.empty()) return task.nodes;
    const auto varies = [&](const Node& node) {
      return node.depends_on(task.loops.front()) && node->op != Op::matrix_product;
    };
    std::vector<Node> nodes =
        post_order(task.nodes, [&](const Node& node) { return varies(node) && !is_at_hand(node); });
    std::erase_if(nodes, [&](const Node& node) { return varies(node) || is_at_hand(node); });
    return nodes;
  }

  std::optional<Task> loop_task_for(const Node& node) const {
    if (is_at_hand(node)) return std::nullopt;
    const Indices unbound = without(node.free_indices(), bound_);
    if (node->op == Op::matrix_product) {
      const Index column = without(unbound, {node->offset.terms[0].index}).front();
      return Task{node->operands, {node.summed_index(), column}, {.kind = Kind::fill_panel, .node = node}};
    }
    if (!unbound.empty()) return Task{{node}, unbound, {.kind = Kind::fill_array, .node = node}};
    if (node->op != Op::sum) return std::nullopt;
    return Task{node->operands, {node.summed_index()}, {.kind = Kind::accumulate, .node = node}};
  }

  // A loop's level is the longest chain of loops that wait for it. Those of one level cannot depend on each other.
  void group_loops(const std::vector<Task>& tasks) {
    NodeMap<int> levels;
    const auto require = [&](std::span<const Node> nodes, int level) {
      for (const Node& node : nodes) levels[node] = std::max(levels[node], level);
    };
    const auto join = [&](const Task& task, const std::vector<Node>& needs, int level) {
      Loop& loop = loops_[{level, task.loops.front()}];
      loop.tasks.push_back(task);
      loop.needs.insert(loop.needs.end(), needs.begin(), needs.end());
      require(needs, level + 1);
      return &loop;
    };

    std::vector<Node> roots;
    for (const Task& task : tasks) {
      const std::vector<Node> needs = needs_of(task);
      roots.insert(roots.end(), needs.begin(), needs.end());
      if (!task.loops.empty()) join(task, needs, 0);
    }

    NodeMap<std::pair<Task, std::vector<Node>>> looped;
    const auto children = [&](const Node& node) -> std::span<const Node> {
      const auto task = loop_task_for(node);
      if (!task) return operands_to_compute(node);
      return looped.try_emplace(node, *task, needs_of(*task)).first->second.second;
    };
    NodeSet visited;
    const std::vector<Node> order = post_order(roots, children, visited);
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      if (const auto entry = looped.find(*node); entry != looped.end()) {
        loop_of_[*node] = join(entry->second.first, entry->second.second, std::max(1, levels[*node]));
      } else {
        require(operands_to_compute(*node), levels[*node]);
      }
    }
    for (auto& [key, loop] : loops_) {
      if (key.first > 0) std::ranges::reverse(loop.tasks);
    }
  }

  void compute(const Node& node) {
    if (loop_of_.contains(node)) return emit(*loop_of_.at(node));
    if (is_at_hand(node)) return;
    statements_.push_back({.kind = Kind::evaluate, .node = node});
    ready_.insert(node);
  }

  void emit(Loop& loop) {
    if (std::exchange(loop.emitted, true)) return;
    const Index index = loop.tasks.front().loops.front();
    std::vector<Node> results;
    for (Task& task : loop.tasks) {
      if (const auto& result = task.action.node;
          result && loop_of_.contains(*result) && loop_of_.at(*result) == &loop) {
        const Kind opening = task.action.kind == Kind::accumulate   ? Kind::start_sum
                             : task.action.kind == Kind::fill_panel ? Kind::start_product
                                                                    : Kind::declare_array;
        statements_.push_back({.kind = opening, .node = result, .indices = task.loops});
        results.push_back(*result);
      }
      task.loops.erase(task.loops.begin());
    }
    statements_.push_back(
        {.kind = Kind::loop, .indices = {index}, .body = Block(united(bound_, {index}), ready_).schedule(loop.tasks)});
    const std::size_t place = statements_.size() - 1;
    for (const Node& result : results) {
      ready_.insert(result);
      if (result->op != Op::matrix_product) continue;
      statements_[place].body.push_back({.kind = Kind::flush_panel, .node = result});
      statements_.push_back({.kind = Kind::finish_product, .node = result});
    }
  }

  Indices bound_;
  NodeSet ready_;
  std::map<std::pair<int, Index>, Loop> loops_;  // by level and index; level 0 serves the block's own tasks
  NodeMap<Loop*> loop_of_;
  std::vector<Statement> statements_;
};

}  // namespace

std::vector<Statement> schedule(const Kernel& kernel) {
  std::vector<Task> tasks;
  for (const Store& store : kernel.stores) {
    Task& task = tasks.emplace_back(Task{{store.value}, {}, {.kind = Kind::store, .store = &store}});
    for (const Offset::Term& term : store.offset.terms) task.loops.push_back(term.index);
  }
  return Block({}, {}).schedule(tasks);
}

}  // namespace weft::kernels
