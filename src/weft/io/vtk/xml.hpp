#pragma once

#include <set>
#include <string>

namespace weft::io {

/// Text between quotes, for an attribute. Throws if XML cannot hold it.
std::string xml_quoted(const std::string& text);

constexpr const char* usual_vtk_version = "1.0";

/// The start of a VTK file of some type, up to and including the opening tag of that name.
std::string vtk_preamble(const std::string& type, const std::string& version = usual_vtk_version);

/// What stands between a grid's pieces and their data, and after those.
constexpr std::string_view appended_data_start = "</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_";
constexpr std::string_view vtu_footer = "\n</AppendedData>\n</VTKFile>\n";

/// Of two arrays with one name, VTK would drop the first.
class ArrayNames {
 public:
  std::string distinct(const std::string& wanted) {
    std::string name = wanted;
    for (int copy = 2; !taken_.insert(name).second; ++copy) name = wanted + " (" + std::to_string(copy) + ")";
    return name;
  }

 private:
  std::set<std::string> taken_;
};

}  // namespace weft::io
