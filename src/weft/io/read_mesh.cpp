#include <weft/io/read_mesh.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/io/checkpoint.hpp>
#include <weft/io/gmsh/read.hpp>
#include <weft/io/xdmf/read.hpp>

#include <strings.h>

namespace weft {
namespace {

bool has_extension(const std::filesystem::path& file, const char* extension) {
  return strcasecmp(file.extension().c_str(), extension) == 0;
}

bool is_xdmf(const std::filesystem::path& file) { return has_extension(file, ".xdmf") || has_extension(file, ".xmf"); }

MeshArrays read_arrays(const std::filesystem::path& file, const XdmfOptions& options) {
  if (is_xdmf(file)) return xdmf::read(file, options);
  for (const char* extension : {".msh", ".msh2", ".msh22", ".msh4", ".msh41"}) {  // Gmsh picks the version by these
    if (has_extension(file, extension)) return gmsh::read(file);
  }
  fail(
      "the extension '{}' is of no known format; Gmsh files end in '.msh', XDMF files in '.xdmf' or '.xmf', and "
      "checkpoints in '.h5'",
      file.extension().string());
}

}  // namespace

Mesh read_mesh(const std::filesystem::path& file, const XdmfOptions& options) {
  if (options != XdmfOptions{} && !is_xdmf(file))
    fail("cannot read the mesh '{}': only XDMF files take options", file.string());
  if (has_extension(file, ".h5") || has_extension(file, ".hdf5")) return Checkpoint(file).mesh();
  try {
    MeshArrays arrays;
    world().fail_together([&] {
      if (world().rank() == 0) arrays = read_arrays(file, options);
    });
    return Mesh(std::move(arrays));
  } catch (const Error& error) {
    fail("cannot read the mesh '{}': {}", file.string(), error.what());
  }
}

}  // namespace weft
