#pragma once

#include <weft/io/nodal_grid.hpp>
#include <weft/io/vtk/cells.hpp>

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

namespace weft::io {

/// Some functions at one time, as the parts of VTK's files. Each rank has one piece of the grid.
///
/// A .vtu file is vtu_header(), what write_piece() gives on each of the ranks named there, and vtu_footer.
class Snapshot {
 public:
  /// Collective, unlike the rest.
  Snapshot(double time, const std::vector<Function>& functions);

  /// The ranks that have cells. The others write no piece.
  std::vector<int> writing_ranks() const;

  std::string vtu_header(std::span<const int> ranks) const;
  void write_piece(std::ostream& file) const;

  /// A .pvtu file that joins the .vtu files of these names.
  std::string pvtu(const std::vector<std::string>& pieces) const;

 private:
  struct PointArray {
    std::string quoted_name;
    Shape shape;
    std::vector<int> sources;  // for each component, which of a node's values it is, or -1 for padding
  };
  struct PieceSize {
    std::int64_t points, cells, connections;
  };

  static std::vector<PointArray> point_arrays(const std::vector<Function>& functions);
  std::string time_field() const;
  std::string active_arrays() const;
  std::string piece_header(const PieceSize& size, std::int64_t& offset) const;

  double time_;
  NodalGrid grid_;
  std::vector<PointArray> arrays_;
  VtkCells cells_;
  std::vector<PieceSize> sizes_;  // of every rank
};

}  // namespace weft::io
