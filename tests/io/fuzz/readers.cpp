// The libFuzzer target of the mesh readers, which run.sh builds. WEFT_FUZZ_FILE is where it puts each input, and the
// extension of that file picks the reader.
#include <weft/base/error.hpp>
#include <weft/base/log.hpp>
#include <weft/base/runtime.hpp>
#include <weft/io/gmsh/read.hpp>
#include <weft/io/xdmf/read.hpp>
#include <weft/mesh/mesh.hpp>

#include <cstdlib>
#include <fstream>

// The library's own would flood the output.
void weft::warn(std::string_view) {}

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  [[maybe_unused]] static const auto* const runtime = new weft::Runtime(*argc, *argv);  // libFuzzer never returns
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const std::filesystem::path file = std::getenv("WEFT_FUZZ_FILE");
  std::ofstream(file, std::ios::binary).write(bytes, static_cast<std::streamsize>(size));
  try {
    const weft::Mesh mesh(file.extension() == ".msh" ? weft::gmsh::read(file, {}) : weft::xdmf::read(file, {}));
    mesh.exterior_facets();
  } catch (const weft::Error&) {
    return 0;  // a refusal is as good as a mesh; any other exception is a finding
  }
  return 0;
}
