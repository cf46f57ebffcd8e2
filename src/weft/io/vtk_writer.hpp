#pragma once

#include <weft/forms/assembly/function.hpp>

#include <filesystem>
#include <memory>
#include <vector>

namespace weft {

struct VtkOptions {
  /// Continues the .pvd series that is there, if any, in place of replacing it. The first write supersedes the steps
  /// at or after its time.
  bool append = false;
};

/// Writes functions for ParaView: a time series to a .pvd file, or one step to a .vtu or .pvtu file. Every call is
/// collective. A step is complete when write() returns, and a write that fails or is killed harms no earlier step.
class VtkWriter {
 public:
  explicit VtkWriter(const std::filesystem::path& file, const VtkOptions& options = {});

  /// Writes one step. The functions share a mesh, but may differ in degree and shape.
  void write(double time, const std::vector<Function>& functions);

  /// The same at the next whole time: 0, 1, 2 and so on.
  void write(const std::vector<Function>& functions);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace weft
