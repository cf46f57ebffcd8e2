#pragma once

#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/emit/sweeps.hpp>
#include <weft/kernels/emit/values.hpp>

namespace weft::kernels {

/// The C type of an array's entries.
const char* element_type(const SweepArrays& arrays, int array);

/// Writes the values of nodes at the point (x, y, z). What derives from it says where the arrays are.
class PointWriter {
 public:
  virtual ~PointWriter() = default;

  void define(const Node& node, Value value) { values_.emplace(node, std::move(value)); }

  /// Leaves are written when they are first used, which keeps them in registers no longer than need be.
  const Value& write(Code& code, const Node& node);

  /// The values of a sweep's stores at some neighbours of the point, one neighbour after the other.
  std::vector<Value> write_copies(Code& code, const Sweep& sweep, const std::vector<Shift>& copies);

  /// What happens at one corner, whose weight and series have been defined. A sample ends the statement that
  /// `sample` begins.
  void write_corner(Code& code, const CornerKernel& kernel, const std::string& sample);

  virtual std::string address(int array, const Shift& shift) = 0;

  /// The statement which notes that a value for a packed array is out of range.
  virtual std::string fault(int array) = 0;

 protected:
  PointWriter(Frame& frame, const SweepArrays& arrays) : frame_(frame), arrays_(arrays) {}
  PointWriter(const PointWriter&) = default;

  /// Nothing for a literal that stands for itself.
  virtual std::optional<Value> fetched(Code& code, const Node& leaf) = 0;

  /// That in which an operation is done: the grid's where its operands vary along a row, and otherwise double.
  virtual ScalarType precision(const Node& node, bool is_vector) = 0;

  Frame& frame_;
  const SweepArrays& arrays_;
  NodeMap<Value> values_;

 private:
  Value computed(Code& code, const Node& node);
};

/// On the host, values are vectors along z, or scalars if the frame has one lane.
class HostPointWriter : public PointWriter {
 public:
  HostPointWriter(Frame& frame, const SweepArrays& arrays, bool shuffles = false)
      : PointWriter(frame, arrays), shuffles_(shuffles) {}

  /// Makes weights come from the table `w` when they are needed. The compiler would load them all before the loop, and
  /// then, for want of registers, again from the stack for every single product.
  void tabulate(Code& code, const std::vector<Node>& weights);
  void open_table(Code& code) const;

  /// Declares y0, y1, row_begin and row_end.
  void declare_box(Code& code);

  /// The starts of the rows that address() has used.
  void declare_rows(Code& code);

  std::string address(int array, const Shift& shift) override;
  std::string fault(int array) override;
  std::string pointer(int array);

 private:
  std::optional<Value> fetched(Code& code, const Node& leaf) override;
  ScalarType precision(const Node&, bool is_vector) override { return is_vector ? arrays_.real : ScalarType::float64; }
  Value loaded(Code& code, const Node& node);

  bool shuffles_;
  NodeMap<std::size_t> table_;
  std::map<std::pair<int, int>, std::string> rows_;
};

}  // namespace weft::kernels
