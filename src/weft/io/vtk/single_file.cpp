#include <weft/io/vtk/single_file.hpp>

#include <weft/base/draft.hpp>
#include <weft/io/on_rank.hpp>
#include <weft/io/vtk/xml.hpp>

#include <optional>
#include <ostream>

namespace weft::io {

void write_single_file(const std::filesystem::path& file, const std::string& header, std::span<const int> ranks,
                       const std::function<void(std::ostream&)>& write_piece,
                       const std::function<void()>& before_publishing) {
  std::optional<Draft> draft;
  on_rank(0, [&] { draft.emplace(file, [&](std::ostream& out) { out << header; }); });
  for (const int rank : ranks) on_rank(rank, [&] { Draft::extend(file, write_piece); });
  on_rank(0, [&] {
    Draft::extend(file, [](std::ostream& out) { out << vtu_footer; });
    before_publishing();
    draft->publish();
  });
}

}  // namespace weft::io
