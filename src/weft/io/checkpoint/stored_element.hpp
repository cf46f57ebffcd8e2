#pragma once

#include <weft/forms/elements/element.hpp>
#include <weft/io/checkpoint/entity_kind.hpp>
#include <weft/io/hdf5/header.hpp>
#include <weft/io/hdf5/reader.hpp>

// The groups in /elements of a checkpoint. Nothing here communicates.
namespace weft::checkpointing {

/// The entities that have some of an element's nodes inside. For an extruded mesh they are those of its base, with the
/// nodes of the horizontal element, here and below.
std::vector<EntityKind> kinds_with_nodes(const Mesh& mesh, ScalarElement element);

/// How many nodes of an element lie inside each entity of a kind.
int nodes_inside(const EntityKind& kind, ScalarElement element);

/// The attributes of an element's group.
hdf5::Attributes describe(ScalarElement element, const Mesh& mesh);

ScalarElement stored_element(const hdf5::Reader& file, const std::string& path, const Mesh& mesh);

/// For each node inside an entity, in Weft's order, its index in the file's order. Throws if the two put their nodes
/// at different points.
std::vector<int> stored_node_order(const hdf5::Reader& file, const std::string& path, ScalarElement element,
                                   const EntityKind& kind);

}  // namespace weft::checkpointing
