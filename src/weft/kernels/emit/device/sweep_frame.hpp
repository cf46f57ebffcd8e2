#pragma once

#include <weft/kernels/emit/device/sweeps.hpp>
#include <weft/kernels/emit/sweep_points.hpp>

namespace weft::kernels {

/// The parameters and types of one kernel for a stencil on a device.
class SweepFrame {
 public:
  /// The kernel computes in the precision `real`.
  SweepFrame(SweepArrays arrays, const ThreadShape& shape, ScalarType real)
      : arrays_(std::move(arrays)), shape_(shape), real_(real), uniform_type_(real) {}

  const SweepArrays& arrays() const { return arrays_; }
  const ThreadShape& shape() const { return shape_; }
  ScalarType real() const { return real_; }
  Frame& names() { return names_; }

  /// Replaces what is the same at all points by arrays without axes.
  Sweep with_uniforms(Sweep sweep);

  /// Declares x, y, z, and `at` for that point's place in fields.
  void declare_point(Code& code, const std::string& x, const std::string& y, const std::string& z) const;

  /// Declares y_tile and z_tile, where the block starts, and `row` and `cell` for the thread's place in its plane.
  void declare_tile(Code& code) const;

  /// Whether some shifts reach the cell at (y, z) from a cell of the box.
  std::string is_reached(const Box& shifts = Box::at({})) const;

  std::string cell_type(int array) const;
  std::string zero_cell() const;
  std::string lane(const std::string& cell, int lane) const;

  std::string address(int array, const Shift& shift);
  /// A neighbouring cell in the device's memory, and the thread's own in a field.
  std::string loaded(int array, const Shift& cell);
  std::string stored(int array);

  Value uniform(int array);
  void note_written(int array) {
    used_.insert(array);
    written_.insert(array);
  }

  DeviceSweep kernel(const std::string& name, const std::string& own_parameters, const Code& body) const;

 private:
  SweepArrays arrays_;
  ThreadShape shape_;
  ScalarType real_, uniform_type_;
  Frame names_{1};
  std::map<int, Node> meanings_;  // of the arrays that with_uniforms() has added
  std::set<int> used_, written_;
};

/// Writes the cell at (x, y, z), one scalar for each lane.
class CellWriter : public PointWriter {
 public:
  /// Gives the text of a neighbouring cell if the block keeps it.
  using Kept = std::function<std::optional<std::string>(int array, const Shift& cell)>;

  explicit CellWriter(SweepFrame& frame, Kept kept = {})
      : PointWriter(frame.names(), frame.arrays()), kernel_(frame), kept_(std::move(kept)) {}

  /// Computes a temporary, and gives the name of its cell.
  std::string write_temporary(Code& code, const Assignment& temporary, bool scatters);

  /// Computes the stores, and makes those that are in the box.
  void write_stores(Code& code, const Sweep& sweep);

  std::string address(int array, const Shift& shift) override { return kernel_.address(array, shift); }
  std::string fault(int array) override { return fmt::format("flags[{}] = 1;", array); }

 private:
  std::optional<Value> fetched(Code& code, const Node& leaf) override;
  ScalarType precision(const Node& node, bool is_vector) override;
  std::vector<std::vector<std::string>> write_lanes(Code& code, const Sweep& sweep);
  std::string write_cell(Code& code, int array, const std::vector<std::string>& lanes);

  SweepFrame& kernel_;
  Kept kept_;
  std::map<std::pair<int, Shift>, std::string> cells_;
  NodeSet along_rows_;  // what the host would hold in vectors
};

/// The body of a kernel whose blocks are streamed.
Code streamed_body(SweepFrame& frame, const Staging& staging);

}  // namespace weft::kernels
