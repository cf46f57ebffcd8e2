#pragma once

#include <weft/io/xdmf/options.hpp>
#include <weft/mesh/mesh_arrays.hpp>

namespace weft::xdmf {

/// The elements of the highest dimension become cells, numbered by their places in the topology.
MeshArrays read(const std::filesystem::path& file, const XdmfOptions& options);

}  // namespace weft::xdmf
