#include <weft/kernels/emit/stages.hpp>

#include <weft/kernels/emit/stage.hpp>
#include <weft/kernels/line_product.hpp>
#include <weft/kernels/traversal.hpp>

#include <map>
#include <numeric>
#include <set>

namespace weft::kernels {
namespace {

// Stages in the order of their execution, which share a loop or are a single one without.
struct Nest {
  std::optional<Index> index;
  std::vector<int> stages;
  std::vector<Nest> inner;
};

class StageScheduler {
 public:
  explicit StageScheduler(std::vector<Stage> stages) : stages_(std::move(stages)) {
    for (int s = 0; s < std::ssize(stages_); ++s) {
      for (const Node& input : stages_[s].inputs) readers_[input].push_back(s);
    }
  }

  std::vector<Statement> statements() const {
    std::vector<int> all(stages_.size());
    std::iota(all.begin(), all.end(), 0);
    return statements_of(nests_of(all, 0), {});
  }

 private:
  std::optional<Index> loop_of(int stage, std::size_t depth) const {
    return depth < stages_[stage].loops.size() ? std::optional(stages_[stage].loops[depth]) : std::nullopt;
  }

  // Works from the end, and lets each loop take all the stages that can go directly before it.
  std::vector<Nest> nests_of(const std::vector<int>& stages, std::size_t depth) const {
    std::set<int> left(stages.begin(), stages.end());
    const auto is_free = [&](int stage) {
      return std::ranges::none_of(stages_[stage].results, [&](const Node& result) {
        return std::ranges::any_of(readers_.at(result), [&](int reader) { return left.contains(reader); });
      });
    };
    std::vector<Nest> nests;
    while (!left.empty()) {
      auto next = std::find_if(left.rbegin(), left.rend(), is_free);
      Nest nest{loop_of(*next, depth)};
      const auto can_join = [&](int stage) {
        return nest.index && loop_of(stage, depth) == nest.index && is_free(stage);
      };
      for (; next != left.rend(); next = std::find_if(left.rbegin(), left.rend(), can_join)) {
        nest.stages.push_back(*next);
        left.erase(nest.stages.back());
      }
      if (nest.index) {
        nest.inner = nests_of(nest.stages, depth + 1);
        nest.stages.clear();
        for (const Nest& inner : nest.inner)
          nest.stages.insert(nest.stages.end(), inner.stages.begin(), inner.stages.end());
      }
      nests.push_back(std::move(nest));
    }
    std::ranges::reverse(nests);
    return nests;
  }

  struct Array {
    Node holder;
    Indices indices;
    std::pair<int, int> last_read;  // the nest, and the place in it
  };

  // In the nest that last reads it, an array can be overwritten only entry by entry, behind the reads.
  static bool can_hold(const Array& old, const Indices& indices, std::pair<int, int> writer, bool is_in_place) {
    if (old.last_read.first < writer.first)
      return volume(old.indices) >= volume(indices) && volume(old.indices) < 2 * volume(indices);
    return old.indices == indices && (old.last_read < writer || (old.last_read == writer && is_in_place));
  }

  std::vector<Statement> statements_of(const std::vector<Nest>& nests, const Indices& bound) const {
    std::map<int, std::pair<int, int>> places;
    for (int n = 0; n < std::ssize(nests); ++n) {
      for (int k = 0; const int stage : nests[n].stages) places[stage] = {n, k++};
    }
    std::vector<Statement> statements;
    std::vector<Array> arrays;
    for (const Nest& nest : nests) {
      for (const int stage : nest.stages) {
        for (const Node& result : stages_[stage].results) {
          const std::vector<int>& readers = readers_.at(result);
          if (!std::ranges::all_of(readers, [&](int reader) { return places.contains(reader); })) continue;
          Array array{result, without(result.free_indices(), bound)};
          for (const int reader : readers) array.last_read = std::max(array.last_read, places.at(reader));
          if (array.last_read.first == places.at(stage).first) continue;  // it is declared inside
          statements.push_back({.kind = Statement::Kind::declare_array, .node = result, .indices = array.indices});
          const auto old = std::ranges::find_if(arrays, [&](const Array& other) {
            return array.indices.size() > 1 &&
                   can_hold(other, array.indices, places.at(stage), !is_contraction(result));
          });
          if (old != arrays.end()) {
            statements.back().reused = old->holder;
            arrays.erase(old);
          }
          arrays.push_back(std::move(array));
        }
      }
      if (nest.index) {
        statements.push_back({.kind = Statement::Kind::loop,
                              .indices = {*nest.index},
                              .body = statements_of(nest.inner, united(bound, {*nest.index}))});
      } else {
        std::ranges::copy(stages_[nest.stages[0]].body, std::back_inserter(statements));
      }
    }
    return statements;
  }

  std::vector<Stage> stages_;
  NodeMap<std::vector<int>> readers_;
};

}  // namespace

std::vector<Statement> schedule_stages(const Kernel& kernel) {
  return StageScheduler(find_stages(kernel, Sums::by_lines)).statements();
}

}  // namespace weft::kernels
