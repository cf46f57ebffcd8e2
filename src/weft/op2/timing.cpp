#include <weft/op2/timer.hpp>

#include <weft/base/environment.hpp>
#include <weft/base/runtime.hpp>
#include <weft/op2/mat_state.hpp>
#include <weft/op2/scheduling.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace weft {
namespace {

std::optional<std::map<std::string, LoopTiming>> records;

bool report_is_requested() { return is_switched_on("WEFT_TIMING"); }

const bool registered = Runtime::add_service({.start =
                                                  [](int&, char**&) {
                                                    if (world().any(report_is_requested())) start_timing();
                                                  },
                                              .stop =
                                                  [] {
                                                    if (!world().any(report_is_requested())) return;
                                                    const std::string report = timing_report();
                                                    if (world().rank() == 0) fmt::print(stderr, "{}", report);
                                                  }});

// Each array counts once, however many arguments reach it, and with no more than those can reach.
double bytes_moved(const op2::Loop& loop) {
  struct Array {
    double whole = 0, reached = 0;
  };
  std::map<const void*, Array> arrays;
  const double elements = loop.elements.size(), share = elements / std::max(1, loop.elements.set().size());
  const auto add = [&](const void* array, double bytes, double reached) {
    arrays[array] = {share * bytes, arrays[array].reached + reached};
  };
  for (const op2::Arg& arg : loop.args) {
    if (arg.map) add(arg.map->stored().data(), arg.map->stored().size_bytes(), HUGE_VAL);
    const int passes = arg.access == op2::Access::read || arg.access == op2::Access::write ? 1 : 2;
    const double value_bytes = passes * byte_size(arg.type());
    if (arg.matrix) {
      const op2::Sparsity::State& pattern = arg.matrix->sparsity().state();
      const std::size_t blocks = pattern.diagonal.values.size() + pattern.off_diagonal.values.size();
      add(arg.identity(), value_bytes * blocks * arg.matrix->row_dim() * arg.matrix->column_dim(),
          value_bytes * elements * arg.size());
      const Buffer& offsets = pattern.offsets({*arg.map, *arg.columns});
      add(&offsets, offsets.bytes(), HUGE_VAL);
    } else if (!arg.is_global()) {
      add(arg.identity(), value_bytes * arg.storage->all_values(), value_bytes * elements * arg.size());
    }
  }
  double bytes = 0;
  for (const auto& [address, array] : arrays) bytes += std::min(array.whole, array.reached);
  return bytes;
}

}  // namespace

bool op2::is_timing() { return records.has_value(); }

LoopTiming op2::timing_row(const Loop& loop, std::int64_t flops_per_element) {
  std::vector<std::string_view> names;
  for (const Arg& arg : loop.args) {
    if (std::ranges::count(names, arg.name()) == 0) names.push_back(arg.name());
  }
  // The flops tell apart forms whose data have the same names.
  return {.name = fmt::format("{} ({}){}", loop.name, fmt::join(names, ", "),
                              flops_per_element > 0 ? fmt::format(", {} flops", flops_per_element) : ""),
          .calls = 1,
          .flops = static_cast<double>(flops_per_element) * loop.elements.size(),
          .bytes = bytes_moved(loop)};
}

op2::Timer::Timer(const Mat::State& matrix, const char* activity, std::size_t bytes) {
  if (records) start({.name = fmt::format("{} ({})", activity, matrix.name), .calls = 1, .bytes = 1.0 * bytes});
}

void op2::Timer::start(const LoopTiming& call) {
  call_ = call;
  start_ = Clock::now();
}

void op2::Timer::record() const {
  LoopTiming& total = (*records)[call_->name];
  total.calls += call_->calls;
  total.seconds += std::chrono::duration<double>(Clock::now() - start_).count();
  total.halo_seconds += call_->halo_seconds;
  total.flops += call_->flops;
  total.bytes += call_->bytes;
}

void start_timing() {
  op2::complete();
  records.emplace();
}

std::vector<LoopTiming> loop_timings() {
  op2::complete();
  // Rank 0 says which loops there are, so that the reductions match even if names differ between ranks.
  std::map<std::string, LoopTiming> ours = records.value_or(std::map<std::string, LoopTiming>());
  std::vector<LoopTiming> timings;
  timings.reserve(ours.size());
  for (const auto& [name, timing] : ours) timings.push_back({name});
  timings.resize(world().all_gather(timings.size()).front());
  for (LoopTiming& timing : timings) {
    world().broadcast(timing.name);
    const LoopTiming& own = ours[timing.name];
    timing = {timing.name,
              world().max(own.calls),
              world().max(own.seconds),
              world().max(own.halo_seconds),
              world().sum(own.flops),
              world().sum(own.bytes)};
  }
  std::ranges::stable_sort(timings, std::greater(), &LoopTiming::seconds);
  return timings;
}

std::string timing_report() {
  std::string text =
      fmt::format("{:>8} {:>10} {:>8} {:>7} {:>10}  loop\n", "calls", "time, s", "GFLOP/s", "GB/s", "halo, s");
  for (const LoopTiming& loop : loop_timings()) {
    const auto rate = [&](double amount) {
      return amount > 0 ? fmt::format("{:.2f}", 1e-9 * amount / loop.seconds) : "-";
    };
    text += fmt::format("{:8} {:10.6f} {:>8} {:>7} {:10.6f}  {}\n", loop.calls, loop.seconds, rate(loop.flops),
                        rate(loop.bytes), loop.halo_seconds, loop.name);
  }
  return text;
}

}  // namespace weft
