#include <weft/op2/chains/dependences.hpp>

#include <weft/base/communicator.hpp>

namespace weft::op2 {

void choose_dependences(std::span<const Call> calls, std::span<Fate> fates) {
  if (std::ranges::count(fates, Fate::waits) == 0) return;
  struct LaterUse {
    bool exists = false, changes = false;
  };
  DataNumbers numbers;
  std::vector<LaterUse> later;
  const auto use_of = [&](const Arg& arg) -> LaterUse& {
    const int number = numbers(arg);
    later.resize(numbers.size());
    return later[number];
  };
  const auto comes_first = [&](const Arg& arg) { return arg.changes() ? use_of(arg).exists : use_of(arg).changes; };
  for (std::size_t k = calls.size(); k-- > 0;) {
    if (fates[k] == Fate::waits && std::ranges::none_of(calls[k].loop.args, comes_first)) continue;
    fates[k] = Fate::runs;
    for (const Arg& arg : calls[k].loop.args) use_of(arg) = {true, use_of(arg).changes || arg.changes()};
  }
}

void drop_dead_loops(std::span<const Call> calls, std::span<Fate> fates) {
  // Data are live at the end if anything besides these calls refers to them.
  DataNumbers numbers;
  std::vector<long> other_references;
  for (std::size_t k = 0; k < calls.size(); ++k) {
    if (fates[k] != Fate::runs) continue;
    for (const Arg& arg : calls[k].loop.args) {
      const int number = numbers(arg);
      if (number == std::ssize(other_references)) other_references.push_back(arg.matrix ? 1 : arg.storage.use_count());
      if (arg.storage) --other_references[number];
    }
  }
  std::vector<char> is_live(other_references.size());
  std::ranges::transform(other_references, is_live.begin(), [](long count) { return count > 0; });

  std::vector<std::int32_t> is_needed(calls.size());
  for (std::size_t k = calls.size(); k-- > 0;) {
    const std::vector<Arg>& args = calls[k].loop.args;
    const auto changes_live_data = [&](const Arg& arg) { return arg.changes() && is_live[numbers(arg)] != 0; };
    if (fates[k] != Fate::runs || !(calls[k].is_callable() || std::ranges::any_of(args, changes_live_data))) continue;
    is_needed[k] = 1;
    for (std::size_t a = 0; a < args.size(); ++a) {
      if (calls[k].overwrites(a)) is_live[numbers(args[a])] = 0;
    }
    for (const Arg& arg : args) {
      if (reads(arg.access) || calls[k].is_callable()) is_live[numbers(arg)] = 1;
    }
  }
  // Ranks may destroy their handles at different times.
  if (world().size() > 1) {
    MPI_Allreduce(MPI_IN_PLACE, is_needed.data(), static_cast<int>(is_needed.size()), MPI_INT32_T, MPI_MAX,
                  world().handle());
  }
  for (std::size_t k = 0; k < calls.size(); ++k) {
    if (fates[k] == Fate::runs && is_needed[k] == 0) fates[k] = Fate::dropped;
  }
}

}  // namespace weft::op2
