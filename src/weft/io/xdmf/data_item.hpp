#pragma once

#include <weft/io/xdmf/node.hpp>

#include <cstdint>
#include <optional>

namespace weft::xdmf {

/// The whole numbers in an attribute, none of them negative.
std::vector<std::int64_t> read_counts(const Node& node, const char* name, const char* other_name = "");

/// The same for an attribute of one number, if it is there.
std::optional<std::int64_t> read_count(const Node& node, const char* name, const char* other_name = "");

/// The numbers of a DataItem, inline or in HDF5. All are read as reals, since writers declare types loosely.
std::vector<double> read_values(const Node& item);

/// The same for a table, which may also be stored as one long row. `row` names one in an error.
std::vector<double> read_rows(const Node& item, std::int64_t width, std::string_view row);

}  // namespace weft::xdmf
