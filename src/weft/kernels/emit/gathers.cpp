#include <weft/kernels/emit/transfers.hpp>

#include <weft/kernels/emit/columns.hpp>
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
  if (to.is_contiguous(dat)) {
    return to.code.line("in{}[0] = *(const {}{}*)({});", argument, c_name(type), lanes, to.row_of(dat, type, "e0"));
  }
  const Usage scattered = gather_runs(to, argument, dat, usage);
  for (const Run& run : runs_of(scattered, dat.dim)) {
    // Each trip is a few dozen shuffles, which are slow to compile.
    constexpr int most_unrolled_trips = 12;
    open_loop(to.code, "k", run, run.end - run.begin <= most_unrolled_trips);
    for (int lane = 0; lane < lanes; ++lane) {
      to.code.line("const {}* r{} = {};", c_name(type), lane, to.row_of(dat, type, fmt::format("e{}", lane)));
    }
    for (const Piece piece : pieces_of(run.row, lanes)) {
      for (int entry = piece.first; const std::string& vector : gathered(to, type, piece)) {
        to.code.line("in{}[k * {} + {}] = {};", argument, dat.dim, entry++, vector);
      }
    }
    to.code.close();
  }
}

}  // namespace

void emit_input_arrays(const Transfers& transfers) {
  for_each_used<DatBinding>(
      transfers.bindings, loaded_entries(transfers.kernel), [&](int argument, const DatBinding&, const Usage& usage) {
        const std::string type = c_type(transfers.kernel.parameters[argument].type, true);
        transfers.frame.declare_array(transfers.code, fmt::format("in{}", argument), type, std::ssize(usage));
      });
}

void emit_gathers(const Transfers& transfers) {
  for_each_used<DatBinding>(
      transfers.bindings, loaded_entries(transfers.kernel),
      [&](int argument, const DatBinding& dat, const Usage& usage) { gather(transfers, argument, dat, usage); });
}

}  // namespace weft::kernels
