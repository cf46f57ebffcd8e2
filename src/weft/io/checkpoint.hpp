#pragma once

#include <weft/forms/assembly/function.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace weft {

struct NamedScalar {
  std::string name;
  std::variant<std::int64_t, double> value;
  bool operator==(const NamedScalar&) const = default;
};

struct CheckpointContents {
  std::optional<Mesh> mesh;         ///< needed only where there are no functions
  std::vector<Function> functions;  ///< on one mesh; they are saved under their names
  std::optional<double> time;
  std::vector<NamedScalar> scalars;
};

struct CheckpointOptions {
  /// Keeps what the file holds, if it exists, in place of replacing it.
  bool append = false;
  /// Lets the later of two functions or scalars with one name win, and likewise the later time.
  bool overwrite = false;
};

/// Saves a mesh with its tags, and functions on it, to an HDF5 file. The file is on the disk when this returns, and a
/// write that fails or is killed leaves the previous one whole. Collective.
void write_checkpoint(const std::filesystem::path& file, const CheckpointContents& contents,
                      const CheckpointOptions& options = {});

struct LoadOptions {
  /// Accepts a mesh with the saved cells whose vertices lie elsewhere. Values go with their nodes.
  bool allow_moved_mesh = false;
};

/// A saved checkpoint, to be loaded on any number of ranks. This is a handle, and goes on reading the file that it
/// opened even if a newer one takes its place.
class Checkpoint {
 public:
  /// Collective.
  explicit Checkpoint(const std::filesystem::path& file);

  /// In the order in which they were saved.
  const std::vector<std::string>& function_names() const;
  const std::vector<NamedScalar>& scalars() const;
  bool has_time() const;

  /// These three throw if there is no such value. An integer can also be had as a real.
  double time() const;
  double real(const std::string& name) const;
  std::int64_t integer(const std::string& name) const;

  // All below are collective.

  /// The saved mesh. It is read in slices by the first call, and later ones return the same mesh.
  Mesh mesh() const;

  /// A new function with the saved element and values, on mesh() or on another copy of the saved mesh.
  Function function(const std::string& name) const;
  Function function(const std::string& name, const Mesh& mesh, const LoadOptions& options = {}) const;

  /// Sets a function or a view, which must have the saved mesh and element. It is unchanged if this throws.
  void load(const std::string& name, const Function& target, const LoadOptions& options = {}) const;

  /// Throws unless functions could be loaded onto this mesh.
  void check_mesh(const Mesh& mesh, const LoadOptions& options = {}) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace weft
