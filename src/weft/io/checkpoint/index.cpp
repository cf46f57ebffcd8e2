#include <weft/io/checkpoint/index.hpp>

#include <weft/base/fail.hpp>
#include <weft/io/checkpoint/stored_function.hpp>

namespace weft::checkpointing {
namespace {

constexpr const char* version_attribute = "weft_checkpoint_version";
constexpr std::int64_t format_version = 3;
constexpr std::int64_t version_without_extrusion = 2;  // which earlier releases read too
constexpr const char* scalars_path = "/scalars";

void check_format(const hdf5::Reader& file) {
  if (!file.has_attribute("/", version_attribute)) fail("it is an HDF5 file, but not a checkpoint of Weft");
  if (const auto version = file.number<std::int64_t>("/", version_attribute); version < 1 || version > format_version) {
    fail("it has format version {}, and this version of Weft reads formats 1 to {}", version, format_version);
  }
}

NamedScalar load_scalar(const hdf5::Reader& file, const std::string& path) {
  if (file.has_attribute(path, "integer")) return {file.text(path, "name"), file.number<std::int64_t>(path, "integer")};
  return {file.text(path, "name"), file.number<double>(path, "real")};
}

}  // namespace

void store_index(hdf5::Writer& file, const CheckpointContents& contents) {
  hdf5::Attributes attributes{
      {version_attribute, contents.mesh->base() != nullptr ? format_version : version_without_extrusion}};
  if (contents.time) attributes.emplace_back("time", *contents.time);
  file.add_group("/", std::move(attributes));
  file.add_group(scalars_path);
  for (int index = 0; const auto& [name, value] : contents.scalars) {
    const char* kind = std::holds_alternative<double>(value) ? "real" : "integer";
    const auto number = std::visit([](auto held) { return hdf5::Attribute(held); }, value);
    file.add_group(fmt::format("{}/{}", scalars_path, index++), {{"name", name}, {kind, number}});
  }
}

Index load_index(const hdf5::Reader& file) {
  check_format(file);
  Index index;
  if (file.has_attribute("/", "time")) index.time = file.number<double>("/", "time");
  for (const std::string& path : file.numbered_members(scalars_path)) index.scalars.push_back(load_scalar(file, path));
  for (const std::string& path : file.numbered_members(functions_path)) {
    const std::string& name = index.function_names.emplace_back(file.text(path, "name"));
    if (!index.function_paths.emplace(name, path).second) fail("it has two functions named '{}'", name);
  }
  return index;
}

}  // namespace weft::checkpointing
