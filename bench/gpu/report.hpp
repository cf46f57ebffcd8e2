#pragma once

#include <weft/gpu/device.hpp>

#include <string>
#include <vector>

namespace weft::bench::offloaded {

/// Prints a row for each case and peer, and keeps a JSON file of them up to date.
class Report {
 public:
  /// Measures the copy bandwidth of the device, which must be the current one.
  Report(gpu::Device& device, bool is_small, std::string file);

  gpu::Device& device() const { return device_; }
  bool is_small() const { return is_small_; }
  double patience() const { return is_small_ ? 0 : 1; }

  /// How long a copy would take that reads and writes so many bytes in all.
  double roofline_seconds(double bytes) const { return bytes / bandwidth_; }

  /// Later rows belong to this case, whose answer is so far from the CPU's.
  void start_case(const std::string& name, double difference);

  void add(const std::string& suffix, double seconds, const std::string& peer, double peer_seconds,
           const std::string& note = "");
  void add_roofline(double seconds, double bytes, const std::string& size);
  void leave_out(const std::string& peer, const std::string& reason) const;

 private:
  gpu::Device& device_;
  bool is_small_;
  std::string file_, case_;
  double bandwidth_, difference_ = 0;
  std::vector<std::string> rows_;
};

}  // namespace weft::bench::offloaded
