#pragma once

#include <weft/op2/plan.hpp>
#include <weft/op2/reductions.hpp>

#include <vector>

namespace weft::op2 {

/// Runs ranges of one loop on this rank's threads.
class Executor {
 public:
  Executor(const Loop& loop, std::int64_t flops, const LoopBody& body, Reductions& reductions);

  void run(Range range);

 private:
  std::int32_t block_size(std::int32_t count) const;
  void run_plan(const Plan& plan);

  const Loop& loop_;
  std::int64_t flops_;
  const LoopBody& body_;
  Reductions& reductions_;
  std::vector<void*> data_;
};

}  // namespace weft::op2
