#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "report.hpp"

namespace weft::bench::offloaded {

/// A problem that has been set up.
struct Trial {
  std::function<std::vector<double>()> answer;  ///< computed afresh, wherever the device setting says
  double tolerance;                             ///< for each value, as a share of the largest
  std::function<void(Report&)> time;            ///< follows an answer on the device
};

struct Case {
  const char* name;
  Trial (*set_up)(int size);
  int small_size, full_size;
};

std::span<const Case> cases();

/// The largest difference as a share of the largest expected value. Throws if that is above the tolerance.
double check_agreement(const std::string& sides, std::span<const double> actual, std::span<const double> expected,
                       double tolerance);

}  // namespace weft::bench::offloaded
