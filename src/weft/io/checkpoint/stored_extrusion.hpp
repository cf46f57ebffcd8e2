#pragma once

#include <weft/io/hdf5/reader.hpp>
#include <weft/io/hdf5/writer.hpp>
#include <weft/mesh/mesh.hpp>

// The group /mesh/extrusion of a checkpoint, which holds another such group if the mesh was extruded twice. All is
// collective.
namespace weft::checkpointing {

/// After the mesh's base has been stored.
void store_extrusion(hdf5::Writer& file, const Mesh& extruded);

/// Extrudes a mesh as often as the file says.
Mesh load_extrusions(const hdf5::Reader& file, Mesh mesh);

/// Throws unless the stored mesh was extruded as this one was, or like it not at all.
void check_extrusions(const hdf5::Reader& file, const Mesh& mesh);

/// Those of the owned nodes of a mesh with the stored topology.
std::vector<double> stored_coordinates(const hdf5::Reader& file, const Mesh& extruded);

}  // namespace weft::checkpointing
