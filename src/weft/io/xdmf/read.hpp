#pragma once

#include <weft/io/read_options.hpp>
#include <weft/mesh/mesh_arrays.hpp>

namespace weft::xdmf {

/// The elements of the highest dimension become cells, numbered by their places in the topology.
MeshArrays read(const std::filesystem::path& file, const ReadOptions& options);

}  // namespace weft::xdmf
