// Like all of this folder, these run with a device as the process's setting.
#include <weft/kernels/algebra.hpp>
#include <weft/kernels/emit/device/block_kernel.hpp>
#include <weft/op2/offload/current_device.hpp>
#include <weft/petsc.hpp>
#include <weft/weft.hpp>

#include <cmath>
#include <numeric>

#include "op2/whole_data.hpp"
#include "parts/airfoil_model.hpp"
#include "support/errors.hpp"
#include "support/settings.hpp"

namespace weft::op2 {
namespace {

using test::values_of;

// Enough edges for measured rooms and several colours. Some have both ends on one node, and one node is a hub.
struct Graph {
  static constexpr int edge_count = 9000, node_count = 3000;

  static std::vector<std::int32_t> make_rows(bool has_loops) {
    std::mt19937 random(7);
    std::vector<std::int32_t> rows = test::random_rows(random, edge_count, node_count, 2, 40);
    for (std::size_t k = 0; has_loops && k < rows.size(); k += 14) rows[k] = k % 3 == 0 ? rows[k + 1] : 5;
    return rows;
  }

  template <class T>
  Dat<T> on_nodes(int dim, const std::vector<T>& values) const {
    return test::spread_dat(placed, whole.to(), dim, values);
  }

  bool has_loops;
  std::vector<std::int32_t> rows = make_rows(has_loops);
  Map whole{test::whole_set(edge_count, "edges"), test::whole_set(node_count, "nodes"), 2, test::on_rank_zero(rows)};
  Partition placed{{whole}};
  Map ends = placed(whole);
};

// Small whole numbers, so that every order of the sums is exact.
void expect_the_serial_sums(const Graph& graph) {
  std::vector<double> x(std::size_t{2} * Graph::node_count), sums(std::size_t{3} * Graph::node_count, 1);
  for (std::size_t k = 0; k < x.size(); ++k) x[k] = static_cast<double>(k * 37 % 101) - 50;
  std::vector<float> lowest(Graph::node_count, 20);
  std::vector<int> counts(Graph::node_count);
  const Dat<double> x_dat = graph.on_nodes(2, x), sums_dat = graph.on_nodes(3, sums);
  const Dat<float> lowest_dat = graph.on_nodes(1, lowest);
  const Dat<int> counts_dat = graph.on_nodes(1, counts);
  const Global<double> total(2, {3.0, 4.0});
  const Global<int> highest(1, {-1000});

  const Kernel kernel("everything", [](auto at, auto sum, auto low, auto count, auto all, auto high) {
    const auto step = at[1][0] - at[0][1];
    sum[0][0] += step;
    sum[1][0] -= 2 * step;
    sum[1][2] += at[0][0];
    low[0] = cast<float>(step);
    count[0][0] += 1;
    count[1][0] += 1;
    all[1] += step * step;
    high[0] = cast<int>(step);
  });
  const Map& ends = graph.ends;
  par_loop(kernel, ends.from(), read(x_dat, ends), inc(sums_dat, ends), min(lowest_dat, ends[1]), inc(counts_dat, ends),
           inc(total), max(highest));

  double squares = 4, largest = -1000;
  for (std::size_t k = 0; k < graph.rows.size(); k += 2) {
    const std::size_t a = graph.rows[k], b = graph.rows[k + 1];
    const double step = x[2 * b] - x[2 * a + 1];
    sums[3 * a] += step;
    sums[3 * b] -= 2 * step;
    sums[3 * b + 2] += x[2 * a];
    lowest[b] = std::min(lowest[b], static_cast<float>(step));
    ++counts[a];
    ++counts[b];
    squares += step * step;
    largest = std::max(largest, step);
  }
  EXPECT_EQ(test::whole_values(graph.placed, sums_dat), sums);
  EXPECT_EQ(test::whole_values(graph.placed, lowest_dat), lowest);
  EXPECT_EQ(test::whole_values(graph.placed, counts_dat), counts);
  EXPECT_EQ(values_of(total), (std::vector{3.0, squares}));
  EXPECT_EQ(highest.read()[0], largest);
}

TEST(ParallelDeviceLoops, ColouredBlocksGiveTheSerialSums) {
  ASSERT_NE(device_name(), "cpu") << "set WEFT_DEVICE for these tests";
  for (const bool has_loops : {false, true}) expect_the_serial_sums({has_loops});
}

TEST(ParallelDeviceLoops, AtomicsGiveThemToo) {
  const test::ScopedDevice atomics({device_setting().name, true});
  expect_the_serial_sums({true});
}

TEST(ParallelDeviceLoops, WideRowsPassThroughSharedMemory) {
  const Set set(700);
  std::vector<double> states(std::size_t{5} * 700);
  std::iota(states.begin(), states.end(), 0);
  const Kernel turn("turn", [](auto state, auto partly, auto whole) {
    for (int c = 0; c < 3; ++c) whole[c] = cast<float>(state[c]);
    for (int c = 0; c < 4; ++c) partly[c] = state[c] + state[4];
    state[1] = -state[0];
  });
  std::vector<std::int32_t> odd(350);
  std::ranges::generate(odd, [next = -1]() mutable { return next += 2; });
  for (const Subset& elements : {Subset(set), Subset(set, odd)}) {
    const Dat<double> state(set, 5, states), partly(set, 6, std::vector(std::size_t{6} * 700, -1.0));
    const Dat<float> whole(set, 3);
    par_loop(turn, elements, rw(state), write(partly), write(whole));
    std::vector<double> expected_state = states, expected_partly(std::size_t{6} * 700, -1);
    std::vector<float> expected_whole(std::size_t{3} * 700);
    for (std::int32_t position = 0; position < elements.size(); ++position) {
      const std::size_t e = elements[position];
      std::copy_n(&states[5 * e], 3, &expected_whole[3 * e]);
      for (int c = 0; c < 4; ++c) expected_partly[6 * e + c] = states[5 * e + c] + states[5 * e + 4];
      expected_state[5 * e + 1] = -states[5 * e];
    }
    EXPECT_EQ(values_of(state), expected_state);
    EXPECT_EQ(values_of(partly), expected_partly);
    EXPECT_EQ(values_of(whole), expected_whole);
  }
}

std::vector<double> airfoil_state(int iterations) {
  const demos::Airfoil flow = demos::Airfoil::on(demos::joukowski_mesh(24), false);
  for (int k = 0; k < iterations; ++k) flow.iterate();
  std::vector<double> state = values_of(flow.q);
  state.push_back(flow.rms());
  return state;
}

TEST(ParallelDeviceAirfoil, MatchesTheHostAndRepeatsBitForBit) {
  const std::vector<double> state = airfoil_state(20);
  EXPECT_EQ(airfoil_state(20), state);
  const test::ScopedDevice host({"cpu"});
  const std::vector<double> expected = airfoil_state(20);
  for (std::size_t k = 0; k < state.size(); ++k) ASSERT_NEAR(state[k], expected[k], 1e-12) << k;
}

TEST(ParallelDeviceAirfoil, MovesOnlyHalosAndTheResidualOnceItRuns) {
  const demos::Airfoil flow = demos::Airfoil::on(demos::joukowski_mesh(24), false);
  const auto bytes_of_an_iteration = [&] {
    const gpu::Traffic before = current_device()->traffic();
    const std::int64_t halo_before = halo_bytes_sent();
    flow.iterate();
    complete();
    EXPECT_GT(flow.rms(), 0);
    const gpu::Traffic& now = current_device()->traffic();
    EXPECT_GT(now.launches, before.launches);
    return world().sum(now.uploaded_bytes - before.uploaded_bytes + now.downloaded_bytes - before.downloaded_bytes -
                       2 * (halo_bytes_sent() - halo_before));
  };
  EXPECT_GT(bytes_of_an_iteration(), 10000);
  EXPECT_LE(bytes_of_an_iteration(), 64 * world().size());
}

TEST(ParallelDeviceData, EachSideSeesWhatTheOtherHasWritten) {
  const Set set(5);
  const Dat<double> a(set, 1, {1, 2, 3, 4, 5}), b(set, 1);
  const Kernel add("add", [](auto from, auto to) { to[0] += from[0]; });
  const auto add_to_b = [&] { par_loop(add, set, read(a), rw(b)); };
  add_to_b();
  par_loop([](double* value) { *value *= 10; }, set, rw(b));
  add_to_b();
  EXPECT_EQ(b.read()[1], 22);
  a.write()[1] = 100;
  add_to_b();
  complete();
  EXPECT_EQ(b.local()[1], 122);
  copy(b.storage(), a.storage());
  b.zero();
  {
    const test::ScopedDevice host({"cpu"});
    add_to_b();
  }
  add_to_b();
  EXPECT_EQ(values_of(b), (std::vector<double>{24, 244, 72, 96, 120}));

  // PETSc passes no gate.
  Vec lent = petsc(b);
  VecSet(lent, 1);
  add_to_b();
  PetscScalar sum = 0;
  VecSum(lent, &sum);
  EXPECT_EQ(sum, (5 + 12 + 122 + 36 + 48 + 60) * world().size());
}

TEST(DeviceLoops, NumbersThatNoIntHoldsBecomeTheLowest) {
  const Set set(4);
  const Dat<float> x(set, 1, {1.5F, NAN, 3e9F, -3e9F});
  const Dat<double> found(set, 1);
  const Dat<int> whole(set, 1);
  const Global<double> table(2, {10, 20});
  const Kernel look_up("look up", [](auto x, auto table, auto found, auto whole) {
    found[0] = table[cast<int>(x[0])];
    whole[0] = cast<int>(x[0]);
  });
  par_loop(look_up, set, read(x), read(table), write(found), write(whole));
  constexpr int lowest = std::numeric_limits<int>::lowest();
  EXPECT_EQ(values_of(whole), (std::vector{1, lowest, lowest, lowest}));
  EXPECT_EQ(found.read()[0], 20);
  EXPECT_TRUE(std::isnan(found.read()[1]));
}

TEST(DeviceLoops, AGlobalThatIsReadTakesNoRoomInABlock) {
  const kernels::Kernel kernel{{{Access::write, 1}, {Access::read, 7000}},
                               {{0, {0}, kernels::load(1, kernels::Offset{6999})}}};
  EXPECT_FALSE(kernels::BlockKernel(kernel, {false, true}, {}).has_teams());
  EXPECT_TRUE(kernels::BlockKernel(kernel, {false, false}, {}).has_teams());
}

std::string kind_of_device() { return device_name().substr(0, device_name().find(':')); }

TEST(ParallelDeviceData, SomeRanksMayChangeTheirDeviceWhileOthersKeepIt) {
  const Set set(2);
  const Dat<double> a(set, 1, {1, 2}), b(set, 1);
  const Kernel add("add", [](auto from, auto to) { to[0] += from[0]; });
  par_loop(add, set, read(a), rw(b));
  const test::ScopedDevice first({kind_of_device() + ":0"});
  par_loop(add, set, read(a), rw(b));
  EXPECT_EQ(world().sum(b.read()[1]), 4 * world().size());
}

TEST(ParallelDeviceData, ANumberPastTheLastDeviceListsThose) {
  EXPECT_ERROR(set_device({kind_of_device() + ":4096"}), "there is only", kind_of_device() + ":0 (");
}

}  // namespace
}  // namespace weft::op2
