// The whole suite `gpu`, which needs neither Python nor PETSc. It writes its JSON into the current folder.
//
//   bench_gpu [CASE_PATTERN]   checks each case against the CPU, and then times it on the device of WEFT_DEVICE
//   bench_gpu --cpu-only       computes the CPU's answers alone, which puts their kernels into the cache
#include <weft/base/environment.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/runtime.hpp>
#include <weft/op2/offload/current_device.hpp>

#include <regex.h>

#include <algorithm>

#include "cases.hpp"

using namespace weft;
using namespace weft::bench::offloaded;

namespace {

std::vector<Case> cases_matching(const std::string& pattern) {
  regex_t expression;
  if (regcomp(&expression, pattern.c_str(), REG_EXTENDED) != 0) fail("'{}' is no regular expression", pattern);
  std::vector<Case> chosen;
  std::string names;
  for (const Case& each : cases()) {
    if (regexec(&expression, each.name, 0, nullptr, 0) == 0) chosen.push_back(each);
    names += fmt::format(" {}", each.name);
  }
  regfree(&expression);
  if (chosen.empty()) fail("no case matches '{}'. There are:{}", pattern, names);
  return chosen;
}

gpu::Device& use_device(const DeviceSetting& setting) {
  constexpr const char* advice = "WEFT_DEVICE=opencl checks the answers without a GPU, on PoCL";
  try {
    set_device(setting);
  } catch (const Error& error) {
    if (setting.name.starts_with("opencl")) throw;
    fail("{}.\n{}", error.what(), advice);
  }
  if (op2::current_device() == nullptr) fail("this suite compares a device with the CPU. {}", advice);
  return *op2::current_device();
}

bool is_gpu(const gpu::Device& device) {
  return device.dialect() == kernels::Dialect::cuda ||
         std::ranges::any_of(gpu::opencl_devices(), [&](const gpu::Offer& offer) {
           return offer.is_gpu && device.name().ends_with("(" + offer.name + ")");
         });
}

void check_and_time(const Case& each, const DeviceSetting& setting, Report& report) {
  set_device({"cpu"});
  const Trial trial = each.set_up(report.is_small() ? each.small_size : each.full_size);
  const std::vector<double> expected = trial.answer();
  set_device(setting);
  const std::string sides = fmt::format("in {}, {} and the CPU", each.name, device_name());
  report.start_case(each.name, check_agreement(sides, trial.answer(), expected, trial.tolerance));
  trial.time(report);
}

}  // namespace

int main(int argc, char** argv) {
  // The Runtime would open the device itself, and fail without advice.
  const char* variable = std::getenv("WEFT_DEVICE");
  const std::string name = variable != nullptr && *variable != '\0' ? variable : "gpu";
  unsetenv("WEFT_DEVICE");
  const Runtime runtime(argc, argv);
  if (world().size() > 1 || argc > 2) fail("this suite runs on one rank, and takes at most a pattern for its cases");
  const std::string argument = argc > 1 ? argv[1] : "";
  const bool is_quick = is_switched_on("WEFT_BENCH_QUICK");
  if (argument == "--cpu-only") {
    for (const Case& each : cases()) each.set_up(is_quick ? each.small_size : each.full_size).answer();
    return 0;
  }

  const std::vector<Case> chosen = cases_matching(argument);
  const DeviceSetting setting{name, device_setting().atomics};
  gpu::Device& device = use_device(setting);
  Report report(device, is_quick || !is_gpu(device), is_quick ? "gpu_quick.json" : "gpu.json");
  for (const Case& each : chosen) check_and_time(each, setting, report);
}
