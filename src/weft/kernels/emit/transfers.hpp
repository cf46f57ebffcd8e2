#pragma once

#include <weft/kernels/emit/binding.hpp>
#include <weft/kernels/emit/frame.hpp>
#include <weft/kernels/kernel.hpp>

// The code that moves one vector of elements between memory and the arrays `in<k>` and `out<k>`. It runs where
// `first` is the position of lane 0, `count` the number of lanes in use and `e<l>` the element of lane l. Only entries
// that the kernel uses move.
namespace weft::kernels {

struct Transfers {
  Code& code;
  Frame& frame;
  const Kernel& kernel;
  const Bindings& bindings;
  bool all_lanes;  ///< whether every lane is known to be in use

  /// The element at a position of the loop.
  std::string element_at(const std::string& position) const;

  /// What entry `index` of an element's row in the map refers to.
  std::string target_of(const std::optional<MapBinding>& map, const std::string& element,
                        const std::string& index = "k") const;

  /// The same for one of the rows that a map stores, which are by column if it is extruded.
  std::string stored_target_of(const MapBinding& map, const std::string& row, const std::string& index = "k") const;

  /// A pointer to the values of that target.
  std::string row_of(const DatBinding& dat, ScalarType type, const std::string& element,
                     const std::string& index = "k") const;

  /// The values behind those pointers of the bindings.
  std::string layer_count() const;
  std::string run_length() const;

  /// Whether a vector of this parameter is one piece of memory.
  bool is_contiguous(const DatBinding& dat) const { return all_lanes && dat.dim == 1 && !dat.map && !bindings.subset; }
};

/// These declare and fill the `in` arrays.
void emit_input_arrays(const Transfers& transfers);
void emit_gathers(const Transfers& transfers);

/// Asks for one of some parts of the next vector's data, where that is likely to save time.
void emit_prefetches(const Transfers& transfers, const std::string& part, int parts);

/// Asks for local row `i` of the element that lane `l` gets next. `offsets` names the blocks' positions in their rows.
void emit_row_prefetches(const Transfers& transfers, const MatBinding& mat, const std::string& offsets);

/// Goes lane by lane, so elements of one vector may share a target.
void emit_scatters(const Transfers& transfers);

/// While all lanes are in use, each keeps its own total for a Global. These go before and after such a loop.
void emit_lane_totals(const Transfers& transfers);
void emit_fold_of_lane_totals(const Transfers& transfers);

}  // namespace weft::kernels
