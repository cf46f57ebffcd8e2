// Compiles each CUDA text in a folder for sm_90 and prints its registers. With a second argument a spill is a failure.
// Exits with 77 if there is no NVRTC.
#include <weft/base/error.hpp>
#include <weft/base/read_file.hpp>
#include <weft/gpu/nvrtc.hpp>

#include <filesystem>
#include <iostream>
#include <sstream>

int main(int argc, char** argv) {
  constexpr int capability = 90, newest_cuda = 13;
  int compiled = 0, failures = 0;
  for (const auto& file : std::filesystem::directory_iterator(argv[1])) {
    if (file.path().extension() != ".cu") continue;
    try {
      std::istringstream report(weft::gpu::cached_cubin(weft::read_file(file), capability, newest_cuda).report);
      int functions = 0;
      for (std::string line; std::getline(report, line);) {
        if (line.find("spill") == std::string::npos && line.find("registers") == std::string::npos) continue;
        std::cout << file.path().filename().string() << ": " << line << '\n';
        if (line.find("spill") == std::string::npos) continue;
        ++functions;
        failures += argc > 2 && line.find(" 0 bytes spill stores, 0 bytes spill loads") == std::string::npos ? 1 : 0;
      }
      failures += functions == 0 ? 1 : 0;
      ++compiled;
    } catch (const weft::Error& error) {
      std::cout << file.path().string() << ": " << error.what() << '\n';
      if (std::string_view(error.what()).starts_with("cannot load libnvrtc")) return 77;
      ++failures;
    }
  }
  std::cout << compiled << " compiled, " << failures << " faults\n";
  return compiled > 0 && failures == 0 ? 0 : 1;
}
