#pragma once

#include <weft/forms/assembly/function.hpp>
#include <weft/io/checkpoint/entity_kind.hpp>
#include <weft/io/hdf5/reader.hpp>
#include <weft/io/hdf5/writer.hpp>

// The groups /functions and /elements of a checkpoint. All is collective.
namespace weft::checkpointing {

inline constexpr const char* functions_path = "/functions";

void store_functions(hdf5::Writer& file, const Mesh& mesh, const std::vector<Function>& functions);

/// The arrays of one field, in an existing group.
void store_values(hdf5::Writer& file, const std::string& path, const FunctionSpace& space,
                  const op2::View<const double>& values);

/// The owned unknowns of a whole space from such arrays, whose nodes are in Weft's order.
std::vector<double> load_values(const hdf5::Reader& file, const std::string& path, const FunctionSpace& space);

/// The values of a stored function, read and checked in full before any function is made or changed.
class LoadedFunction {
 public:
  /// `mesh` has the topology of the stored one.
  LoadedFunction(const hdf5::Reader& file, const std::string& path, const Mesh& mesh);

  const Element& element() const { return element_; }

  /// `target` has that mesh and this element.
  void copy_to(const Function& target) const;

 private:
  /// One field on the entities of one kind.
  struct Piece {
    std::string path;
    EntityKind kind;
    int field;
    std::vector<int> node_order;
    std::vector<double> values;  // shape (owned entities, nodes in the file's order, values at a node)
  };

  void add_field(const hdf5::Reader& file, const std::string& path, const Mesh& mesh);

  Element element_;
  std::vector<Piece> pieces_;
};

}  // namespace weft::checkpointing
