#pragma once

#include <filesystem>
#include <string>

namespace weft {

std::string read_file(const std::filesystem::path& path);

}  // namespace weft
