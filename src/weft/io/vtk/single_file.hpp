#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>

namespace weft::io {

/// Writes a .vtu file to which `ranks` append their pieces' data in turn, so that none has to hold the whole mesh.
/// Rank 0 gives the header, and calls `before_publishing` once all is on disk. Collective.
void write_single_file(const std::filesystem::path& file, const std::string& header, std::span<const int> ranks,
                       const std::function<void(std::ostream&)>& write_piece,
                       const std::function<void()>& before_publishing);

}  // namespace weft::io
