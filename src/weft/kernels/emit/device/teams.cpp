#include <weft/kernels/emit/device/teams.hpp>

#include <weft/kernels/emit/stage.hpp>
#include <weft/kernels/emit/usage.hpp>
#include <weft/kernels/traversal.hpp>

#include <map>

namespace weft::kernels {
namespace {

// Gives each array the first gap that is large enough.
class Arena {
 public:
  std::int64_t take(std::int64_t size) {
    std::int64_t start = 0;
    for (const auto& [first, end] : taken_) {
      if (first - start >= size) break;
      start = end;
    }
    taken_[start] = start + size;
    size_ = std::max(size_, start + size);
    return start;
  }
  void release(std::int64_t start) { taken_.erase(start); }
  std::int64_t size() const { return size_; }

 private:
  std::map<std::int64_t, std::int64_t> taken_;
  std::int64_t size_ = 0;
};

class TeamScheduler {
 public:
  TeamScheduler(const Kernel& kernel, const std::vector<bool>& reads_in_place)
      : stages_(find_stages(kernel, Sums::by_points)) {
    const std::vector<Usage> loaded = loaded_entries(kernel), stored = stored_entries(kernel);
    for (std::size_t k = 0; k < kernel.parameters.size(); ++k) {
      const Parameter& parameter = kernel.parameters[k];
      const auto place_if = [&](bool is_needed) { return is_needed ? arena_.take(parameter.size) : -1; };
      result_.input_places.push_back(place_if(used_count(loaded[k]) > 0 && !reads_in_place[k]));
      result_.output_places.push_back(place_if(used_count(stored[k]) > 0));
    }
    for (const Stage& stage : stages_) {
      for (const Node& result : stage.results) makers_[result] = &stage;
      for (const Node& input : stage.inputs) ++readers_left_[input];
    }
  }

  TeamSchedule schedule() && {
    for (const Stage& stage : stages_) {
      if (!stage.stores.empty()) add(stage);
    }
    result_.values = arena_.size();
    result_.best_size = static_cast<int>(widest_lines_ > 0 ? widest_lines_ : widest_points_);
    return std::move(result_);
  }

 private:
  // Depth first, which keeps few arrays alive.
  void add(const Stage& stage) {
    if (!done_.insert(&stage).second) return;
    for (const Node& input : stage.inputs) add(*makers_.at(input));
    std::vector<Node> spent;
    for (const Node& input : stage.inputs) {
      if (--readers_left_.at(input) == 0) spent.push_back(input);
    }
    for (const Node& result : stage.results) declare(result, spent);
    for (const Node& input : spent) arena_.release(places_.at(input));
    result_.statements.push_back({.kind = Statement::Kind::team_loop, .indices = stage.loops, .body = stage.body});
    std::int64_t& widest =
        !stage.results.empty() && stage.results[0]->op == Op::transform ? widest_lines_ : widest_points_;
    widest = std::max(widest, volume(stage.loops));
  }

  // A point reads all its inputs before it writes, so its results may take the place of some that only it reads.
  void declare(const Node& result, std::vector<Node>& spent) {
    const auto is_alike = [&](const Node& input) {
      return result->op != Op::transform && input.free_indices() == result.free_indices() &&
             input->type == result->type;
    };
    if (const auto old = std::ranges::find_if(spent, is_alike); old != spent.end()) {
      places_[result] = places_.at(*old);
      spent.erase(old);
    } else {
      places_[result] = arena_.take(volume(result.free_indices()));
    }
    result_.statements.push_back({.kind = Statement::Kind::declare_array,
                                  .node = result,
                                  .indices = result.free_indices(),
                                  .place = places_.at(result)});
  }

  std::vector<Stage> stages_;
  NodeMap<const Stage*> makers_;
  NodeMap<int> readers_left_;
  NodeMap<std::int64_t> places_;
  std::unordered_set<const Stage*> done_;
  Arena arena_;
  std::int64_t widest_lines_ = 0, widest_points_ = 1;
  TeamSchedule result_;
};

}  // namespace

TeamSchedule schedule_teams(const Kernel& kernel, const std::vector<bool>& reads_in_place) {
  return TeamScheduler(kernel, reads_in_place).schedule();
}

}  // namespace weft::kernels
