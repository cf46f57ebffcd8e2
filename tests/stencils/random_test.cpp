#include <weft/kernels/target.hpp>

#include "stencils/random_problem.hpp"
#include "support/settings.hpp"

namespace weft::stencils {
namespace {

// The widest comes twice, and five do not fall in step with the other choices that follow the seed.
std::vector<std::string> targets_to_test() {
#if defined(__x86_64__)
  return {"", kernels::host_target().lanes >= 4 ? "avx2" : "", "", "portable", "sse2"};
#else
  return {"", "", "", "portable", ""};
#endif
}

// WEFT_RANDOM_STENCILS asks for more seeds than the usual few.
TEST(ParallelRandomStencils, MatchTheInterpreterUnderEverySchedule) {
  const char* wanted = std::getenv("WEFT_RANDOM_STENCILS");
  const std::vector<std::string> targets = targets_to_test();
  for (int seed = 0; seed < (wanted != nullptr ? std::atoi(wanted) : 13); ++seed) {
    RandomProblem problem(seed);
    Oracle oracle = run_oracle(problem);

    // Blocks and threads need no new code, so each choice of code runs under several.
    const test::ScopedVariable width("WEFT_ISA", targets[seed % targets.size()]);
    OperatorOptions options{.cire_mingain = 1, .temporaries = static_cast<Temporaries>(seed / 3 % 3)};
    if (seed % 7 == 6) options.passes = {{"cire", "reorder"}};
    if (seed % 13 == 12) options.opt = Optimisation::noop;
    options.schedule = {
        .unroll = problem.picks(1, 2), .shuffles = seed % 2 == 0, .prefetch = seed % 3 == 0, .row_piece = seed % 4 * 8};
    for (int round = 0; round < 5; ++round) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", round " << round);
      const test::ScopedThreads threads(1 + round % 3);
      if (round > 0) {
        options.schedule.time_tile = problem.pick(1, 8);
        options.schedule.block = problem.picks(1, round == 4 ? 40 : 6);
        options.schedule.strip = problem.pick(1, 3);
        options.schedule.balance = round % 2 == 0 ? Balance::fixed : Balance::dynamic;
      }
      problem.reset();
      const Operator op(problem.equations, options);
      const int first = problem.pick(0, RandomProblem::steps);
      op.apply(first, RandomProblem::dt);
      if (round % 2 == 0) op2::complete();
      op.apply(RandomProblem::steps - first, RandomProblem::dt);

      expect_same(problem, oracle);
    }
  }
}

TEST(RandomStencils, MatchTheInterpreterAfterEachPassAlone) {
  RandomProblem problem(0);
  const Expr u = problem.u, f = problem.f;
  problem.equations.insert(
      problem.equations.begin(),
      {Eq(problem.work, problem.dense(u) * u),
       Eq(problem.work, problem.work + (pow(f + 1, 2) * u.dx()).dx() * sin(f) / 99 + u * f * (f * u) / 99)});
  Oracle oracle = run_oracle(problem);
  std::set<std::string> codes;
  for (const char* pass : {"", "powers", "cire", "cse", "factorise", "lift", "reorder"}) {
    SCOPED_TRACE(pass);
    problem.reset();
    const Operator op(problem.equations, {.opt = Optimisation::advanced,
                                          .passes = std::vector<std::string>(*pass != 0 ? 1 : 0, pass),
                                          .cire_mingain = 1,
                                          .schedule = {.unroll = std::vector(problem.dimension, 1)}});
    op.apply(RandomProblem::steps, RandomProblem::dt);
    expect_same(problem, oracle);
    EXPECT_TRUE(codes.insert(op.code()).second) << "the pass has changed nothing";
  }
}

}  // namespace
}  // namespace weft::stencils
