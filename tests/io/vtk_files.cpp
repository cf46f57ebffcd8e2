#include "io/vtk_files.hpp"

#include <pugixml.hpp>

#include <stdexcept>

#include "support/files.hpp"

namespace weft::test {
namespace {

pugi::xml_document parse(const std::string& xml) {
  pugi::xml_document document;
  if (const auto result = document.load_string(xml.c_str()); !result) throw std::runtime_error(result.description());
  return document;
}

template <class T>
std::vector<T> read_array(const pugi::xml_node& array, std::string_view data) {
  data = data.substr(array.attribute("offset").as_ullong());
  std::uint64_t bytes = 0;
  data.copy(reinterpret_cast<char*>(&bytes), sizeof bytes);
  if (sizeof bytes + bytes > data.size()) throw std::runtime_error("an array is cut short");
  std::vector<T> values(bytes / sizeof(T));
  data.copy(reinterpret_cast<char*>(values.data()), bytes, sizeof bytes);
  return values;
}

std::vector<VtkPiece> read_vtu(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  const auto header_size = text.find("<AppendedData");
  const auto data = std::string_view(text).substr(text.find('_', header_size) + 1);
  const pugi::xml_document document = parse(text.substr(0, header_size) + "</VTKFile>");
  std::vector<VtkPiece> pieces;
  for (const auto piece : document.child("VTKFile").child("UnstructuredGrid").children("Piece")) {
    const auto cells = [&](const char* name) { return piece.child("Cells").find_child_by_attribute("Name", name); };
    pieces.push_back({read_array<double>(piece.child("Points").first_child(), data),
                      read_array<std::int32_t>(cells("connectivity"), data),
                      read_array<std::uint8_t>(cells("types"), data)});
    for (const auto array : piece.child("PointData")) {
      pieces.back().point_data[array.attribute("Name").value()] = read_array<double>(array, data);
    }
  }
  return pieces;
}

}  // namespace

std::vector<VtkPiece> read_pieces(const std::filesystem::path& file) {
  if (file.extension() != ".pvtu") return read_vtu(file);
  const pugi::xml_document document = parse(read_text(file));
  std::vector<VtkPiece> pieces;
  for (const auto piece : document.child("VTKFile").child("PUnstructuredGrid").children("Piece")) {
    pieces.push_back(read_vtu(file.parent_path() / piece.attribute("Source").value()).at(0));
  }
  return pieces;
}

std::vector<VtkStep> read_steps(const std::filesystem::path& file) {
  const pugi::xml_document document = parse(read_text(file));
  std::vector<VtkStep> steps;
  for (const auto step : document.child("VTKFile").child("Collection")) {
    steps.push_back({step.attribute("timestep").as_double(), file.parent_path() / step.attribute("file").value()});
  }
  return steps;
}

}  // namespace weft::test
