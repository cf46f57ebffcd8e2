#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace weft {

/// A group of cells or facets, by number or by name.
struct Tag {
  Tag(int number) : value(number) {}
  Tag(std::string name) : value(std::move(name)) {}
  Tag(const char* name) : value(std::string(name)) {}
  bool operator==(const Tag&) const = default;

  std::variant<int, std::string> value;
};

/// The union of some groups.
struct Tags {
  Tags(int number) : list{number} {}
  Tags(std::string name) : list{std::move(name)} {}
  Tags(const char* name) : list{name} {}
  Tags(std::initializer_list<Tag> tags) : list(tags) {}
  Tags(const std::vector<int>& numbers) : list(numbers.begin(), numbers.end()) {}
  Tags(const std::vector<std::string>& names) : list(names.begin(), names.end()) {}
  bool operator==(const Tags&) const = default;

  std::vector<Tag> list;
};

}  // namespace weft
