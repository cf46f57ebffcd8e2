#include <weft/gpu/nvrtc.hpp>

#include <weft/base/fail.hpp>
#include <weft/gpu/shared_object.hpp>
#include <weft/kernels/jit/disk_cache.hpp>

#include <algorithm>
#include <memory>

namespace weft::gpu {
namespace {

constexpr int oldest_nvrtc = 12;
constexpr std::size_t max_nvrtc_message = 4000;

// A driver cannot load what a later major version has compiled.
SharedObject load_nvrtc(int cuda_version) {
  std::vector<std::string> files;
  for (int version = cuda_version; version >= oldest_nvrtc; --version)
    files.push_back(fmt::format("libnvrtc.so.{}", version));
  files.emplace_back("libnvrtc.so.11.2");  // the name in all later versions 11
  try {
    return SharedObject(files);
  } catch (const Error&) {
    fail("cannot load {} to compile a kernel for CUDA. Install NVRTC, or add its folder to LD_LIBRARY_PATH", files[0]);
  }
}

struct Nvrtc {
  using Text = int(void* program, char* text);
  using Size = int(void* program, std::size_t* size);

  SharedObject library;
  int (*create)(void** program, const char* source, const char* name, int, const char* const*,
                const char* const*) = library["nvrtcCreateProgram"];
  int (*destroy)(void** program) = library["nvrtcDestroyProgram"];
  int (*compile)(void* program, int count, const char* const* options) = library["nvrtcCompileProgram"];
  Size* log_size = library["nvrtcGetProgramLogSize"];
  Text* log = library["nvrtcGetProgramLog"];
  Size* cubin_size = library["nvrtcGetCUBINSize"];
  Text* cubin = library["nvrtcGetCUBIN"];
  const char* (*describe)(int status) = library["nvrtcGetErrorString"];

  void check(int status) const {
    if (status != 0) fail("NVRTC failed with {}", describe(status));
  }
  std::string fetched(void* program, Size* size_of, Text* get) const {
    std::size_t size = 0;
    check(size_of(program, &size));
    std::string text(size, '\0');
    check(get(program, text.data()));
    return text;
  }
};

}  // namespace

Cubin compile_with_nvrtc(const std::string& source, int capability, int cuda_version) {
  // Version 13 has dropped the GPUs before Turing, although its driver still serves them.
  const Nvrtc nvrtc{load_nvrtc(capability < 75 ? std::min(cuda_version, 12) : cuda_version)};
  void* program = nullptr;
  nvrtc.check(nvrtc.create(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  const std::unique_ptr<void*, int (*)(void**)> guard(&program, nvrtc.destroy);
  const std::string architecture = fmt::format("--gpu-architecture=sm_{}", capability);
  // Its defaults keep denormals, and round divisions and square roots correctly.
  const char* options[] = {architecture.c_str(), "--ptxas-options=-v", "-w"};
  const int status = nvrtc.compile(program, std::size(options), options);
  std::string log = nvrtc.fetched(program, nvrtc.log_size, nvrtc.log);
  std::erase(log, '\0');
  if (status != 0)
    fail("NVRTC failed on a generated kernel with {}:\n{}", nvrtc.describe(status), log.substr(0, max_nvrtc_message));
  return {nvrtc.fetched(program, nvrtc.cubin_size, nvrtc.cubin), std::move(log)};
}

Cubin cached_cubin(const std::string& source, int capability, int cuda_version) {
  const kernels::CacheEntry entry({"nvrtc", std::to_string(cuda_version), std::to_string(capability)}, source, ".cuda");
  if (const auto both = entry.read()) return {both->substr(both->find('\0') + 1), both->substr(0, both->find('\0'))};
  Cubin cubin = compile_with_nvrtc(source, capability, cuda_version);
  entry.write(cubin.report + '\0' + cubin.machine_code);
  return cubin;
}

}  // namespace weft::gpu
