#include "report.hpp"

#include <weft/base/draft.hpp>
#include <weft/op2/device.hpp>

#include <fmt/format.h>

#include <ostream>

#include "measure.hpp"

namespace weft::bench::offloaded {
namespace {

// Bytes that are read and bytes that are written both count.
double copy_bandwidth(gpu::Device& device, std::size_t bytes, double patience) {
  constexpr int copies = 8;
  const gpu::Memory from(device, bytes), to(device, bytes);
  from.clear(bytes);
  const auto copy = [&] {
    for (int k = 0; k < copies; ++k) to.copy(from, bytes);
  };
  return 2.0 * copies * bytes / median_seconds(copy, patience);
}

}  // namespace

Report::Report(gpu::Device& device, bool is_small, std::string file)
    : device_(device),
      is_small_(is_small),
      file_(std::move(file)),
      bandwidth_(copy_bandwidth(device, is_small ? 16 << 20 : 1 << 30, patience())) {
  fmt::print("Device: {}, with {}. A copy moves {:.1f} GB/s.\n", device.name(),
             device_setting().atomics ? "atomic additions" : "colours", 1e-9 * bandwidth_);
  if (is_small) fmt::print("These small problems check the answers. Their times mean nothing.\n");
  fmt::print("{:24} {:>10} {:>10} {:>7}  peer\n", "case", "Weft, ms", "peer, ms", "ratio");
  std::fflush(stdout);
}

void Report::start_case(const std::string& name, double difference) {
  case_ = name;
  difference_ = difference;
}

void Report::add(const std::string& suffix, double seconds, const std::string& peer, double peer_seconds,
                 const std::string& note) {
  fmt::print("{:24} {:10.4f} {:10.4f} {:6.2f}x  {}{}\n", case_ + suffix, 1e3 * seconds, 1e3 * peer_seconds,
             peer_seconds / seconds, peer, note.empty() ? "" : " (" + note + ")");
  std::fflush(stdout);
  rows_.push_back(
      fmt::format(R"({{"case": {:?}, "weft_seconds": {}, "peer": {:?}, "peer_seconds": {}, "device": {:?}}})",
                  case_ + suffix, seconds, peer, peer_seconds, device_.name()));
  Draft(file_, [&](std::ostream& out) { out << fmt::format("[\n {}\n]\n", fmt::join(rows_, ",\n ")); }).publish();
}

void Report::add_roofline(double seconds, double bytes, const std::string& size) {
  add("", seconds, "copy roofline", roofline_seconds(bytes),
      fmt::format("{}, {:.3g} GB, within {:.0e} of the CPU", size, 1e-9 * bytes, difference_));
}

void Report::leave_out(const std::string& peer, const std::string& reason) const {
  fmt::print("{:24} {} is left out: {}\n", case_, peer, reason);
}

}  // namespace weft::bench::offloaded
