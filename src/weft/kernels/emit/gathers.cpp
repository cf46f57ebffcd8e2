#include <weft/kernels/emit/transfers.hpp>

#include <weft/kernels/emit/columns.hpp>
#include <weft/kernels/emit/interleaved.hpp>
#include <weft/kernels/emit/segments.hpp>
#include <weft/kernels/emit/shuffles.hpp>
#include <weft/kernels/emit/usage.hpp>
#include <weft/kernels/emit/values.hpp>

#include <fmt/format.h>

namespace weft::kernels {
namespace {

void gather_rows(const Transfers& to, int argument, const DatBinding& dat, const Usage& usage, bool may_unroll) {
  const ScalarType type = to.kernel.parameters[argument].type;
  const int lanes = to.frame.lanes();
  for (const Run& run : runs_of(usage, dat.dim)) {
    // Each trip is a few dozen shuffles, which are slow to compile.
    constexpr int most_unrolled_trips = 12;
    open_loop(to.code, "k", run, may_unroll && run.end - run.begin <= most_unrolled_trips);
    for (int lane = 0; lane < lanes; ++lane) {
      to.code.line("const {}* r{} = {};", c_name(type), lane, to.row_of(dat, type, fmt::format("e{}", lane)));
    }
    for (const Piece piece : pieces_of(run.row, lanes)) {
      for (int entry = piece.first; const std::string& vector : gathered(to.code, to.frame, type, piece)) {
        to.code.line("in{}[k * {} + {}] = {};", argument, dat.dim, entry++, vector);
      }
    }
    to.code.close();
  }
}

void gather(const Transfers& to, int argument, const DatBinding& dat, const Usage& usage) {
  const Parameter& parameter = to.kernel.parameters[argument];
  if (parameter.is_interleaved) return emit_interleaved_input(to, argument);
  if (to.is_contiguous(dat)) {
    return to.code.line("in{}[0] = *(const {}{}*)({});", argument, c_name(parameter.type), to.frame.lanes(),
                        to.row_of(dat, parameter.type, "e0"));
  }
  if (!moves_by_segments(to, argument, used_count(usage)))
    return gather_rows(to, argument, dat, gather_runs(to, argument, dat, usage), true);
  to.code.open("if (count == LANES)");
  gather_segments(to, argument);
  to.code.close();
  to.code.open("else");
  gather_rows(to, argument, dat, usage, false);
  to.code.close();
}

}  // namespace

void emit_input_arrays(const Transfers& transfers) {
  for_each_used<DatBinding>(
      transfers.bindings, loaded_entries(transfers.kernel), [&](int argument, const DatBinding&, const Usage& usage) {
        if (transfers.kernel.parameters[argument].is_interleaved) return;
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
