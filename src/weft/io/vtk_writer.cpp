#include <weft/io/vtk_writer.hpp>

#include <weft/base/communicator.hpp>
#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/lower_case.hpp>
#include <weft/io/on_rank.hpp>
#include <weft/io/vtk/series.hpp>
#include <weft/io/vtk/single_file.hpp>
#include <weft/io/vtk/snapshot.hpp>
#include <weft/io/vtk/xml.hpp>

#include <cmath>
#include <optional>
#include <ostream>

namespace weft {
namespace {

namespace fs = std::filesystem;
using io::on_rank;
using io::Snapshot;

// Both writers call `make_room` on rank 0 once all data is on disk, and before any file is replaced.

void write_whole(const Snapshot& snapshot, const fs::path& file, const std::function<void()>& make_room) {
  const std::vector<int> ranks = snapshot.writing_ranks();
  io::write_single_file(
      file, snapshot.vtu_header(ranks), ranks, [&](std::ostream& out) { snapshot.write_piece(out); }, make_room);
}

void write_pvtu(const Snapshot& snapshot, const fs::path& file, const std::function<void()>& make_room) {
  const auto piece_name = [&](int rank) { return fmt::format("{}_piece{}.vtu", file.stem().string(), rank); };
  std::optional<Draft> piece, list;
  world().fail_together([&] {
    std::vector<std::string> names;
    for (const int rank : snapshot.writing_ranks()) {
      names.push_back(piece_name(rank));
      if (rank != world().rank()) continue;
      piece.emplace(file.parent_path() / names.back(), [&](std::ostream& out) {
        snapshot.write_piece(out << snapshot.vtu_header({&rank, 1}));
        out << io::vtu_footer;
      });
    }
    if (world().rank() == 0) list.emplace(file, [&](std::ostream& out) { out << snapshot.pvtu(names); });
  });
  on_rank(0, [&] {
    make_room();
    fs::remove(file);  // an old list must never join old and new pieces
  });
  world().fail_together([&] {
    if (piece) piece->publish();
  });
  on_rank(0, [&] { list->publish(); });
}

}  // namespace

struct VtkWriter::State {
  fs::path file;
  std::string format;
  std::optional<io::Series> series;  // on rank 0, for a .pvd file
  bool is_full = false;

  void write_step(const Snapshot& snapshot, double time) {
    const bool is_parallel = world().size() > 1;
    std::string step;
    on_rank(0, [&] { step = series->next_step(time) += is_parallel ? ".pvtu" : ".vtu"; });
    world().broadcast(step);
    (is_parallel ? write_pvtu : write_whole)(snapshot, step, [&] { series->make_room(time); });
    on_rank(0, [&] { series->add(time, step); });
  }
};

VtkWriter::VtkWriter(const fs::path& file, const VtkOptions& options) : state_(std::make_shared<State>()) {
  std::string path;
  on_rank(0, [&] {
    const std::string format = lower_case(file.extension());
    if (format != ".pvd" && format != ".vtu" && format != ".pvtu") {
      fail("the name of a VTK file ends in .pvd, .vtu or .pvtu, unlike '{}'", file.string());
    }
    if (options.append && format != ".pvd") fail("only a .pvd series can be continued, not '{}'", file.string());
    path = fs::absolute(file);
    make_folder_of(path);
    if (format == ".pvd") state_->series.emplace(path, options.append);
  });
  world().broadcast(path);
  state_->file = path;
  state_->format = lower_case(fs::path(path).extension());
}

void VtkWriter::write(double time, const std::vector<Function>& functions) {
  world().fail_together([&] {
    if (!std::isfinite(time)) fail("cannot write '{}' at time {}", state_->file.string(), time);
    if (state_->is_full) fail("'{}' holds one step; a series needs a .pvd file", state_->file.string());
  });
  const Snapshot snapshot(time, functions);
  if (state_->format == ".pvd") return state_->write_step(snapshot, time);
  (state_->format == ".vtu" ? write_whole : write_pvtu)(snapshot, state_->file, [] {});
  state_->is_full = true;
}

void VtkWriter::write(const std::vector<Function>& functions) {
  std::vector time{state_->series ? state_->series->default_time() : 0.0};
  world().broadcast(time);
  write(time[0], functions);
}

}  // namespace weft
