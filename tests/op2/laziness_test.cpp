#include <weft/op2/chains/plan_cache.hpp>

#include "support/errors.hpp"
#include "support/settings.hpp"
#include "whole_data.hpp"

namespace weft::op2 {
namespace {

using test::values_of;

// Links in a ring that runs through all ranks.
class ParallelLaziness : public testing::Test {
 protected:
  static Map ring_of(int size) {
    const bool is_spread = world().size() > 1;
    const Set joints(size,
                     is_spread ? std::vector<Owner>{{(world().rank() + 1) % world().size(), 0}} : std::vector<Owner>(),
                     "joints");
    std::vector<std::int32_t> rows;
    for (int link = 0; link < size; ++link) rows.insert(rows.end(), {link, is_spread ? link + 1 : (link + 1) % size});
    return {Set(size, "links"), joints, 2, rows, "ends"};
  }

  // How often the loops whose names start so have run since the test began.
  static std::int64_t runs_of(const std::string& name) {
    std::int64_t runs = 0;
    for (const LoopTiming& timing : loop_timings()) runs += timing.name.starts_with(name) ? timing.calls : 0;
    return runs;
  }

  void SetUp() override { start_timing(); }

  static constexpr int size = 50;
  Map ends = ring_of(size);
  Set links = ends.from(), joints = ends.to();
  Dat<double> x{joints, 1, "x"}, y{joints, 1, "y"}, z{joints, 1, "z"};
  Kernel set{"set", [](auto c, auto a) { a[0] = c[0]; }}, add{"add", [](auto a, auto b) { b[0] += a[0]; }};
  Kernel spread{"spread", [](auto a, auto b) { b[0][0] += a[1][0], b[1][0] += a[0][0]; }};
  Global<double> one{1, {1.0}};
};

TEST_F(ParallelLaziness, AReadRunsWhatItDependsOnAndNoMore) {
  par_loop(set, joints, read(one), write(x));
  par_loop(set, joints, read(one), write(z));
  par_loop(spread, links, read(x, ends), inc(y, ends));
  EXPECT_TRUE(y.storage()->is_queued());
  EXPECT_EQ(values_of(y), std::vector(size, 2.0));
  EXPECT_FALSE(x.storage()->is_queued());
  EXPECT_TRUE(z.storage()->is_queued());

  par_loop(add, joints, read(x), inc(y));
  std::ranges::fill(x.write(), 100);
  EXPECT_EQ(values_of(y), std::vector(size, 3.0));
}

TEST_F(ParallelLaziness, QueuedLoopsKeepTheirDataAndTheValuesOfGlobals) {
  const Global<double> factor(1, {2.0});
  {
    const Dat<double> temporary(joints, 1, std::vector(size, 5.0));
    par_loop(Kernel("scale", [](auto c, auto a, auto b) { b[0] = c[0] * a[0]; }), joints, read(factor), read(temporary),
             write(y));
  }
  factor.write()[0] = 3;
  EXPECT_TRUE(y.storage()->is_queued());
  EXPECT_EQ(values_of(y), std::vector(size, 10.0));
}

TEST_F(ParallelLaziness, LocalNeverCommunicates) {
  par_loop(set, joints, read(one), write(x));
  par_loop(spread, links, read(x, ends), inc(y, ends));
  if (world().rank() == 0 && world().size() > 1) {
    EXPECT_ERROR(y.local(), "'y'", "read()", "all ranks");
  }
  if (world().size() > 1) complete();
  if (world().rank() == 0) {
    EXPECT_EQ(y.local()[0], 2);
  }
}

TEST_F(ParallelLaziness, DeadLoopsAreDroppedEvenIfRanksDisagreeOnHandles) {
  std::optional<Dat<double>> kept_by_one(std::in_place, joints, 1);
  par_loop(spread, links, read(x, ends), inc(y, ends));
  par_loop(add, joints, read(y), inc(Dat<double>(joints, 1)));
  par_loop(set, joints, read(one), write(y));
  par_loop(set, Subset(joints, {0}), read(Global<double>(1)), write(y));
  par_loop(spread, links, read(y, ends), inc(*kept_by_one, ends));
  if (world().rank() > 0) kept_by_one.reset();
  EXPECT_EQ(runs_of("spread"), 1);
  EXPECT_EQ(runs_of("add"), 0);
  EXPECT_EQ(runs_of("set"), 2);
  if (kept_by_one) {
    EXPECT_EQ(kept_by_one->local()[1], 1);
  }
}

TEST_F(ParallelLaziness, NeighboursFuseUnlessOneNeedsOtherElements) {
  {
    const LoopChain chain("step", {.tiling = Tiling::off});
    par_loop(set, joints, read(one), write(x));
    par_loop(add, joints, read(x), inc(y));
    par_loop(add, joints, read(y), rw(x));
    par_loop(spread, links, read(x, ends), inc(z, ends));
    par_loop(spread, links, read(y, ends), inc(z, ends));
    par_loop(spread, links, read(z, ends), inc(y, ends));
  }
  EXPECT_EQ(runs_of("set + add + add ("), 1);
  EXPECT_EQ(runs_of("spread + spread ("), 1);
  EXPECT_EQ(runs_of("spread ("), 1);
  EXPECT_EQ(values_of(y), std::vector(size, 13.0));
}

TEST_F(ParallelLaziness, FusionTreatsAStoredConstantAsData) {
  const Dat<int> n(joints, 1);
  const Kernel use("use", [](auto zero, auto count, auto other, auto result) {
    result[0] = zero[0] * log(other[0]);
    count[0] = select(other[0] > 0, 7 / count[0], 2);
  });
  {
    const LoopChain chain;
    par_loop(Kernel("clear", [](auto a, auto count) { a[0] = count[0] = 0; }), joints, write(x), write(n));
    par_loop(use, joints, read(x), rw(n), read(y), write(z));
  }
  EXPECT_EQ(runs_of("clear + use"), 1);
  EXPECT_TRUE(std::isnan(z.read()[0]));
  EXPECT_EQ(values_of(n), std::vector(size, 2));
}

TEST_F(ParallelLaziness, RanksMayDifferInThreadsAndNames) {
  for (const int threads : {1 + world().rank() % 2, 1}) {
    const test::ScopedThreads scoped(threads);
    par_loop(spread, links, read(x, ends), inc(y, ends));
    EXPECT_EQ(y.read()[0], 0);
    par_loop(std::to_string(threads), [](double* a) { *a += 1; }, joints, rw(z));
  }
  EXPECT_EQ(z.read()[0], 2);
}

TEST_F(ParallelLaziness, NewMapsDoNotPileUpInTheQueue) {
  const Set many(1'000'000);
  const Kernel touch("touch", [](auto a) { a[0] += 1; });
  const Dat<double> first(joints, 1);
  for (int step = 0; step < 10; ++step) {
    const Map wide(many, joints, 8, std::vector<std::int32_t>(8 * many.size()));
    par_loop(touch, Subset(many, {0}), inc(step == 0 ? first : x, wide[0]));
  }
  EXPECT_FALSE(first.storage()->is_queued());
}

TEST_F(ParallelLaziness, HaloExchangesAreMerged) {
  const auto messages_with = [&](const Scheduling& setting) {
    const test::ScopedScheduling scheduling(setting);
    const std::int64_t before = halo_messages_sent();
    z.zero();
    for (const Dat<double>& dat : {x, y}) par_loop(set, joints, read(one), write(dat));
    for (const Dat<double>& dat : {x, y}) par_loop(spread, links, read(dat, ends), inc(z, ends));
    EXPECT_EQ(values_of(z), std::vector(size, 4.0));
    return halo_messages_sent() - before;
  };
  EXPECT_EQ(messages_with({.lazy = false}), world().size() > 1 ? 4 : 0);
  EXPECT_EQ(messages_with({.fusion = false}), world().size() > 1 ? 2 : 0);
}

TEST_F(ParallelLaziness, ARepeatingChainIsPlannedOnceWhateverDataItSwaps) {
  std::ranges::fill(x.write(), 1);
  const std::int64_t before = plan_count();
  for (int step = 0; step < 1000; ++step) {
    const Dat<double> next(joints, 1, "x");
    par_loop(add, joints, read(x), inc(next));
    par_loop(set, joints, read(one), write(y));
    par_loop(spread, links, read(y, ends), inc(next, ends));
    x = next;
  }
  EXPECT_EQ(plan_count() - before, 1);
  EXPECT_EQ(values_of(x), std::vector(size, 2001.0));
}

TEST_F(ParallelLaziness, TheModelTilesLargeOrderedChainsOnly) {
  const auto is_tiled = [&](const Map& map) {
    const Dat<double> a(map.to(), 4), b(map.to(), 4);
    {
      const LoopChain chain;
      for (int step = 0; step < 3; ++step) {
        par_loop(spread, map.from(), read(a, map), inc(b, map));
        par_loop(add, map.to(), read(b), inc(a));
      }
    }
    return !latest_tiling(map.from()).empty();
  };
  constexpr int large = 400'000;
  std::mt19937 random(1);
  EXPECT_FALSE(is_tiled(ends));
  EXPECT_TRUE(is_tiled(ring_of(large)));
  EXPECT_FALSE(is_tiled(Map(Set(large), Set(large), 2, test::random_rows(random, large, large, 2, large))));
}

TEST_F(ParallelLaziness, CallablesRunAtOnceUnlessAChainHoldsThem) {
  double hidden = 1;
  const auto copy_hidden = [&](double* a) { *a = hidden; };
  par_loop(copy_hidden, joints, write(x));
  hidden = 2;
  {
    const LoopChain chain;
    par_loop(copy_hidden, joints, write(y));
    EXPECT_TRUE(y.storage()->is_queued());
  }
  hidden = 3;
  EXPECT_EQ(x.local()[0] + 10 * y.local()[0], 21);

  const test::ScopedScheduling eager({.lazy = false});
  const LoopChain chain("still eager", {});
  par_loop(set, joints, read(one), write(z));
  EXPECT_EQ(z.local()[0], 1);
}

TEST_F(ParallelLaziness, AChainThatAnExceptionEndsLeavesNoHalfResultToRead) {
  const auto run = [&](bool in_kernel) {
    const LoopChain chain("doomed");
    par_loop([=](double*) { throw std::domain_error("in a kernel"); }, joints, write(x));
    par_loop(add, joints, read(x), inc(y));
    if (!in_kernel) throw std::domain_error("in the scope");
    x.read();
  };
  for (const bool in_kernel : {true, false}) {
    EXPECT_THROW(run(in_kernel), std::domain_error);
    EXPECT_ERROR(y.read(), "'y'", "exception");
    EXPECT_ERROR(par_loop(add, joints, read(x), inc(z)), "'x'", "exception");
    y.zero();
    par_loop(set, joints, read(one), write(x));
    par_loop(add, joints, read(x), inc(y));
    EXPECT_EQ(values_of(y), std::vector(size, 1.0));
  }
}

TEST(Laziness, LoopsStayQueuedWhileTheCompilerFails) {
  const Dat<double> x(Set(3), 1);
  par_loop(Kernel("unseen", [](auto a) { a[0] += 0.8125; }), x.set(), rw(x));
  {
    const test::ScopedVariable broken("WEFT_CC", "false");
    EXPECT_ERROR(x.read(), "compiler");
  }
  EXPECT_EQ(values_of(x), std::vector(3, 0.8125));
}

}  // namespace
}  // namespace weft::op2
