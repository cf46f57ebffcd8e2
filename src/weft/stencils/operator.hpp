#pragma once

#include <weft/stencils/equation.hpp>
#include <weft/stencils/options.hpp>

namespace weft::stencils {

/// Takes the values of functions while an operator runs. Its calls are collective.
class SnapshotSink {
 public:
  virtual ~SnapshotSink() = default;
  /// The functions are at the time level `step`, and change once this has returned.
  virtual void write(const std::vector<Function>& functions, int step, double time) = 0;
  /// Follows the last write of a run.
  virtual void flush() {}
};

struct Snapshots {
  std::vector<Function> of;
  int every;  ///< time levels whose number is a multiple of this are taken, as each is reached
  SnapshotSink& to;
};

struct ApplyOptions {
  /// The first and the last step. Without `time_m` a run goes on where the last one ended; without `time_M`, to the end
  /// of the sources and receivers. An operator that steps backward goes from `time_M` down to `time_m`, or to 0.
  std::optional<int> time_m{}, time_M{};
  std::optional<double> dt{};  ///< needed if the equations use it
  std::optional<Snapshots> snapshots{};
};

/// Equations that run in their order in each time step. It is a handle, and all calls but the queries are collective.
class Operator {
 public:
  explicit Operator(const std::vector<Eq>& equations, const OperatorOptions& options = {});

  /// Queues the steps, which run when their results are needed. Calls that follow each other are joined into one run.
  void apply(const ApplyOptions& options = {}) const;

  /// So many steps on from where the last run ended.
  void apply(int steps, std::optional<double> dt = {}) const;

  /// Operations at a point in a step, over all equations: a function counts as one, and what was lifted as none.
  std::int64_t flops_per_point() const;

  /// The whole schedule of the latest run, and its generated code.
  Schedule schedule() const;
  std::string code() const;

  /// How many points the runs so far have computed on this rank, in all their sweeps. Runs the queue. Collective.
  std::int64_t points_computed() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace weft::stencils
