#include <weft/io/xdmf/node.hpp>

#include <weft/base/read_file.hpp>

#include <algorithm>

namespace weft::xdmf {
namespace {

constexpr std::size_t longest_text = 4096;
constexpr std::size_t most_children = 1000000;
constexpr int most_indirections = 32;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

[[noreturn]] void fail_in(const Document& document, std::ptrdiff_t offset, std::string_view cause) {
  const std::string_view before = std::string_view(document.bytes).substr(0, std::max<std::ptrdiff_t>(offset, 0));
  const auto breaks = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
  fail("{}line {}: {}", document.label, breaks + 1, cause);
}

/// pugixml leaves declarations such as <!ENTITY HeavyData "mesh.h5"> to its caller.
void read_entities(std::string_view doctype, Document& document) {
  constexpr std::string_view keyword = "<!ENTITY";
  for (auto start = doctype.find(keyword); start != std::string_view::npos; start = doctype.find(keyword)) {
    doctype.remove_prefix(start + keyword.size());
    const auto open = doctype.find_first_of("\"'");
    const auto close = open == std::string_view::npos ? open : doctype.find(doctype[open], open + 1);
    if (close == std::string_view::npos) return;
    document.entities.emplace(trimmed(doctype.substr(0, open)), doctype.substr(open + 1, close - open - 1));
    doctype.remove_prefix(close);
  }
}

/// Each predicate within another multiplies the time of a search by the size of the file.
bool nests_predicates(std::string_view xpath) {
  int depth = 0;
  char quote = 0;
  for (const char c : xpath) {
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else {
      depth += (c == '[') - (c == ']');
    }
    if (depth > 1) return true;
  }
  return false;
}

}  // namespace

const Document& Documents::load(const std::filesystem::path& file) {
  const auto [place, is_new] = documents_.try_emplace(file.lexically_normal());
  Document& document = place->second;
  if (!is_new) return document;
  document.owner = this;
  document.file = file;
  if (documents_.size() > 1) document.label = fmt::format("'{}', ", file.string());
  document.bytes = read_file(file);
  // Line ends stay as they are, so that offsets into a text are offsets into the file.
  constexpr unsigned options = (pugi::parse_default | pugi::parse_doctype) & ~pugi::parse_eol;
  const pugi::xml_parse_result result = document.xml.load_buffer(document.bytes.data(), document.bytes.size(), options);
  if (!result)
    fail_in(document, result.offset, fmt::format("the XML is damaged or cut short: {}", result.description()));
  for (const pugi::xml_node node : document.xml) {
    if (node.type() == pugi::node_doctype) read_entities(node.value(), document);
  }
  return document;
}

bool Node::is(std::string_view tag) const {
  const std::string_view name = xml_.name();
  return same_name(name.substr(name.find(':') + 1), tag);
}

std::string Node::attribute(const char* name, const char* other_name) const {
  for (const char* wanted : {name, other_name}) {
    for (const pugi::xml_attribute found : xml_.attributes()) {
      if (same_name(found.name(), wanted)) return expanded(found.value());
    }
  }
  return {};
}

std::string Node::text() const {
  std::string joined;
  for (const pugi::xml_node piece : xml_) joined += piece.value();
  return expanded(joined);
}

std::string Node::expanded(std::string_view raw) const {
  std::string text(trimmed(raw));
  int replaced = 0;
  for (std::size_t at = 0; text.size() <= longest_text;) {
    if (at = text.find('&', at); at == std::string::npos) return text;
    const auto end = text.find(';', at);
    const auto entity = document_->entities.find(std::string_view(text).substr(at + 1, end - at - 1));
    if (end == std::string::npos || entity == document_->entities.end()) {
      ++at;
    } else {
      if (++replaced > most_indirections) fail_here("over {} entities are used in one text", most_indirections);
      text.replace(at, end + 1 - at, entity->second);
    }
  }
  fail_here("a name or path in <{:.40}> is longer than {} characters", xml_.name(), longest_text);
}

std::vector<Node> Node::select(const Document& document, const std::string& xpath) const {
  if (nests_predicates(xpath)) fail_here("the XPath '{}' nests predicates, which is not supported", xpath);
  std::vector<Node> nodes;
  try {
    pugi::xpath_node_set found = document.xml.select_nodes(xpath.c_str());
    found.sort();
    for (const pugi::xpath_node& one : found) {
      if (one.node().type() == pugi::node_element) nodes.emplace_back(document, one.node());
    }
  } catch (const pugi::xpath_exception& error) {
    fail_here("'{}' is no XPath to an element: {}", xpath, error.what());
  }
  if (nodes.empty()) fail_here("'{}' refers to no element", xpath);
  return nodes;
}

std::vector<Node> Node::included() const {
  const std::string file = attribute("href"), pointer = attribute("xpointer");
  const Document& source = file.empty() ? *document_ : document_->owner->load(locate(file));
  if (pointer.empty()) return select(source, "/*");
  constexpr std::string_view scheme = "xpointer(";
  if (!pointer.starts_with(scheme) || !pointer.ends_with(')')) {
    fail_here("the pointer '{}' is not of the form xpointer(XPath)", pointer);
  }
  return select(source, pointer.substr(scheme.size(), pointer.size() - scheme.size() - 1));
}

Node Node::referent() const {
  Node node = *this;
  for (int step = 0; step < most_indirections; ++step) {
    const std::string reference = node.attribute("Reference");
    if (reference.empty()) return node;
    const Node target = node.select(*document_, same_name(reference, "XML") ? node.text() : reference).front();
    if (!target.is(xml_.name())) node.fail_here("a <{:.40}> refers to a <{:.40}>", xml_.name(), target.xml_.name());
    node = target;
  }
  fail_here("references lead in a circle, or through over {} elements", most_indirections);
}

std::vector<Node> Node::children(std::initializer_list<std::string_view> tags) const {
  std::vector<Node> nodes;
  for (const pugi::xml_node xml : xml_) {
    const Node here = with(xml);
    for (const Node& node : here.is("include") ? here.included() : std::vector{here}) {
      if (std::ranges::any_of(tags, [&](std::string_view tag) { return node.is(tag); }))
        nodes.push_back(node.referent());
    }
    if (nodes.size() > most_children) fail_here("the <{:.40}> holds over {} elements", xml_.name(), most_children);
  }
  return nodes;
}

Node Node::child(std::string_view tag) const {
  const std::vector<Node> nodes = children({tag});
  if (nodes.empty()) fail_here("the <{:.40}> has no <{}>", xml_.name(), tag);
  return nodes.front();
}

std::filesystem::path Node::locate(const std::string& file) const { return document_->file.parent_path() / file; }

void Node::fail_at(std::ptrdiff_t offset, std::string_view cause) const {
  fail_in(*document_, xml_.offset_debug() + offset, cause);
}

}  // namespace weft::xdmf
