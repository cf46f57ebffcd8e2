#pragma once

#include <weft/mesh/mesh_arrays.hpp>

#include <filesystem>

namespace weft::gmsh {

/// The elements of the highest dimension become cells, and physical groups of one dimension less groups of facets.
MeshArrays read(const std::filesystem::path& file);

}  // namespace weft::gmsh
