#pragma once

#include <weft/io/checkpoint.hpp>
#include <weft/io/hdf5/reader.hpp>
#include <weft/io/hdf5/writer.hpp>

#include <map>

// What a checkpoint says about itself: its format, its time, its scalars and the names of its functions.
namespace weft::checkpointing {

/// Collective.
void store_index(hdf5::Writer& file, const CheckpointContents& contents);

struct Index {
  std::optional<double> time;
  std::vector<NamedScalar> scalars;
  std::vector<std::string> function_names;
  std::map<std::string, std::string> function_paths;  ///< by name
};

/// Throws for a foreign file or a newer format. Does not communicate.
Index load_index(const hdf5::Reader& file);

}  // namespace weft::checkpointing
