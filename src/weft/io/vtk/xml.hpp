#pragma once

#include <string>

namespace weft::io {

/// Text between quotes, for an attribute. Throws if XML cannot hold it.
std::string xml_quoted(const std::string& text);

/// The start of a VTK file of some type, up to and including the opening tag of that name.
std::string vtk_preamble(const std::string& type);

}  // namespace weft::io
