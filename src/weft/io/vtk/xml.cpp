#include <weft/io/vtk/xml.hpp>

#include <weft/base/fail.hpp>

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <bit>

namespace weft::io {
namespace {

bool is_xml_character(wchar_t c) {
  return (c >= ' ' && c < 0xd800) || (c >= 0xe000 && c < 0xfffe) || (c >= 0x10000 && c < 0x110000);
}

}  // namespace

std::string xml_quoted(const std::string& text) {
  const std::wstring characters = pugi::as_wide(text);
  if (text.empty() || pugi::as_utf8(characters) != text || !std::ranges::all_of(characters, is_xml_character)) {
    fail("VTK files cannot hold the name {:?}: it must be UTF-8, not empty, and free of control characters", text);
  }
  // pugixml would leave '>' as it is, which VTK's readers take for the end of the tag.
  std::string quoted = "\"";
  for (const char c : text) {
    quoted += std::string_view("&<>\"").find(c) == std::string_view::npos ? std::string{c} : fmt::format("&#{:d};", c);
  }
  return quoted + '"';
}

std::string vtk_preamble(const std::string& type, const std::string& version) {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<VTKFile type="{0}" version="{2}" byte_order="{1}Endian" header_type="UInt64">
<{0}>
)",
                     type, std::endian::native == std::endian::little ? "Little" : "Big", version);
}

}  // namespace weft::io
