#include <weft/io/gmsh/read.hpp>

#include <weft/base/read_file.hpp>
#include <weft/io/gmsh/version2.hpp>
#include <weft/io/gmsh/version4.hpp>
#include <weft/io/reading/same_name.hpp>

#include <utility>

namespace weft::gmsh {
namespace {

/// Reads the sections of a file in turn.
class Parser {
 public:
  Parser(std::string_view bytes, bool periodic) : in_(bytes), periodic_(periodic) {}

  Contents parse() && {
    for (std::string_view name = in_.next_section(); !name.empty(); name = in_.next_section()) {
      read_section(name) ? in_.end_section(name) : in_.skip_section(name);
    }
    if (version_ == 0) fail("it has no $MeshFormat section, so it is no Gmsh file of version 2.2 or 4.1");
    contents_.ungrouped_dimension = version4::ungrouped_dimension(entities_);
    return std::move(contents_);
  }

 private:
  /// Returns false for a section that does not affect the mesh.
  bool read_section(std::string_view name) {
    const auto is = [name](std::string_view known) { return same_name(name, known); };
    if (is("MeshFormat")) {
      read_format();
    } else if (is("PhysicalNames")) {
      read_names();
    } else if (is("Entities") || is("PartitionedEntities")) {
      if (has_elements_) in_.fail_here("entities must come before $Elements");
      require_format();
      is("Entities") ? version4::read_entities(in_, entities_) : version4::read_partitioned_entities(in_, entities_);
    } else if (is("Nodes") || is("ParametricNodes")) {
      require_format();
      version_ == 2 ? version2::read_nodes(in_, contents_, !is("Nodes")) : version4::read_nodes(in_, contents_);
    } else if (is("Elements")) {
      require_format();
      version_ == 2 ? version2::read_elements(in_, contents_) : version4::read_elements(in_, entities_, contents_);
      has_elements_ = true;
    } else if (is("Periodic") && periodic_) {
      require_format();
      if (read_periodic(in_, version_, contents_.periodic_pairs)) contents_.has_periodic_links = true;
    } else {
      return false;
    }
    return true;
  }

  void require_format() const {
    if (version_ == 0) in_.fail_here("$MeshFormat must come first");
  }

  void read_format() {
    const auto version = in_.text<double>("a version");
    if (version != 4.1 && !(version >= 2 && version <= 2.2)) {
      in_.fail_here(fmt::format("version {} is not supported; save the mesh in version 4.1 or 2.2", version));
    }
    version_ = static_cast<int>(version);
    const bool binary = in_.text<int>("0 or 1") != 0;
    const int size_bytes = in_.text<int>("a data size");
    if (binary && size_bytes != 8 && (size_bytes != 4 || version_ == 2)) {
      in_.fail_here(fmt::format("the data size {} is not supported", size_bytes));
    }
    in_.end_line();
    in_.encoding = {.binary = binary, .size_bytes = size_bytes};
    if (!binary) return;
    const int one = in_.integer("the number 1");
    in_.encoding.swapped = one == 1 << 24;
    if (one != 1 && !in_.encoding.swapped) in_.fail_here("the file claims to be binary, but does not start like one");
  }

  /// Names are text even in a binary file.
  void read_names() {
    const Encoding encoding = std::exchange(in_.encoding, {});
    for (std::size_t left = in_.bounded(in_.size("a count"), 3, "names"); left > 0; --left) {
      const int dim = read_dimension(in_), group = read_group(in_);
      const Scanner at_name = in_;
      std::string_view name = in_.line();
      if (name.starts_with('"')) {
        if (name.size() < 2 || !name.ends_with('"')) at_name.fail_here("a name lacks its closing quote");
        name = name.substr(1, name.size() - 2);
      }
      const std::string& known = contents_.elements[dim].group_names.try_emplace(group, name).first->second;
      if (known != name)
        at_name.fail_here(fmt::format("the physical group {} is named both \"{}\" and \"{}\"", group, known, name));
    }
    in_.encoding = encoding;
  }

  Scanner in_;
  bool periodic_;
  int version_ = 0;
  bool has_elements_ = false;
  version4::Entities entities_;
  Contents contents_;
};

Contents parse(std::string_view text, bool periodic) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return Parser(text, periodic).parse();
}

}  // namespace

MeshArrays read(const std::filesystem::path& file, const ReadOptions& options) {
  Contents contents = parse(read_file(file), options.periodic);
  return to_arrays(std::move(contents));
}

}  // namespace weft::gmsh
