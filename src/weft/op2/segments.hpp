#pragma once

#include <weft/kernels/emit/segment_kind.hpp>

#include <optional>
#include <span>
#include <vector>

namespace weft::op2 {

/// The orders in which some entries of a map's rows may have consecutive targets.
using SegmentOrders = std::vector<std::vector<int>>;

/// A map's rows in a shorter form, through which generated code moves whole vectors instead of single values.
struct Segments {
  std::vector<SegmentOrders> orders;
  std::vector<kernels::SegmentKind> kinds;
  std::vector<std::uint32_t> words;
};

/// None if the segments are too short to gain, or the rows do not keep to them. They must hold each entry once.
std::optional<Segments> segments_of(std::span<const std::int32_t> rows, const std::vector<SegmentOrders>& segments);

/// Those of a row of `first_arity` entries, followed by those of another.
std::vector<SegmentOrders> end_to_end(const std::optional<Segments>& first, int first_arity,
                                      const std::optional<Segments>& second);

}  // namespace weft::op2
