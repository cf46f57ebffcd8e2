#include <weft/kernels/emit/transfers.hpp>

#include <weft/kernels/emit/shuffles.hpp>
#include <weft/kernels/emit/usage.hpp>
#include <weft/kernels/emit/values.hpp>

#include <fmt/format.h>

namespace weft::kernels {
namespace {

// A vector for each entry of a piece of the rows `r<l>`.
std::vector<std::string> gathered(const Transfers& to, ScalarType type, Piece piece) {
  std::vector<std::string> vectors;
  for (int first_lane = 0; first_lane < piece.width; ++first_lane) {
    std::vector<std::string> loads;
    for (int lane = first_lane; lane < to.frame.lanes(); lane += piece.width) {
      loads.push_back(piece.width == 1
                          ? fmt::format("r{}[{}]", lane, piece.first)
                          : fmt::format("*(const {}{}*)(r{} + {})", c_name(type), piece.width, lane, piece.first));
    }
    if (piece.width == 1) return {fmt::format("({}){{{}}}", c_type(type, true), fmt::join(loads, ", "))};
    vectors.push_back(joined(loads, piece.width));
  }
  return transposed(to.code, to.frame, type, vectors);
}

void gather(const Transfers& to, int argument, const DatBinding& dat, const Usage& usage) {
  const ScalarType type = to.kernel.parameters[argument].type;
  const int lanes = to.frame.lanes();
  to.frame.declare_array(to.code, fmt::format("in{}", argument), c_type(type, true), std::ssize(usage));
  if (to.is_contiguous(dat)) {
    return to.code.line("in{}[0] = *(const {}{}*)({});", argument, c_name(type), lanes, to.row_of(dat, type, "e0"));
  }
  // Loading into the upper half of a register is free, while a shuffle between halves is not.
  const int max_width = getenv("GW") ? atoi(getenv("GW")) : type == ScalarType::float64 ? std::max(2, lanes / 2) : std::min(4, lanes);
  for (const Run& run : runs_of(usage, dat.dim)) {
    open_loop(to.code, "k", run);
    for (int lane = 0; lane < lanes; ++lane) {
      to.code.line("const {}* r{} = {};", c_name(type), lane, to.row_of(dat, type, fmt::format("e{}", lane)));
    }
    for (const Piece piece : pieces_of(run.row, max_width)) {
      for (int entry = piece.first; const std::string& vector : gathered(to, type, piece)) {
        to.code.line("in{}[k * {} + {}] = {};", argument, dat.dim, entry++, vector);
      }
    }
    to.code.close();
  }
}

}  // namespace

void emit_gathers(const Transfers& transfers) {
  const std::vector<Usage> usages = loaded_entries(transfers.kernel);
  for (int argument = 0; argument < std::ssize(usages); ++argument) {
    const auto* dat = std::get_if<DatBinding>(&transfers.bindings.parameters[argument]);
    if (dat != nullptr && used_count(usages[argument]) > 0) gather(transfers, argument, *dat, usages[argument]);
  }
}

}  // namespace weft::kernels
