#pragma once

#include <weft/io/hdf5/reader.hpp>
#include <weft/io/hdf5/writer.hpp>
#include <weft/mesh/mesh.hpp>

// The group /mesh of a checkpoint. All is collective.
namespace weft::checkpointing {

void store_mesh(hdf5::Writer& file, const Mesh& mesh);
Mesh load_mesh(const hdf5::Reader& file);

/// Throws unless the stored mesh has the same vertex numbers, and the same cells with the same numbers, of the same
/// degree, in a space of the same dimension, and is periodic and extruded as this one is.
void check_topology(const hdf5::Reader& file, const Mesh& mesh);

/// Throws if a node of a mesh with the stored topology lies further from its stored place than rounding explains.
void check_coordinates(const hdf5::Reader& file, const Mesh& mesh);

}  // namespace weft::checkpointing
