#include <weft/io/hdf5/writer.hpp>

#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/io/on_rank.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <limits>
#include <optional>
#include <ostream>

namespace weft::hdf5 {
namespace {

namespace fs = std::filesystem;

/// One rank's access to the Draft that rank 0 holds.
class OpenDraft {
 public:
  explicit OpenDraft(const fs::path& target)
      : target_(target), descriptor_(check(open(Draft::path_of(target).c_str(), O_WRONLY | O_CLOEXEC))) {}
  OpenDraft(const OpenDraft&) = delete;
  OpenDraft& operator=(const OpenDraft&) = delete;
  ~OpenDraft() { close(descriptor_); }

  void resize(std::int64_t size) const { check(ftruncate(descriptor_, size)); }

  void write(std::int64_t offset, std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = check(pwrite(descriptor_, bytes.data(), bytes.size(), offset));
      bytes = bytes.subspan(written);
      offset += written;
    }
  }

 private:
  template <class Result>
  Result check(Result result) const {
    if (result < 0) fail("cannot write '{}': {}", target_, std::strerror(errno));
    return result;
  }

  std::string target_;
  int descriptor_;
};

}  // namespace

void Writer::add_group(std::string path, Attributes attributes) {
  if (world().rank() == 0) groups_.push_back({std::move(path), std::move(attributes)});
}

void Writer::add_array(std::string path, Extents extents, std::vector<double> slice) {
  const std::uint64_t term = partial_checksum(extents, slice);
  arrays_.push_back({std::move(path), std::move(extents), NumberType::real, term});
  slices_.emplace_back(std::move(slice));
}

void Writer::add_array(std::string path, Extents extents, std::vector<std::int64_t> slice) {
  const std::uint64_t term = partial_checksum(extents, slice);
  const bool is_wide =
      world().any(!slice.empty() && std::ranges::max(slice) > std::numeric_limits<std::int32_t>::max());
  arrays_.push_back({std::move(path), std::move(extents), is_wide ? NumberType::int64 : NumberType::int32, term});
  slices_.push_back(is_wide ? Values(std::move(slice)) : std::vector<std::int32_t>(slice.begin(), slice.end()));
}

std::vector<ArrayEntry> Writer::arrays_with_checksums() const {
  std::vector<ArrayEntry> arrays = arrays_;
  std::vector<std::uint64_t> sums(arrays.size());
  std::ranges::transform(arrays, sums.begin(), &ArrayEntry::checksum);
  complete_checksums(sums);
  for (std::size_t i = 0; i < arrays.size(); ++i) arrays[i].checksum = sums[i];
  return arrays;
}

void Writer::write_slices(const fs::path& file, const Header& header) const {
  const OpenDraft draft(file);
  if (world().rank() == 0) draft.resize(header.file_size);
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    const std::int64_t first = Slice(arrays_[i].extents[0]).first * row_width(arrays_[i].extents);
    const auto write = [&](const auto& values) {
      draft.write(header.offsets[i] + first * sizeof values[0], std::as_bytes(std::span(values)));
    };
    std::visit(write, slices_[i]);
  }
  Draft::force_to_disk(file);
}

void Writer::write(const fs::path& file) const {
  const std::vector<ArrayEntry> arrays = arrays_with_checksums();
  std::string path;
  Header header{};
  std::optional<Draft> draft;
  io::on_rank(0, [&] {
    path = fs::absolute(file);
    header = make_header(groups_, arrays);
    draft.emplace(path, [&](std::ostream& out) { out << header.bytes; });
  });
  world().broadcast(path);
  world().broadcast(header.offsets);
  world().fail_together([&] { write_slices(path, header); });
  io::on_rank(0, [&] { draft->publish(); });
}

}  // namespace weft::hdf5
