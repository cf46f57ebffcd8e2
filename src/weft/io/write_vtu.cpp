#include <weft/io/write_vtu.hpp>

#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/io/on_rank.hpp>
#include <weft/io/vtk/cells.hpp>
#include <weft/io/vtk/single_file.hpp>
#include <weft/io/vtk/xml.hpp>
#include <weft/op2/scheduling.hpp>

#include <algorithm>
#include <ostream>

namespace weft {
namespace {

CellType shape_of_elements(const op2::Map& corners, int space_dimension, std::optional<CellType> given) {
  using enum CellType;
  if (space_dimension > 3) fail("points have up to 3 coordinates, not {}", space_dimension);
  for (const CellType shape : {prism, hexahedron, tetrahedron, quadrilateral, triangle, interval}) {
    const bool fits = vertex_count(shape) == corners.arity() && dimension(shape) <= space_dimension;
    if (fits && given.value_or(shape) == shape) return shape;
  }
  fail("map '{}' has arity {}, which makes no {} in {}D; elements have 2 to 4 corners, or 6 or 8 in 3D", corners.name(),
       corners.arity(), given ? name(*given) : "element", space_dimension);
}

// The arrays of this rank's piece, as they follow the XML.
class AppendedArrays {
 public:
  template <class T>
  void add(const std::string& name, std::span<const T> values, int width = 1) {
    const char* kind = std::is_floating_point_v<T> ? "Float" : std::is_signed_v<T> ? "Int" : "UInt";
    tags_.emplace_back(fmt::format(R"(<DataArray type="{}{}" Name={} NumberOfComponents="{}" format="appended")", kind,
                                   8 * sizeof(T), io::xml_quoted(name), width),
                       bytes.size());
    const std::uint64_t size = values.size_bytes();
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
    bytes.append(reinterpret_cast<const char*>(values.data()), size);
  }
  void add_text(std::string xml) { tags_.emplace_back(std::move(xml), -1); }

  std::string xml(std::int64_t first_offset) const {
    std::string text;
    for (const auto& [tag, offset] : tags_)
      text += offset < 0 ? tag : fmt::format("{} offset=\"{}\"/>\n", tag, first_offset + offset);
    return text;
  }

  std::string bytes;

 private:
  std::vector<std::pair<std::string, std::int64_t>> tags_;
};

}  // namespace

void write_vtu(const std::filesystem::path& file, const op2::Dat<double>& coordinates, const op2::Map& corners,
               const std::vector<op2::Dat<double>>& data, std::optional<CellType> shape) {
  const op2::Set &elements = corners.from(), &points = corners.to();
  if (coordinates.set() != points)
    fail("'{}' must lie on '{}', where map '{}' leads", coordinates.name(), points.name(), corners.name());
  for (const op2::Dat<double>& dat : data) {
    if (dat.set() == elements || dat.set() == points) continue;
    fail("'{}' lies neither on '{}' nor on '{}'", dat.name(), elements.name(), points.name());
  }
  const std::vector<std::uint8_t> types(elements.size(),
                                        io::vtk_type(shape_of_elements(corners, coordinates.dim(), shape), 1));
  std::vector<std::int64_t> ends(elements.size());
  std::ranges::generate(ends, [&, end = std::int64_t{0}]() mutable { return end += corners.arity(); });
  std::vector<double> positions(std::size_t{3} * points.size_with_ghosts());
  for (std::size_t k = 0; const double x : coordinates.read_with_ghosts()) {
    positions[k / coordinates.dim() * 3 + k % coordinates.dim()] = x;
    ++k;
  }

  AppendedArrays piece;
  piece.add_text(fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n",
                             points.size_with_ghosts(), elements.size()));
  piece.add<double>("Points", positions, 3);
  piece.add_text("</Points>\n<Cells>\n");
  piece.add<std::int32_t>("connectivity", corners.expanded().values());
  piece.add<std::int64_t>("offsets", ends);
  piece.add<std::uint8_t>("types", types);
  piece.add_text("</Cells>\n");
  for (const bool on_points : {true, false}) {
    piece.add_text(on_points ? "<PointData>\n" : "</PointData>\n<CellData>\n");
    io::ArrayNames names;
    for (const op2::Dat<double>& dat : data) {
      if ((dat.set() == points) != on_points) continue;
      const auto values = on_points ? dat.read_with_ghosts() : dat.read();
      piece.add<double>(names.distinct(dat.name()), {values.data(), values.size()}, dat.dim());
    }
  }
  piece.add_text("</CellData>\n</Piece>\n");

  std::vector<int> ranks;
  std::string header = io::vtk_preamble("UnstructuredGrid");
  std::int64_t offset = 0;
  for (int rank = 0;
       const std::int64_t size : world().all_gather<std::int64_t>(elements.size() > 0 ? piece.bytes.size() : 0)) {
    std::string xml = size > 0 ? piece.xml(offset) : "";
    world().broadcast(xml, rank);
    header += xml;
    offset += size;
    if (size > 0) ranks.push_back(rank);
    ++rank;
  }
  std::string path;
  io::on_rank(0, [&] { make_folder_of(path = std::filesystem::absolute(file)); });
  world().broadcast(path);
  io::write_single_file(
      path, header + std::string(io::appended_data_start), ranks, [&](std::ostream& out) { out << piece.bytes; },
      [] {});
}

void write_tiles(const std::filesystem::path& file, const op2::Dat<double>& coordinates, const op2::Map& corners,
                 std::optional<CellType> shape) {
  op2::complete();
  std::vector<op2::Dat<double>> data;
  for (const op2::Set& set : {corners.from(), corners.to()}) {
    // Ranks tile alone, so they may have grouped the loops differently.
    const std::vector<op2::TiledLoop> loops = op2::latest_tiling(set);
    for (std::int32_t k = 0, count = world().min<std::int32_t>(loops.size()); k < count; ++k) {
      for (const auto& [kind, values] : {std::pair("tile", &loops[k].tiles), std::pair("colour", &loops[k].colours)}) {
        std::string name = fmt::format("{} {} {}", kind, loops[k].position, loops[k].name);
        world().broadcast(name);
        data.emplace_back(set, 1, std::vector<double>(values->begin(), values->end()), name);
      }
    }
  }
  if (data.empty()) {
    fail("no loop over '{}' or '{}' was in the latest tiled chain; op2::Tiling::on tiles even where that does not pay",
         corners.from().name(), corners.to().name());
  }
  write_vtu(file, coordinates, corners, data, shape);
}

}  // namespace weft
