#pragma once

#include <weft/stencils/operator.hpp>

#include <filesystem>

namespace weft::stencils {

/// Streams snapshots to HDF5, one file each, beside an XDMF index for ParaView. A thread writes each while the next
/// steps run. A file appears once it is whole, and the index lists no other.
class SnapshotFiles : public SnapshotSink {
 public:
  /// For "out/wave.xdmf", the time level 40 goes to "out/wave_000040.h5". Earlier files of those names are replaced.
  explicit SnapshotFiles(const std::filesystem::path& index);
  /// Flushes, and so is collective.
  ~SnapshotFiles() override;

  void write(const std::vector<Function>& functions, int step, double time) override;
  void flush() override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::stencils
