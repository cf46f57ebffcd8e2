#include <weft/io/read_mesh.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/fail.hpp>
#include <weft/io/checkpoint.hpp>
#include <weft/io/gmsh/periodic.hpp>
#include <weft/io/gmsh/read.hpp>
#include <weft/io/reading/same_name.hpp>
#include <weft/io/xdmf/read.hpp>

namespace weft {
namespace {

bool has_extension(const std::filesystem::path& file, const char* extension) {
  return same_name(file.extension().native(), extension);
}

bool is_xdmf(const std::filesystem::path& file) { return has_extension(file, ".xdmf") || has_extension(file, ".xmf"); }

MeshArrays read_arrays(const std::filesystem::path& file, const ReadOptions& options) {
  if (is_xdmf(file)) return xdmf::read(file, options);
  for (const char* extension : {".msh", ".msh2", ".msh22", ".msh4", ".msh41"}) {  // Gmsh picks the version by these
    if (has_extension(file, extension)) return gmsh::read(file, options);
  }
  fail(
      "the extension '{}' is of no known format; Gmsh files end in '.msh', XDMF files in '.xdmf' or '.xmf', and "
      "checkpoints in '.h5'",
      file.extension().string());
}

/// Says how to do without the periodic pairs, in case they are what is wrong.
Mesh mesh_of_file(MeshArrays arrays) {
  const bool is_periodic = world().any(!arrays.periodic_pairs.empty());
  try {
    return Mesh(std::move(arrays));
  } catch (const Error& error) {
    if (!is_periodic) throw;
    fail("{}. The file is periodic; {}", error.what(), gmsh::how_to_leave_open);
  }
}

Mesh mesh_of_checkpoint(const std::filesystem::path& file, bool periodic) {
  Mesh mesh = Checkpoint(file).mesh();
  if (mesh.is_periodic() && !periodic)
    fail("cannot read the mesh '{}': a checkpoint of a periodic mesh cannot be opened again", file.string());
  return mesh;
}

}  // namespace

Mesh read_mesh(const std::filesystem::path& file, const ReadOptions& options) {
  if (options != ReadOptions{.periodic = options.periodic} && !is_xdmf(file))
    fail("cannot read the mesh '{}': only XDMF files take options for grids and tags", file.string());
  if (has_extension(file, ".h5") || has_extension(file, ".hdf5")) return mesh_of_checkpoint(file, options.periodic);
  try {
    MeshArrays arrays;
    world().fail_together([&] {
      if (world().rank() == 0) arrays = read_arrays(file, options);
    });
    return mesh_of_file(std::move(arrays));
  } catch (const Error& error) {
    fail("cannot read the mesh '{}': {}", file.string(), error.what());
  }
}

}  // namespace weft
