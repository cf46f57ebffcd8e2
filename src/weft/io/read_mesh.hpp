#pragma once

#include <weft/io/read_options.hpp>
#include <weft/mesh/mesh.hpp>

#include <filesystem>

namespace weft {

/// Reads a Gmsh file (.msh, version 2.2 or 4.1, text or binary) or an XDMF file (.xdmf or .xmf) on rank 0, and
/// distributes the mesh. Physical groups and integer attributes become tags, and the file's node and element numbers
/// the input numbers. The mesh of a checkpoint (.h5 or .hdf5) is read in slices by all ranks. Collective.
Mesh read_mesh(const std::filesystem::path& file, const ReadOptions& options = {});

}  // namespace weft
