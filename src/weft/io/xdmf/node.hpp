#pragma once

#include <weft/base/fail.hpp>
#include <weft/io/reading/same_name.hpp>

#include <pugixml.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace weft::xdmf {

struct Document;

/// An XML element, seen through XDMF's indirections: XInclude, references and the entities of the DOCTYPE.
class Node {
 public:
  Node(const Document& document, pugi::xml_node xml) : document_(&document), xml_(xml) {}

  /// Names and keywords are compared without regard to letter case.
  bool is(std::string_view tag) const;

  /// Empty if it is absent. XDMF has two names for several attributes.
  std::string attribute(const char* name, const char* other_name = "") const;

  /// Short text, such as a path, without surrounding space.
  std::string text() const;

  /// The elements that stand here or are included. For a reference, it is the element referred to.
  std::vector<Node> children(std::initializer_list<std::string_view> tags) const;

  /// The first of them, which must exist.
  Node child(std::string_view tag) const;

  pugi::xml_node xml() const { return xml_; }

  /// Where a file is that this element names.
  std::filesystem::path locate(const std::string& file) const;

  /// Throws with the line of this node, or of the character `offset` places into it.
  [[noreturn]] void fail_at(std::ptrdiff_t offset, std::string_view cause) const;
  template <class... Values>
  [[noreturn]] void fail_here(fmt::format_string<Values...> format, Values&&... values) const {
    fail_at(0, fmt::format(format, std::forward<Values>(values)...));
  }

  Node with(pugi::xml_node other) const { return {*document_, other}; }
  bool operator==(const Node& other) const { return xml_ == other.xml_; }

 private:
  std::string expanded(std::string_view raw) const;
  std::vector<Node> select(const Document& document, const std::string& xpath) const;
  std::vector<Node> included() const;
  Node referent() const;

  const Document* document_;
  pugi::xml_node xml_;
};

class Documents;

struct Document {
  Documents* owner = nullptr;
  std::filesystem::path file;
  std::string label;  ///< what errors put before a line number
  std::string bytes;
  pugi::xml_document xml;
  std::map<std::string, std::string, std::less<>> entities;
};

/// Owns the XML files of a mesh. Errors name all but the first, which the caller does.
class Documents {
 public:
  const Document& load(const std::filesystem::path& file);

 private:
  std::map<std::filesystem::path, Document> documents_;
};

constexpr std::string_view blanks = " \t\r\n";

}  // namespace weft::xdmf
