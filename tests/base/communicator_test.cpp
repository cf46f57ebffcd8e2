#include <weft/base/communicator.hpp>
#include <weft/base/error.hpp>

#include "support/errors.hpp"

namespace weft {
namespace {

TEST(ParallelCommunicator, ExchangeDeliversEachRowToItsRank) {
  const int rank = world().rank(), size = world().size();
  const auto outgoing = bucket<int>(size, [&](auto add) {
    for (int to = 0; to < size; ++to) {
      for (int copy = 0; copy < to; ++copy) add(to, 100 * rank + copy);
    }
  });
  const auto incoming = world().exchange(outgoing);
  ASSERT_EQ(incoming.size(), size);
  for (int from = 0; from < size; ++from) {
    ASSERT_EQ(incoming[from].size(), rank);
    for (int copy = 0; copy < rank; ++copy) EXPECT_EQ(incoming[from][copy], 100 * from + copy);
  }
}

TEST(ParallelCommunicator, AFaultOnOneRankIsThrownOnAll) {
  const auto fail_on_last_rank = [] {
    if (world().rank() == world().size() - 1) throw Error("only the last rank saw this");
  };
  EXPECT_ERROR(world().fail_together(fail_on_last_rank), "only the last rank saw this");
}

}  // namespace
}  // namespace weft
