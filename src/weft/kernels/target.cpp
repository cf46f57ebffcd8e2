#include <weft/kernels/target.hpp>

#include <weft/base/fail.hpp>

#include <strings.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace weft::kernels {
namespace {

// AVX-512's width in plain C, so that code for it can be tested on any machine.
constexpr Target portable{"portable", 8, "-Wno-psabi", ""};

// The last is the fastest. The CPU is asked, not the compiler, which may be older than the CPU.
std::vector<Target> supported_targets() {
#if defined(__x86_64__)
  std::vector<Target> targets{portable, {"sse2", 2, "-march=x86-64", "_ZGVbN2"}};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    targets.push_back({"avx2", 4, "-march=x86-64-v3", "_ZGVdN4"});
  }
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
    targets.push_back({"avx512", 8, "-march=x86-64-v4", "_ZGVeN8"});
  }
  return targets;
#else
  return {portable, {"baseline", 2, "", ""}};  // NEON on 64-bit Arm
#endif
}

}  // namespace

const Target& host_target() {
  static const std::vector<Target> targets = supported_targets();
  const char* wanted = std::getenv("WEFT_ISA");
  if (wanted == nullptr || *wanted == '\0') return targets.back();
  std::string names;
  for (const Target& target : targets) {
    if (strcasecmp(wanted, std::string(target.name).c_str()) == 0) return target;
    names += fmt::format(" {}", target.name);
  }
  fail("WEFT_ISA is '{}', but this CPU offers:{}", wanted, names);
}

}  // namespace weft::kernels
