#include <weft/io/vtk/snapshot.hpp>

#include <weft/base/communicator.hpp>
#include <weft/io/vtk/xml.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ostream>

namespace weft::io {
namespace {

constexpr int padding = -1;

bool is_spatial(const Shape& shape) {
  return shape.size() <= 2 && std::ranges::all_of(shape, [](int extent) { return extent <= 3; });
}

/// Where each of VTK's components comes from. It knows only vectors of 3 entries and tensors of 3 x 3.
std::vector<int> padded_entries(const Shape& shape, int first) {
  std::vector<int> entries(entry_count(shape));
  std::iota(entries.begin(), entries.end(), first);
  if (shape.empty() || !is_spatial(shape)) return entries;
  std::vector<int> padded(shape.size() == 1 ? 3 : 9, padding);
  for (int i = 0; i < std::ssize(entries); ++i) padded[i / shape.back() * 3 + i % shape.back()] = entries[i];
  return padded;
}

template <class T>
void write_bytes(std::ostream& file, std::span<const T> values) {
  file.write(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

template <class T>
void write_array(std::ostream& file, const std::vector<T>& values) {
  write_bytes<std::uint64_t>(file, std::array{values.size() * sizeof(T)});
  write_bytes<T>(file, values);
}

/// Writes the entries `sources` of each node's `row(node)`, through a buffer that stays in the cache.
template <class Row>
void write_point_array(std::ostream& file, std::int32_t nodes, const std::vector<int>& sources, const Row& row) {
  write_bytes<std::uint64_t>(file, std::array{nodes * sources.size() * sizeof(double)});
  std::vector<double> buffer;
  for (std::int32_t node = 0; node < nodes; ++node) {
    const std::span<const double> values = row(node);
    for (const int source : sources) buffer.push_back(source == padding ? 0 : values[source]);
    if (buffer.size() >= 32768 || node + 1 == nodes) {
      write_bytes<double>(file, buffer);
      buffer.clear();
    }
  }
}

}  // namespace

Snapshot::Snapshot(double time, const std::vector<Function>& functions) : time_(time), grid_(functions) {
  world().fail_together([&] {
    arrays_ = point_arrays(functions);
    cells_ = vtk_cells(grid_);
  });
  sizes_ = world().all_gather(PieceSize{grid_.node_count(), std::ssize(cells_.types), std::ssize(cells_.connectivity)});
}

std::vector<Snapshot::PointArray> Snapshot::point_arrays(const std::vector<Function>& functions) {
  std::vector<PointArray> arrays;
  ArrayNames names;
  int first = 0;
  for (const Function& field : fields_of(functions)) {
    arrays.push_back({xml_quoted(names.distinct(field.name())), field.shape(), padded_entries(field.shape(), first)});
    first += entry_count(field.shape());
  }
  return arrays;
}

std::vector<int> Snapshot::writing_ranks() const {
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(sizes_); ++rank) {
    if (sizes_[rank].cells > 0) ranks.push_back(rank);
  }
  return ranks;
}

std::string Snapshot::time_field() const {
  return fmt::format(R"(<FieldData>
  <DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{}</DataArray>
</FieldData>
)",
                     time_);
}

// Filters such as glyphs and contours start from the first array of their kind.
std::string Snapshot::active_arrays() const {
  std::string attributes;
  for (std::size_t rank = 0; const char* kind : {"Scalars", "Vectors", "Tensors"}) {
    const auto first = std::ranges::find_if(
        arrays_, [&](const PointArray& array) { return array.shape.size() == rank && is_spatial(array.shape); });
    if (first != arrays_.end()) attributes += fmt::format(" {}={}", kind, first->quoted_name);
    ++rank;
  }
  return attributes;
}

std::string Snapshot::piece_header(const PieceSize& size, std::int64_t& offset) const {
  std::string xml = fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n", size.points, size.cells);
  const auto declare = [&](std::string_view name, std::string_view kind, int bits, std::int64_t count, int width = 1) {
    xml += fmt::format(R"(    <DataArray type="{}{}" Name={} NumberOfComponents="{}" format="appended" offset="{}"/>)"
                       "\n",
                       kind, bits, name, width, offset);
    offset += sizeof(std::uint64_t) + bits / 8 * count * width;
  };
  xml += "  <Points>\n";
  declare(R"("Points")", "Float", 64, size.points, 3);
  xml += "  </Points>\n  <Cells>\n";
  declare(R"("connectivity")", "Int", 32, size.connections);
  declare(R"("offsets")", "Int", 64, size.cells);
  declare(R"("types")", "UInt", 8, size.cells);
  xml += fmt::format("  </Cells>\n  <PointData{}>\n", active_arrays());
  for (const PointArray& array : arrays_) declare(array.quoted_name, "Float", 64, size.points, array.sources.size());
  return xml + "  </PointData>\n</Piece>\n";
}

std::string Snapshot::vtu_header(std::span<const int> ranks) const {
  std::string xml = vtk_preamble("UnstructuredGrid", vtk_file_version(grid_)) + time_field();
  for (std::int64_t offset = 0; const int rank : ranks) xml += piece_header(sizes_[rank], offset);
  return xml.append(appended_data_start);
}

void Snapshot::write_piece(std::ostream& file) const {
  write_point_array(file, grid_.node_count(), padded_entries({grid_.mesh().geometric_dimension()}, 0),
                    [&](std::int32_t node) { return grid_.position(node); });
  write_array(file, cells_.connectivity);
  write_array(file, cells_.offsets);
  write_array(file, cells_.types);
  for (const PointArray& array : arrays_) {
    write_point_array(file, grid_.node_count(), array.sources, [&](std::int32_t node) { return grid_.values(node); });
  }
}

std::string Snapshot::pvtu(const std::vector<std::string>& pieces) const {
  std::string xml = vtk_preamble("PUnstructuredGrid", vtk_file_version(grid_)) + time_field();
  const auto declare = [&](std::string_view name, std::size_t width) {
    xml += fmt::format("  <PDataArray type=\"Float64\" Name={} NumberOfComponents=\"{}\"/>\n", name, width);
  };
  xml += "<PPoints>\n";
  declare(R"("Points")", 3);
  xml += fmt::format("</PPoints>\n<PPointData{}>\n", active_arrays());
  for (const PointArray& array : arrays_) declare(array.quoted_name, array.sources.size());
  xml += "</PPointData>\n";
  for (const std::string& piece : pieces) xml += fmt::format("<Piece Source={}/>\n", xml_quoted(piece));
  return xml + "</PUnstructuredGrid>\n</VTKFile>\n";
}

}  // namespace weft::io
