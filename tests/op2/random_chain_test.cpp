// Seeded random chains of loops on integers, beside the same chains as serial loops over whole arrays.
#include <map>

#include "support/errors.hpp"
#include "support/settings.hpp"
#include "whole_data.hpp"

namespace weft::op2 {
namespace {

constexpr int set_count = 3, dats_per_set = 3, dim = 2, arity = 2, modulus = 1009;
constexpr std::array<int, set_count> set_sizes{611, 347, 902};

enum class Action : std::uint8_t { mix, gather, scatter, lower, mark, zero, copy, tally, set_constant };

// From one set through the map to the next. `from` and `to` say which of a set's Dats.
struct Move {
  Action action;
  int set, from, to;
  bool on_subset, plain;

  int next() const { return (set + 1) % set_count; }
  bool reads_through_map() const { return action == Action::gather; }
  bool writes_through_map() const { return action >= Action::scatter && action <= Action::mark; }
  int source() const { return (reads_through_map() ? next() : set) * dats_per_set + from; }
  int target() const { return (writes_through_map() ? next() : set) * dats_per_set + to; }
};

constexpr auto mix = [](auto x, auto c, auto y) { y[0] = (3 * x[1] + y[0] + c[0]) % modulus, y[1] = x[0]; };
constexpr auto gather = [](auto x, auto y) { y[0] = (x[0][0] + 2 * x[1][1]) % modulus, y[1] = x[1][0]; };
constexpr auto scatter = [](auto x, auto y) { y[0][0] += x[0] % 7, y[1][1] += x[1] % 5; };
constexpr auto lower = [](auto x, auto y) { y[1] = x[0]; };
constexpr auto mark = [](auto c, auto y) { y[0] = c[0] % modulus; };
constexpr auto tally = [](auto x, auto c) { c[0] += x[0] % 3; };

class RandomChain {
 public:
  RandomChain(int seed, Action last_action) : random_(seed) {
    const int scatter_width = seed % 3 == 0 ? 300 : 6;
    std::vector<Set> sets;
    sets.reserve(set_count);
    for (const int size : set_sizes) sets.push_back(test::whole_set(size, "set"));
    for (int s = 0; s < set_count; ++s) {
      const int next = (s + 1) % set_count;
      rows_.push_back(test::random_rows(random_, set_sizes[s], set_sizes[next], arity, scatter_width));
      originals_.emplace_back(sets[s], sets[next], arity, test::on_rank_zero(rows_[s]));
    }
    placed_.emplace(originals_);
    for (int s = 0; s < set_count; ++s) {
      maps.push_back((*placed_)(originals_[s]));
      members_.emplace_back();
      for (int element = 0; element < set_sizes[s]; ++element) {
        if (random_() % (2 + 9 * s) == 0) members_[s].push_back(element);
      }
      subsets.push_back((*placed_)(Subset(sets[s], test::on_rank_zero(members_[s]))));
      for (int d = 0; d < dats_per_set; ++d) {
        std::ranges::generate(expected_.emplace_back(dim * set_sizes[s]), [&] { return random_() % modulus; });
        dats_.push_back(test::spread_dat(*placed_, sets[s], dim, expected_.back()));
      }
    }
    for (int k = 0, set = 0; k < 14; ++k) {
      const auto draw = [&](int count) { return static_cast<int>(random_() % count); };
      const int from = draw(dats_per_set);
      set = draw(2) == 0 ? set : draw(set_count);
      const auto action = static_cast<Action>(draw(static_cast<int>(last_action) + 1));
      const bool on_subset = draw(5) == 0 && action != Action::zero && action != Action::copy;
      moves.push_back({action, set, from, (from + 1 + draw(dats_per_set - 1)) % dats_per_set, on_subset, draw(6) == 0});
    }
  }

  void play() {
    for (const Move& move : moves) {
      launch(move);
      replay(move);
    }
  }

  bool agrees_on(int dat) const { return test::whole_values(*placed_, dats_[dat]) == expected_[dat]; }
  bool constant_agrees() const { return constant_.read()[0] == expected_constant_; }

  std::vector<Map> maps;
  std::vector<Subset> subsets;
  std::vector<Move> moves;

 private:
  void launch(const Move& move) const {
    const Map& map = maps[move.set];
    const Dat<int>&x = dats_[move.source()], &y = dats_[move.target()];
    const auto loop = [&](const auto& lambda, const auto&... args) {
      const Subset elements = move.on_subset ? subsets[move.set] : Subset(map.from());
      move.plain ? par_loop(lambda, elements, args...) : par_loop(Kernel("traced", lambda), elements, args...);
    };
    switch (move.action) {
      case Action::mix:
        return loop(mix, read(x), read(constant_), rw(y));
      case Action::gather:
        return loop(gather, read(x, map), write(y));
      case Action::scatter:
        return loop(scatter, read(x), inc(y, map));
      case Action::lower:
        return loop(lower, read(x), min(y, map[1]));
      case Action::mark:
        return loop(mark, read(constant_), write(y, map[0]));
      case Action::zero:
        return y.zero();
      case Action::copy:
        return copy(x.storage(), y.storage());
      case Action::tally:
        return loop(tally, read(x), inc(constant_));
      default:
        constant_.zero();
        if (move.plain) constant_.write()[0] = move.from + 5;
    }
  }

  void replay(const Move& move) {
    const std::vector<int>& x = expected_[move.source()];
    std::vector<int>& y = expected_[move.target()];
    if (move.action == Action::set_constant) expected_constant_ = move.plain ? move.from + 5 : 0;
    for (int e = 0; e < set_sizes[move.set]; ++e) {
      if (move.on_subset && !std::ranges::binary_search(members_[move.set], e)) continue;
      const int own = dim * e, first = dim * rows_[move.set][arity * e], second = dim * rows_[move.set][arity * e + 1];
      switch (move.action) {
        case Action::mix:
          mix(&x[own], &expected_constant_, &y[own]);
          break;
        case Action::gather:
          gather(std::array{&x[first], &x[second]}, &y[own]);
          break;
        case Action::scatter:
          scatter(&x[own], std::array{&y[first], &y[second]});
          break;
        case Action::lower:
          y[second + 1] = std::min(y[second + 1], x[own]);
          break;
        case Action::mark:
          mark(&expected_constant_, &y[first]);
          break;
        case Action::zero:
          std::fill_n(&y[own], dim, 0);
          break;
        case Action::copy:
          std::copy_n(&x[own], dim, &y[own]);
          break;
        case Action::tally:
          tally(&x[own], &expected_constant_);
          break;
        default:
          break;
      }
    }
  }

  std::mt19937 random_;
  std::vector<std::vector<std::int32_t>> rows_, members_;
  std::vector<Map> originals_;
  std::optional<Partition> placed_;
  std::vector<Dat<int>> dats_;
  std::vector<std::vector<int>> expected_;
  Global<int> constant_{1};
  int expected_constant_ = 0;
};

int seed_count(int usual) {
  const char* more = std::getenv("WEFT_TEST_SEEDS");
  return more != nullptr ? std::atoi(more) : usual;
}

TEST(ParallelRandomChains, EveryScheduleGivesTheSerialResult) {
  const std::vector<Scheduling> schedules{{.lazy = false},
                                          {},
                                          {.tiling = Tiling::on},
                                          {.fusion = false, .tile_size = 1, .chain_length = 3},
                                          {.tile_size = 24, .chain_length = 100},
                                          {.tile_size = 64, .seeding = Seeding::metis},
                                          {.tiling = Tiling::tuned}};
  for (int seed = 0; seed < seed_count(8); ++seed) {
    for (std::size_t way = 0; way < schedules.size(); ++way) {
      const test::ScopedThreads threads(1 + (seed + way) % 3);
      const test::ScopedScheduling scheduling(schedules[way]);
      RandomChain chain(seed, Action::set_constant);
      for (int round = 0; round < 4; ++round) {
        std::optional<LoopChain> marked;
        if (round == 2) marked.emplace();
        chain.play();
        ASSERT_TRUE(round % 2 == 0 || chain.agrees_on(seed % 9)) << "seed " << seed << ", schedule " << way;
      }
      for (int dat = 0; dat < set_count * dats_per_set; ++dat)
        ASSERT_TRUE(chain.agrees_on(dat)) << "seed " << seed << ", schedule " << way;
      ASSERT_TRUE(chain.constant_agrees()) << "seed " << seed << ", schedule " << way;
    }
  }
}

// One element's use of one element of a Dat.
struct Use {
  int loop, tile, colour;
  bool writes;
  bool only_adds = false;
};

// Works from the maps and the reported tiles alone, element by element.
std::string fault_in(const std::map<std::pair<int, int>, std::vector<Use>>& uses) {
  for (const auto& [place, list] : uses) {
    for (const Use& a : list) {
      for (const Use& b : list) {
        if (a.loop > b.loop || a.tile == b.tile || (!a.writes && !b.writes)) continue;
        if (a.colour == b.colour) return "two tiles of one colour race";
        const bool b_runs_first = b.tile != TiledLoop::late && (a.tile == TiledLoop::late || b.colour < a.colour);
        if (a.loop < b.loop && b_runs_first && !(a.only_adds && b.only_adds))
          return "a loop overtakes one that it depends on";
      }
    }
  }
  return "";
}

TEST(ParallelRandomChains, TilesKeepEveryDependenceAndColoursHaveNoRace) {
  int shared_colours = 0;
  for (int seed = 0; seed < seed_count(12); ++seed) {
    const test::ScopedThreads threads(1 + seed % 4);
    RandomChain chain(seed, Action::mark);
    chain.moves.resize(2 + seed % 6);
    for (Move& move : chain.moves) move.plain = true;  // so that none is dropped
    {
      const LoopChain marked("checked", {.tile_size = 4 << seed % 3,
                                         .chain_length = 100,
                                         .seeding = seed % 5 == 0 ? Seeding::metis : Seeding::chunks});
      chain.play();
    }
    std::map<std::pair<int, int>, std::vector<Use>> uses;
    std::map<int, int> first_tile_of_colour;
    int loops_seen = 0;
    for (const Map& map : chain.maps) {
      for (const auto& [name, position, tiles, colours] : latest_tiling(map.from())) {
        const Move& move = chain.moves[position];
        const Subset elements = move.on_subset ? chain.subsets[move.set] : Subset(map.from());
        ASSERT_EQ(std::ranges::count(tiles, TiledLoop::outside), map.from().size() - elements.size());
        ++loops_seen;
        for (int k = 0; k < elements.size(); ++k) {
          const std::int32_t e = elements[k];
          shared_colours += first_tile_of_colour.emplace(colours[e], tiles[e]).first->second != tiles[e] ? 1 : 0;
          for (const bool writes : {false, true}) {
            if (!writes && move.action == Action::mark) continue;
            const bool mapped = writes ? move.writes_through_map() : move.reads_through_map();
            for (const std::int32_t target : mapped ? map.row(e) : MapRow({&e, 1})) {
              uses[{writes ? move.target() : move.source(), target}].push_back(
                  {position, tiles[e], colours[e], writes, writes && move.action == Action::scatter});
              ASSERT_TRUE(!mapped || target < map.to().size() || tiles[e] == TiledLoop::late);
            }
          }
        }
      }
    }
    EXPECT_EQ(loops_seen, chain.moves.size());
    EXPECT_EQ(fault_in(uses), "") << "seed " << seed;
  }
  EXPECT_GT(shared_colours, 0);
  EXPECT_NE(fault_in({{{0, 0}, {{0, 1, 1, true}, {1, 0, 0, false}}}}), "");
  EXPECT_NE(fault_in({{{0, 0}, {{0, 1, 0, true}, {0, 2, 0, true}}}}), "");
}

}  // namespace
}  // namespace weft::op2
