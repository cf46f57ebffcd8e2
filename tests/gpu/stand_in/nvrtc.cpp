// Stands in for NVRTC. Its "cubin" is a shared library from the host's C++ compiler, which stops at a misaligned
// vector, an index outside an array or an overflow.
#include <dlfcn.h>
#include <nvrtc.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

struct _nvrtcProgram {
  std::string source, log, cubin;
};

namespace stand_in {
namespace {

// One for each line that starts with `KERNEL(threads) name(`.
std::string entries_of(const std::string& source) {
  std::ostringstream entries;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("KERNEL(")) continue;
    const std::size_t open = line.find('('), name_start = line.find(") ") + 2;
    const std::string name = line.substr(name_start, line.find('(', name_start) - name_start);
    entries << "\nstand_in::Entry " << name << "_entry = stand_in::Signature<" << name << ">::entry("
            << line.substr(open, name_start - open) << ");";
  }
  return entries.str();
}

std::string contents_of(const std::filesystem::path& file) {
  return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

std::filesystem::path own_folder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&own_folder), &library);
  return std::filesystem::absolute(library.dli_fname).parent_path();
}

}  // namespace
}  // namespace stand_in

extern "C" {

const char* nvrtcGetErrorString(nvrtcResult result) {
  return result == NVRTC_ERROR_COMPILATION ? "NVRTC_ERROR_COMPILATION" : "an invalid call of the stand-in";
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char*, int headers, const char* const*,
                               const char* const*) {
  if (headers != 0) return NVRTC_ERROR_INVALID_INPUT;
  *program = new _nvrtcProgram{source};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  delete *program;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  // The architecture is part of the key in Weft's cache, which must not hold this code for a real one.
  if (count < 1 || std::strcmp(options[0], "--gpu-architecture=sm_9990") != 0) return NVRTC_ERROR_INVALID_OPTION;
  std::string name = std::filesystem::temp_directory_path() / "weft-stand-in-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) return NVRTC_ERROR_INTERNAL_ERROR;
  const std::filesystem::path work = name;
  std::ofstream(work / "kernel.cpp") << "#include " << stand_in::own_folder() / "builtins.hpp" << "\n#line 1\n"
                                     << program->source << stand_in::entries_of(program->source);
  const std::string command =
      "cd '" + name +
      "' && c++ -std=c++17 -shared -fPIC -pipe -Wl,-z,defs,-Bsymbolic -fno-sanitize-recover=all "
      "-fsanitize=alignment,bounds,signed-integer-overflow kernel.cpp -o kernel.so >log 2>&1";
  const int status = std::system(command.c_str());
  program->log = stand_in::contents_of(work / "log");
  program->cubin = stand_in::contents_of(work / "kernel.so");
  std::filesystem::remove_all(work);
  return status == 0 ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  *size = program->log.size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  std::memcpy(log, program->log.c_str(), program->log.size() + 1);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  *size = program->cubin.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  program->cubin.copy(cubin, program->cubin.size());
  return NVRTC_SUCCESS;
}

}  // extern "C"
