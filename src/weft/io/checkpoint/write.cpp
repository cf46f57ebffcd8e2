#include <weft/io/checkpoint.hpp>

#include <weft/base/fail.hpp>
#include <weft/io/checkpoint/index.hpp>
#include <weft/io/checkpoint/stored_function.hpp>
#include <weft/io/checkpoint/stored_mesh.hpp>
#include <weft/io/on_rank.hpp>

#include <cmath>

namespace weft {
namespace {

namespace fs = std::filesystem;

Mesh common_mesh(const CheckpointContents& contents) {
  if (!contents.mesh && contents.functions.empty()) fail("a checkpoint needs a mesh or a function");
  Mesh mesh = contents.mesh ? *contents.mesh : contents.functions[0].space().mesh();
  for (const Function& function : contents.functions) {
    if (function.space().mesh() != mesh) fail("a checkpoint holds one mesh, and '{}' is on another", function.name());
  }
  return mesh;
}

/// One item of each name: the last, in the place of the first.
template <class Item, class Name>
std::vector<Item> without_repeats(const std::vector<Item>& items, const Name& name_of, std::string_view kind,
                                  const CheckpointOptions& options) {
  std::vector<Item> kept;
  std::map<std::string, std::size_t> places;
  for (const Item& item : items) {
    const auto [place, is_new] = places.emplace(std::invoke(name_of, item), kept.size());
    if (is_new) {
      kept.push_back(item);
    } else if (options.overwrite) {
      kept[place->second] = item;
    } else {
      fail("a checkpoint cannot hold two {} named '{}': rename one, or keep the later with {{.overwrite = true}}", kind,
           place->first);
    }
  }
  return kept;
}

/// Puts what a file holds before the new contents.
void include_saved(const Checkpoint& saved, CheckpointContents& contents, const CheckpointOptions& options) {
  saved.check_mesh(*contents.mesh);
  std::vector<Function> functions;
  for (const std::string& name : saved.function_names()) functions.push_back(saved.function(name, *contents.mesh));
  contents.functions.insert(contents.functions.begin(), functions.begin(), functions.end());
  contents.scalars.insert(contents.scalars.begin(), saved.scalars().begin(), saved.scalars().end());
  if (!saved.has_time()) return;
  contents.time = contents.time.value_or(saved.time());
  if (world().any(contents.time != saved.time()) && !options.overwrite) {
    fail("the checkpoint has the time {}, and takes {} only with {{.overwrite = true}}", saved.time(), *contents.time);
  }
}

bool exists_on_rank_zero(const fs::path& file) {
  bool exists = false;
  io::on_rank(0, [&] { exists = fs::exists(file); });
  return world().any(exists);
}

}  // namespace

void write_checkpoint(const fs::path& file, const CheckpointContents& contents, const CheckpointOptions& options) {
  CheckpointContents all = contents;
  world().fail_together([&] {
    if (!file.has_filename()) fail("a checkpoint needs the name of a file, not '{}'", file.string());
    if (!std::isfinite(all.time.value_or(0))) fail("cannot write '{}' at time {}", file.string(), *all.time);
    all.mesh = common_mesh(contents);
  });
  if (options.append && exists_on_rank_zero(file)) include_saved(Checkpoint(file), all, options);
  world().fail_together([&] {
    all.functions = without_repeats(all.functions, &Function::name, "functions", options);
    all.scalars = without_repeats(all.scalars, &NamedScalar::name, "scalars", options);
  });
  hdf5::Writer writer;
  checkpointing::store_index(writer, all);
  checkpointing::store_mesh(writer, *all.mesh);
  checkpointing::store_functions(writer, *all.mesh, all.functions);
  writer.write(file);
}

}  // namespace weft
