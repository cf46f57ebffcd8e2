#include <weft/io/read_mesh.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/io/gmsh/read.hpp>

#include <strings.h>

namespace weft {
namespace {

MeshArrays read_arrays(const std::filesystem::path& file) {
  if (strcasecmp(file.extension().c_str(), ".msh") == 0) return gmsh::read(file);
  fail("the extension '{}' is of no known format; Gmsh files end in '.msh'", file.extension().string());
}

}  // namespace

Mesh read_mesh(const std::filesystem::path& file) {
  try {
    MeshArrays arrays;
    world().fail_together([&] {
      if (world().rank() == 0) arrays = read_arrays(file);
    });
    return Mesh(std::move(arrays));
  } catch (const Error& error) {
    fail("cannot read the mesh '{}': {}", file.string(), error.what());
  }
}

}  // namespace weft
