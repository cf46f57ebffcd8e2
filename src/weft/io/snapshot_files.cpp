#include <weft/io/snapshot_files.hpp>

#include <weft/base/draft.hpp>
#include <weft/base/fail.hpp>
#include <weft/base/log.hpp>
#include <weft/io/hdf5/header.hpp>
#include <weft/io/on_rank.hpp>
#include <weft/io/vtk/xml.hpp>
#include <weft/stencils/data/field.hpp>

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <exception>
#include <fstream>
#include <future>
#include <map>

namespace weft::stencils {
namespace {

/// This rank's part of an array in a file.
struct Slab {
  std::int64_t offset;
  std::vector<double> values;
};

void write_slabs(const std::filesystem::path& target, const std::vector<Slab>& slabs, bool is_single) {
  std::fstream file(Draft::path_of(target), std::ios::in | std::ios::out | std::ios::binary);
  const auto put = [&](const auto& values) {
    file.write(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes());
  };
  for (const Slab& slab : slabs) {
    file.seekp(slab.offset);
    is_single ? put(std::vector<float>(slab.values.begin(), slab.values.end())) : put(slab.values);
  }
  file.close();
  if (!file) fail("cannot write '{}': {}", target.string(), std::strerror(errno));
  Draft::force_to_disk(target);
}

void check_snapshot(const std::vector<Function>& functions) {
  if (functions.empty()) fail("a snapshot needs at least one function");
  for (const Function& function : functions) {
    const std::string& name = function.name();
    if (function.grid() != functions[0].grid())
      fail("'{}' and '{}' are on different grids, and need snapshot files of their own", name, functions[0].name());
    if (std::ranges::count(functions, name, &Function::name) > 1)
      fail("two functions in a snapshot are called '{}'", name);
    if (name.empty() || name == "." || name.find_first_of("/:") != std::string::npos)
      fail("'{}' cannot be the name of an array in HDF5", name);
  }
}

// What a grid holds for functions that lie at the same points.
// XDMF has three axes, and lists the slowest first, as Weft does, but calls it z.
std::string grid_contents(const std::vector<Function>& functions, const std::string& file) {
  const Grid& grid = *functions[0].grid();
  const std::vector<int> staggering = grid.state().outer(functions[0].field().staggering);
  std::vector<double> origin = grid.origin();
  for (std::size_t axis = 0; axis < origin.size(); ++axis) origin[axis] += staggering[axis] * grid.spacing()[axis] / 2;
  const auto padded = [&](auto values, int missing) {
    values.insert(values.begin(), 3 - grid.dimension(), missing);
    return fmt::format("{}", fmt::join(values, " "));
  };
  const auto triple = [](const std::string& numbers) {
    return fmt::format(R"(<DataItem Dimensions="3" Precision="8" Format="XML">{}</DataItem>)", numbers);
  };
  std::string entry = fmt::format(
      "<Topology TopologyType=\"3DCoRectMesh\" Dimensions=\"{}\"/>\n"
      "<Geometry GeometryType=\"ORIGIN_DXDYDZ\">{}{}</Geometry>\n",
      padded(grid.shape(), 1), triple(padded(origin, 0)), triple(padded(grid.spacing(), 1)));
  for (const Function& function : functions) {
    const std::string quoted = io::xml_quoted(file + ":/" + function.name());
    entry += fmt::format(
        R"(<Attribute Name={} Center="Node"><DataItem Dimensions="{}" Precision="{}" Format="HDF">{}</DataItem></Attribute>)"
        "\n",
        io::xml_quoted(function.name()), padded(grid.shape(), 1), byte_size(grid.state().real),
        quoted.substr(1, quoted.size() - 2));
  }
  return entry;
}

// Functions that are staggered differently need grids of their own, which ParaView shows as blocks.
std::string index_entry(const std::vector<Function>& functions, const std::string& file, double time) {
  std::map<Shift, std::vector<Function>> groups;
  for (const Function& function : functions) groups[function.field().staggering].push_back(function);
  const std::string stamp = fmt::format("<Time Value=\"{}\"/>\n", time);
  if (groups.size() == 1) return "<Grid>\n" + stamp + grid_contents(functions, file) + "</Grid>\n";
  std::string entry = "<Grid GridType=\"Collection\" CollectionType=\"Spatial\">\n" + stamp;
  for (const auto& [staggering, group] : groups)
    entry += fmt::format("<Grid Name={}>\n{}</Grid>\n", io::xml_quoted(group[0].name()), grid_contents(group, file));
  return entry + "</Grid>\n";
}

}  // namespace

struct SnapshotFiles::State {
  struct Pending {
    int step;
    std::string entry;
    std::optional<Draft> draft{};  // on rank 0
    std::future<void> writing{};   // which ends before the draft is removed
  };
  std::filesystem::path index;
  std::map<int, std::string> entries{};
  std::unique_ptr<Pending> pending{};
  int exceptions_at_start = std::uncaught_exceptions();
};

SnapshotFiles::SnapshotFiles(const std::filesystem::path& index)
    : state_(std::make_unique<State>(std::filesystem::absolute(index))) {
  if (index.extension() != ".xdmf") fail("the index of snapshots must end in .xdmf, but is '{}'", index.string());
  io::on_rank(0, [&] { make_folder_of(state_->index); });
}

SnapshotFiles::~SnapshotFiles() {
  if (!state_->pending) return;
  const bool is_unwinding = std::uncaught_exceptions() > state_->exceptions_at_start;
  const int step = state_->pending->step;
  try {
    // The other ranks may not have thrown, and would then never join in.
    if (is_unwinding && world().size() > 1) fail("an exception came before flush()");
    SnapshotFiles::flush();
  } catch (const std::exception& error) {
    if (!is_unwinding) std::terminate();  // which reports the error and ends the job
    warn(fmt::format("the snapshot of step {} for '{}' is lost: {}", step, state_->index.string(), error.what()));
  }
}

void SnapshotFiles::write(const std::vector<Function>& functions, int step, double time) {
  check_snapshot(functions);
  const Grid& grid = *functions[0].grid();
  const bool is_single = grid.dtype() == Precision::float32;
  // Reading runs the steps since the last snapshot, beside the thread that writes that one.
  std::vector<Slab> slabs;
  slabs.reserve(functions.size());
  for (const Function& function : functions) slabs.push_back({0, function.local_values()});
  flush();

  std::string path = state_->index.parent_path() / fmt::format("{}_{:06}.h5", state_->index.stem().string(), step);
  world().broadcast(path);
  auto pending =
      std::make_unique<State::Pending>(step, index_entry(functions, std::filesystem::path(path).filename(), time));
  hdf5::Header header{};
  io::on_rank(0, [&] {
    hdf5::Attributes attributes{
        {"step", std::int64_t{step}}, {"time", time}, {"origin", grid.origin()}, {"spacing", grid.spacing()}};
    std::vector<hdf5::ArrayEntry> arrays;
    for (const Function& function : functions) {
      arrays.push_back({function.name(),
                        {grid.shape().begin(), grid.shape().end()},
                        is_single ? hdf5::NumberType::single : hdf5::NumberType::real,
                        0,
                        false});
      const std::vector<int> staggering = grid.state().outer(function.field().staggering);
      attributes.emplace_back(function.name() + " staggered",
                              std::vector<std::int64_t>(staggering.begin(), staggering.end()));
    }
    header = hdf5::make_header({{"/", attributes}}, arrays);
    pending->draft.emplace(path, [&](std::ostream& out) { out << header.bytes; });
    std::filesystem::resize_file(Draft::path_of(path), header.file_size);
  });
  world().broadcast(header.offsets);
  const std::int64_t before = grid.local_range()[0] * (grid.size() / grid.shape()[0]);
  for (std::size_t k = 0; k < slabs.size(); ++k)
    slabs[k].offset = header.offsets[k] + before * byte_size(grid.state().real);
  pending->writing = std::async(std::launch::async, write_slabs, path, std::move(slabs), is_single);
  state_->pending = std::move(pending);
}

void SnapshotFiles::flush() {
  const std::unique_ptr<State::Pending> pending = std::move(state_->pending);
  if (!pending) return;
  world().fail_together([&] { pending->writing.get(); });
  io::on_rank(0, [&] {
    pending->draft->publish();
    state_->entries[pending->step] = pending->entry;
    Draft(state_->index, [&](std::ostream& out) {
      out << "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\"><Domain><Grid GridType=\"Collection\" "
             "CollectionType=\"Temporal\">\n";
      for (const auto& [step, entry] : state_->entries) out << entry;
      out << "</Grid></Domain></Xdmf>\n";
    }).publish();
  });
}

}  // namespace weft::stencils
