#pragma once

#include <weft/io/read_options.hpp>
#include <weft/mesh/mesh_arrays.hpp>

#include <filesystem>

namespace weft::gmsh {

/// The elements of the highest dimension become cells, and physical groups of one dimension less groups of facets.
MeshArrays read(const std::filesystem::path& file, const ReadOptions& options);

}  // namespace weft::gmsh
