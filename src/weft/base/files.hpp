#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace weft {

std::string read_file(const std::filesystem::path& path);

/// Writes beside `path` and renames, so that readers, rival writers and a kill all see the old file or the new.
void replace_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace weft
