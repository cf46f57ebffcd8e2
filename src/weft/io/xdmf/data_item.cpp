#include <weft/io/xdmf/data_item.hpp>

#include <weft/io/hdf5/array.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace weft::xdmf {
namespace {

using Extents = std::vector<std::int64_t>;

/// In floating point, where no claim overflows.
double value_count(const Extents& extents) {
  double count = 1;
  for (const std::int64_t size : extents) count *= static_cast<double>(size);
  return count;
}

/// Appends the numbers in a text. Returns the first word that is none, or nothing.
template <class T>
std::string_view parse_numbers(std::string_view text, std::vector<T>& values) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  const char *next = text.data(), *const end = next + text.size();
  while ((next = std::find_if_not(next, end, is_blank)) != end) {
    const auto [stop, status] = std::from_chars(next + (*next == '+' ? 1 : 0), end, values.emplace_back());
    if (status != std::errc() || (stop != end && !is_blank(*stop))) return {next, std::find_if(next, end, is_blank)};
    next = stop;
  }
  return {};
}

/// Memory grows with the text, not with what the item claims.
std::vector<double> inline_values(const Node& item, const Extents& extents) {
  std::vector<double> values;
  for (const pugi::xml_node piece : item.xml()) {
    if (piece.type() == pugi::node_element)
      item.with(piece).fail_here("expected numbers, but found <{:.40}>", piece.name());
    if (const std::string_view word = parse_numbers(piece.value(), values); !word.empty()) {
      item.with(piece).fail_at(word.data() - piece.value(),
                               fmt::format("expected a number, but found {:?}", word.substr(0, 40)));
    }
  }
  if (static_cast<double>(values.size()) != value_count(extents)) {
    item.fail_here("the DataItem has the Dimensions '{}', but holds {} numbers", fmt::join(extents, " "),
                   values.size());
  }
  return values;
}

/// A list may stand for a table, but a table not for its transpose.
bool agree(Extents a, Extents b) {
  std::erase(a, 1);
  std::erase(b, 1);
  return a.size() > 1 && b.size() > 1 ? a == b : value_count(a) == value_count(b);
}

std::vector<double> hdf5_values(const Node& item, const Extents& extents) {
  const std::string location = item.text();
  // File names and array names may both hold colons.
  const auto colon = location.find(":/") != std::string::npos ? location.find(":/") : location.find(':');
  if (colon == std::string::npos) item.fail_here("expected 'file.h5:/array', but found {:?}", location.substr(0, 60));
  const std::filesystem::path file = item.locate(location.substr(0, colon));
  const std::string name = location.substr(colon + 1);
  try {
    if (std::error_code error; !std::filesystem::is_regular_file(file, error)) fail("there is no such file");
    const hdf5::Array array(file, name);
    if (const Extents stored = array.shape(); !agree(stored, extents)) {
      fail("the DataItem has the Dimensions '{}', but the array '{}'", fmt::join(extents, " "), fmt::join(stored, " "));
    }
    return array.values();
  } catch (const Error& error) {
    item.fail_here("{} in '{}': {}", name, file.string(), error.what());
  }
}

}  // namespace

std::vector<std::int64_t> read_counts(const Node& node, const char* name, const char* other_name) {
  const std::string text = node.attribute(name, other_name);
  Extents counts;
  if (!parse_numbers(text, counts).empty() || std::ranges::any_of(counts, [](std::int64_t n) { return n < 0; })) {
    node.fail_here("{} must be whole and not negative, but is {:?}", name, text.substr(0, 60));
  }
  return counts;
}

std::optional<std::int64_t> read_count(const Node& node, const char* name, const char* other_name) {
  const Extents counts = read_counts(node, name, other_name);
  if (counts.size() > 1) node.fail_here("{} must be one number, but is '{}'", name, fmt::join(counts, " "));
  return counts.empty() ? std::nullopt : std::optional(counts[0]);
}

std::vector<double> read_values(const Node& item) {
  if (const std::string type = item.attribute("ItemType", "Type"); !type.empty() && !same_name(type, "Uniform")) {
    item.fail_here("a DataItem of the type '{}' is not supported", type);
  }
  const Extents extents = read_counts(item, "Dimensions");
  if (extents.empty()) item.fail_here("the DataItem has no Dimensions");
  const std::string format = item.attribute("Format");
  if (format.empty() || same_name(format, "XML")) return inline_values(item, extents);
  if (same_name(format, "HDF") || same_name(format, "HDF5")) return hdf5_values(item, extents);
  item.fail_here("the Format '{}' is not supported; save the data as HDF or XML", format);
}

std::vector<double> read_rows(const Node& item, std::int64_t width, std::string_view row) {
  std::vector<double> values = read_values(item);
  const Extents extents = read_counts(item, "Dimensions");
  const bool is_list = std::ranges::count(extents, 1) + 1 >= std::ssize(extents);
  if (is_list ? std::ssize(values) % width != 0 : extents.back() != width) {
    item.fail_here("the DataItem has the Dimensions '{}', but each {} takes {} numbers", fmt::join(extents, " "), row,
                   width);
  }
  return values;
}

}  // namespace weft::xdmf
