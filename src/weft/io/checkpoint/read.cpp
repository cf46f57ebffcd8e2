#include <weft/io/checkpoint.hpp>

#include <weft/base/fail.hpp>
#include <weft/io/checkpoint/index.hpp>
#include <weft/io/checkpoint/stored_function.hpp>
#include <weft/io/checkpoint/stored_mesh.hpp>
#include <weft/io/on_rank.hpp>

#include <fmt/format.h>

namespace weft {
namespace {

using namespace checkpointing;

std::string listing(const std::vector<std::string>& names) {
  constexpr std::size_t longest = 12;
  if (names.empty()) return "none";
  const std::string start =
      fmt::format("'{}'", fmt::join(std::span(names).first(std::min(longest, names.size())), "', '"));
  return names.size() <= longest ? start : fmt::format("{} and {} more", start, names.size() - longest);
}

/// Says what was being done in the message of any Error.
template <class Work>
auto in_order_to(const std::string& purpose, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail("cannot {}: {}", purpose, error.what());
  }
}

}  // namespace

struct Checkpoint::State {
  std::string name;
  std::optional<hdf5::Reader> file;
  Index index;
  std::optional<Mesh> own_mesh;

  // The latest mesh that had the saved topology, and the version of its coordinates that were the saved ones.
  std::optional<Mesh> matching_mesh;
  std::optional<std::uint64_t> matching_version;

  void open() {
    std::string path;
    io::on_rank(0, [&] { path = std::filesystem::absolute(name); });
    world().broadcast(path);
    world().fail_together([&] { index = load_index(file.emplace(path)); });
    if (world().min(file->file_size()) != world().max(file->file_size())) fail("the ranks see different files");
  }

  void check_mesh(const Mesh& mesh, const LoadOptions& options) {
    if (matching_mesh != mesh) {
      check_topology(*file, mesh);
      matching_mesh = mesh;
      matching_version.reset();
    }
    const std::uint64_t version = mesh.coordinates().version();
    if (options.allow_moved_mesh || !world().any(matching_version != version)) return;
    check_coordinates(*file, mesh);
    matching_version = version;
  }

  LoadedFunction load(const std::string& function, const Mesh& mesh, const LoadOptions& options) {
    return in_order_to(fmt::format("load '{}' from '{}'", function, name), [&] {
      world().fail_together([&] {
        if (index.function_paths.contains(function)) return;
        fail("there is no such function; the file has {}", listing(index.function_names));
      });
      check_mesh(mesh, options);
      return LoadedFunction(*file, index.function_paths.at(function), mesh);
    });
  }

  const NamedScalar& scalar(const std::string& wanted) const {
    const auto found = std::ranges::find(index.scalars, wanted, &NamedScalar::name);
    if (found != index.scalars.end()) return *found;
    std::vector<std::string> names(index.scalars.size());
    std::ranges::transform(index.scalars, names.begin(), &NamedScalar::name);
    fail("'{}' has no scalar '{}'; it has {}", name, wanted, listing(names));
  }
};

Checkpoint::Checkpoint(const std::filesystem::path& file) : state_(std::make_shared<State>()) {
  state_->name = file;
  in_order_to(fmt::format("open the checkpoint '{}'", state_->name), [&] { state_->open(); });
}

const std::vector<std::string>& Checkpoint::function_names() const { return state_->index.function_names; }
const std::vector<NamedScalar>& Checkpoint::scalars() const { return state_->index.scalars; }
bool Checkpoint::has_time() const { return state_->index.time.has_value(); }

double Checkpoint::time() const {
  if (!has_time()) fail("'{}' was saved without a time", state_->name);
  return *state_->index.time;
}

double Checkpoint::real(const std::string& name) const {
  return std::visit([](auto value) { return static_cast<double>(value); }, state_->scalar(name).value);
}

std::int64_t Checkpoint::integer(const std::string& name) const {
  if (const auto* value = std::get_if<std::int64_t>(&state_->scalar(name).value)) return *value;
  fail("the scalar '{}' of '{}' was saved as the real number {}, not as an integer", name, state_->name, real(name));
}

Mesh Checkpoint::mesh() const {
  State& state = *state_;
  if (!state.own_mesh) {
    state.own_mesh = in_order_to(fmt::format("read the mesh '{}'", state.name), [&] { return load_mesh(*state.file); });
    state.matching_mesh = state.own_mesh;
    state.matching_version = state.own_mesh->coordinates().version();
  }
  return *state.own_mesh;
}

void Checkpoint::check_mesh(const Mesh& mesh, const LoadOptions& options) const {
  in_order_to(fmt::format("use the checkpoint '{}'", state_->name), [&] { state_->check_mesh(mesh, options); });
}

Function Checkpoint::function(const std::string& name) const { return function(name, mesh()); }

Function Checkpoint::function(const std::string& name, const Mesh& mesh, const LoadOptions& options) const {
  const LoadedFunction loaded = state_->load(name, mesh, options);
  Function result(FunctionSpace(mesh, loaded.element()), name);
  loaded.copy_to(result);
  return result;
}

void Checkpoint::load(const std::string& name, const Function& target, const LoadOptions& options) const {
  const LoadedFunction loaded = state_->load(name, target.space().mesh(), options);
  if (loaded.element() != target.space().element()) {
    fail("cannot load '{}' from '{}': it was saved with the element {}, and '{}' has {}", name, state_->name,
         to_string(loaded.element()), target.name(), to_string(target.space().element()));
  }
  loaded.copy_to(target);
}

}  // namespace weft
