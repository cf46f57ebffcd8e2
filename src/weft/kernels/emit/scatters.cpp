#include <weft/kernels/emit/transfers.hpp>

#include <weft/kernels/emit/columns.hpp>
#include <weft/kernels/emit/interleaved.hpp>
#include <weft/kernels/emit/segments.hpp>
#include <weft/kernels/emit/shuffles.hpp>
#include <weft/kernels/emit/updates.hpp>
#include <weft/kernels/emit/usage.hpp>
#include <weft/kernels/emit/values.hpp>
#include <weft/kernels/reduction.hpp>

namespace weft::kernels {
namespace {

constexpr std::size_t max_lane_by_lane_bytes = 20 << 10;

bool compares(Access access) { return access == Access::min || access == Access::max; }

void open_lane_loop(const Transfers& to) {
  to.code.open("for (long l = 0; l < count; ++l)");
  to.code.line("const long e = {};", to.element_at("first + l"));
}

// Moves lane l of `array` to the targets of `element`.
void scatter_lane(const Transfers& to, int argument, const DatBinding& dat, const char* array,
                  const std::string& element, const Usage& usage, bool may_unroll = true) {
  const Parameter& parameter = to.kernel.parameters[argument];
  for (const Run& run : runs_of(usage, dat.dim)) {
    open_loop(to.code, "k", run, may_unroll);
    to.code.line("{}* r = {};", c_name(parameter.type), to.row_of(dat, parameter.type, element));
    for (int c = 0; c < dat.dim; ++c) {
      if (run.row[c] == 0) continue;
      to.code.line("{}", updated(parameter.access, fmt::format("r[{}]", c),
                                 fmt::format("{}{}[k * {} + {}][l]", array, argument, dat.dim, c)));
    }
    to.code.close();
  }
}

// A flux that one cell gains and the other loses is transposed once, if the second cell subtracts it.
bool is_subtracted(const Kernel& kernel, int argument, int first, int width) {
  const auto is_negation = [&](const Store& store) {
    const int entry = store.offset.constant;
    return store.argument == argument && entry >= first && entry < first + width && store.value->op == Op::negate;
  };
  return kernel.parameters[argument].access == Access::inc &&
         std::ranges::count_if(kernel.stores, is_negation) == width;
}

void scatter_piece(const Transfers& to, int argument, const DatBinding& dat, int row, Piece piece) {
  const auto [access, size, type, is_interleaved] = to.kernel.parameters[argument];
  const int first = row * dat.dim + piece.first;
  const bool subtracts = is_subtracted(to.kernel, argument, first, piece.width);
  const char* operation = subtracts ? "-=" : access == Access::inc ? "+=" : "=";
  std::vector<std::string> vectors(piece.width);
  for (int k = 0; k < piece.width; ++k)
    vectors[k] = fmt::format("{}out{}[{}]", subtracts ? "-" : "", argument, first + k);
  vectors = transposed(to.code, to.frame, type, vectors);

  const int width = to.is_contiguous(dat) ? to.frame.lanes() : piece.width;
  for (int lane = 0; lane < to.frame.lanes(); lane += width / piece.width) {
    const int k = lane % piece.width;
    to.code.line("*({}{}*)({} + {}) {} {};", c_name(type), width > 1 ? std::to_string(width) : "",
                 to.row_of(dat, type, fmt::format("e{}", lane), std::to_string(row)), piece.first, operation,
                 lanes_of(vectors[k], lane - k, width));
  }
}

void scatter_rows(const Transfers& to, int argument, const DatBinding& dat, const Usage& usage) {
  if (used_count(usage) == 0) return;
  if (!to.all_lanes || compares(to.kernel.parameters[argument].access)) {
    open_lane_loop(to);
    scatter_lane(to, argument, dat, "out", "e", usage);
    return to.code.close();
  }
  for (const Run& run : runs_of(usage, dat.dim)) {
    for (int row = run.begin; row < run.end; ++row) {
      for (const Piece piece : pieces_of(run.row, to.frame.lanes())) {
        scatter_piece(to, argument, dat, row, piece);
      }
    }
  }
}

void scatter_dat(const Transfers& to, int argument, const DatBinding& dat, const Usage& usage) {
  if (to.kernel.parameters[argument].is_interleaved) {
    for (const Run& run : runs_of(usage, 1)) emit_interleaved_output(to, argument, run.begin, run.end);
    return;
  }
  if (!moves_by_segments(to, argument, used_count(usage)))
    return scatter_rows(to, argument, dat, to.is_contiguous(dat) ? usage : scatter_runs(to, argument, dat, usage));
  to.code.open("if (count == LANES)");
  scatter_segments(to, argument);
  to.code.close();
  to.code.open("else for (long l = 0; l < count; ++l)");
  scatter_lane(to, argument, dat, "out", to.element_at("(first + l)"), usage, false);
  to.code.close();
}

// Minima and maxima are taken in double precision, like all that is not arithmetic.
ScalarType total_type(const Parameter& parameter) {
  return compares(parameter.access) ? ScalarType::float64 : parameter.type;
}

void scatter_global(const Transfers& to, int argument, const GlobalBinding& global, const Usage& usage) {
  const Parameter& parameter = to.kernel.parameters[argument];
  if (!to.all_lanes) {
    open_lane_loop(to);
    scatter_lane(to, argument, {global.pointer, parameter.size}, "out", "0", usage);
    return to.code.close();
  }
  for (int entry = 0; entry < parameter.size; ++entry) {
    if (usage[entry] == 0) continue;
    const Value total{fmt::format("total{}[{}]", argument, entry), total_type(parameter), true};
    const Value result{fmt::format("out{}[{}]", argument, entry), parameter.type, true};
    to.code.line("{} = {};", total.text, applied(combining_op(parameter.access), {total, result}, total.type));
  }
}

// Adds the blocks of local row i. `usage` has shape (row_dim, column_arity, column_dim).
void scatter_row(const Transfers& to, int argument, const MatBinding& mat, std::span<const char> usage) {
  Code& code = to.code;
  Frame& frame = to.frame;
  const int block_size = mat.row_dim * mat.column_dim, width = mat.column_arity * mat.column_dim;
  const bool by_rows = mat.format == MatrixFormat::scalar_rows;
  const std::string offsets = frame.pointer(mat.offsets, fmt::format("const {}", offset_type(mat.offset_bytes)));
  if (to.bindings.subset && block_size == 1) emit_row_prefetches(to, mat, offsets);
  code.line("const long r = {};", to.target_of(mat.rows, "e", "i"));
  code.line("double* const row = {}[r];", frame.pointer(mat.row_starts, "double* const"));
  if (by_rows && mat.row_dim > 1) {
    code.line("const long pitch = {} * {}[r];", mat.column_dim, frame.pointer(mat.row_lengths, "const int"));
  }
  code.line("const {}* const offsets = {} + (e * {} + i) * {};", offset_type(mat.offset_bytes), offsets, mat.rows.arity,
            mat.column_arity);

  Usage by_block(usage.size());  // (column_arity, row_dim, column_dim)
  for (int k = 0; k < std::ssize(usage); ++k) {
    by_block[k % width / mat.column_dim * block_size + k / width * mat.column_dim + k % mat.column_dim] = usage[k];
  }
  for (const Run& run : runs_of(by_block, block_size)) {
    open_loop(code, "j", run);
    code.line("double* const block = row + (long)offsets[j] * {};", by_rows ? mat.column_dim : block_size);
    for (int k = 0; k < block_size; ++k) {
      if (run.row[k] == 0) continue;
      const int a = k / mat.column_dim, b = k % mat.column_dim;
      const std::string place = !by_rows ? std::to_string(b * mat.row_dim + a)
                                : a == 0 ? std::to_string(b)
                                         : fmt::format("{} * pitch + {}", a, b);
      code.line("block[{}] += out{}[i * {} + j * {} + {}][l];", place, argument, mat.row_dim * width, mat.column_dim,
                a * width + b);
    }
    code.close();
  }
}

void scatter_matrix(const Transfers& to, int argument, const MatBinding& mat, const Usage& usage) {
  for (const Run& run : runs_of(usage, mat.row_dim * mat.column_arity * mat.column_dim)) {
    // A large tensor is read once from the outer caches, and not once for each lane.
    const bool is_large = usage.size() * to.frame.lanes() * sizeof(double) > max_lane_by_lane_bytes;
    if (is_large) open_loop(to.code, "i", run);
    open_lane_loop(to);
    if (!is_large) open_loop(to.code, "i", run);
    scatter_row(to, argument, mat, run.row);
    to.code.close();
    to.code.close();
  }
}

}  // namespace

void emit_scatters(const Transfers& transfers) {
  const std::vector<Usage> usages = stored_entries(transfers.kernel);
  for (int argument = 0; argument < std::ssize(usages); ++argument) {
    if (used_count(usages[argument]) == 0) continue;
    const Binding& binding = transfers.bindings.parameters[argument];
    if (const auto* mat = std::get_if<MatBinding>(&binding)) {
      scatter_matrix(transfers, argument, *mat, usages[argument]);
    } else if (const auto* dat = std::get_if<DatBinding>(&binding)) {
      scatter_dat(transfers, argument, *dat, usages[argument]);
    } else {
      scatter_global(transfers, argument, std::get<GlobalBinding>(binding), usages[argument]);
    }
  }
}

void emit_lane_totals(const Transfers& transfers) {
  for_each_used<GlobalBinding>(
      transfers.bindings, stored_entries(transfers.kernel), [&](int argument, const GlobalBinding&, const Usage&) {
        const Parameter& parameter = transfers.kernel.parameters[argument];
        const ScalarType type = total_type(parameter);
        const std::string start = converted({neutral_literal(parameter.access, type), type, false}, type, true);
        transfers.frame.declare_array(transfers.code, fmt::format("total{}", argument), c_type(type, true),
                                      parameter.size);
        for (int entry = 0; entry < parameter.size; ++entry)
          transfers.code.line("total{}[{}] = {};", argument, entry, start);
      });
}

void emit_fold_of_lane_totals(const Transfers& transfers) {
  for_each_used<GlobalBinding>(transfers.bindings, stored_entries(transfers.kernel),
                               [&](int argument, const GlobalBinding& global, const Usage& usage) {
                                 transfers.code.line("#pragma GCC unroll {}", transfers.frame.lanes());
                                 transfers.code.open("for (long l = 0; l < LANES; ++l)");
                                 scatter_lane(transfers, argument, {global.pointer, static_cast<int>(usage.size())},
                                              "total", "0", usage);
                                 transfers.code.close();
                               });
}

}  // namespace weft::kernels
