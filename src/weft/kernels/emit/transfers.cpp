#include <weft/kernels/emit/transfers.hpp>

#include <weft/base/fail.hpp>
#include <weft/kernels/emit/values.hpp>
#include <weft/kernels/traversal.hpp>

namespace weft::kernels {
namespace {

// Loops with at most this many statements in all are written out.
constexpr int unroll_limit = 48;

using Usage = std::vector<char>;  // 1 for each entry of a parameter that moves

void mark(Usage& usage, const Offset& offset) {
  for (const int position : offset.positions(offset.indices())) {
    invariant(position >= 0 && position < std::ssize(usage), "a kernel stays within its parameters");
    usage[position] = 1;
  }
}

int used_count(std::span<const char> usage) { return static_cast<int>(std::ranges::count(usage, 1)); }

// Consecutive rows of a usage that are alike, and so can share a loop.
struct Run {
  int begin, end;
  std::span<const char> row;
};

std::vector<Run> runs_of(std::span<const char> usage, int row_size) {
  std::vector<Run> runs;
  for (int r = 0; r < std::ssize(usage) / row_size; ++r) {
    const auto row = usage.subspan(static_cast<std::size_t>(r) * row_size, row_size);
    if (!runs.empty() && runs.back().end == r && std::ranges::equal(row, runs.back().row)) {
      ++runs.back().end;
    } else if (used_count(row) > 0) {
      runs.push_back({r, r + 1, row});
    }
  }
  return runs;
}

void open_loop(Code& code, const char* index, const Run& run) {
  const int trips = run.end - run.begin;
  if (trips * used_count(run.row) <= unroll_limit) code.line("#pragma GCC unroll {}", trips);
  code.open("for (long {0} = {1}; {0} < {2}; ++{0})", index, run.begin, run.end);
}

std::string element_at(Frame& frame, const Bindings& bindings, const std::string& position) {
  return bindings.subset ? fmt::format("{}[{}]", frame.pointer(*bindings.subset, "const int"), position) : position;
}

void open_lane_loop(Code& code, Frame& frame, const Bindings& bindings) {
  code.open("for (long l = 0; l < count; ++l)");
  code.line("const long e = {};", element_at(frame, bindings, "first + l"));
}

// What entry `index` of an element's row in the map refers to.
std::string target_of(Frame& frame, const std::optional<MapBinding>& map, const std::string& element,
                      const std::string& index = "k") {
  if (!map) return element;
  return fmt::format("(long){}[{} * {} + {}]", frame.pointer(map->pointer, "const int"), element, map->arity,
                     map->entry ? std::to_string(*map->entry) : index);
}

void gather(Code& code, Frame& frame, int argument, ScalarType type, const DatBinding& dat, const Usage& usage) {
  frame.declare_array(code, fmt::format("in{}", argument), c_type(type, true), std::ssize(usage));
  for (const Run& run : runs_of(usage, dat.dim)) {
    open_loop(code, "k", run);
    for (int lane = 0; lane < frame.lanes(); ++lane) {
      code.line("const {}* r{} = {} + {} * {};", c_name(type), lane, frame.pointer(dat.pointer, c_name(type)),
                target_of(frame, dat.map, fmt::format("e{}", lane)), dat.dim);
    }
    for (int c = 0; c < dat.dim; ++c) {
      if (run.row[c] == 0) continue;
      std::string lanes;
      for (int lane = 0; lane < frame.lanes(); ++lane) lanes += fmt::format("{}r{}[{}]", lane > 0 ? ", " : "", lane, c);
      code.line("in{}[k * {} + {}] = ({}){{{}}};", argument, dat.dim, c, c_type(type, true), lanes);
    }
    code.close();
  }
}

void update(Code& code, Access access, const std::string& target, const std::string& value) {
  if (access == Access::min || access == Access::max)
    return code.line("{0} = s{1}({0}, {2});", target, name(access), value);
  code.line("{} {}= {};", target, access == Access::inc ? "+" : "", value);
}

void scatter(Code& code, Frame& frame, int argument, const Parameter& parameter, const DatBinding& dat,
             const std::string& element, const Usage& usage) {
  const char* type = c_name(parameter.type);
  for (const Run& run : runs_of(usage, dat.dim)) {
    open_loop(code, "k", run);
    code.line("{}* r = {} + {} * {};", type, frame.pointer(dat.pointer, type), target_of(frame, dat.map, element),
              dat.dim);
    for (int c = 0; c < dat.dim; ++c) {
      if (run.row[c] == 0) continue;
      update(code, parameter.access, fmt::format("r[{}]", c),
             fmt::format("out{}[k * {} + {}][l]", argument, dat.dim, c));
    }
    code.close();
  }
}

// Adds the blocks of local row i. `usage` has shape (row_dim, column_arity, column_dim).
void scatter_row(Code& code, Frame& frame, int argument, const MatBinding& mat, std::span<const char> usage) {
  const int block_size = mat.row_dim * mat.column_dim, width = mat.column_arity * mat.column_dim;
  const char* offset_type = mat.offset_bytes == 1 ? "unsigned char" : mat.offset_bytes == 2 ? "unsigned short" : "int";
  const bool by_rows = mat.format == MatrixFormat::scalar_rows;
  code.line("const long r = {};", target_of(frame, mat.rows, "e", "i"));
  code.line("double* const row = {}[r];", frame.pointer(mat.row_starts, "double* const"));
  if (by_rows && mat.row_dim > 1) {
    code.line("const long pitch = {} * {}[r];", mat.column_dim, frame.pointer(mat.row_lengths, "const int"));
  }
  code.line("const {}* const offsets = {} + (e * {} + i) * {};", offset_type,
            frame.pointer(mat.offsets, fmt::format("const {}", offset_type)), mat.rows.arity, mat.column_arity);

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

void scatter(Code& code, Frame& frame, const Bindings& bindings, int argument, const MatBinding& mat,
             const Usage& usage) {
  for (const Run& run : runs_of(usage, mat.row_dim * mat.column_arity * mat.column_dim)) {
    open_lane_loop(code, frame, bindings);
    open_loop(code, "i", run);
    scatter_row(code, frame, argument, mat, run.row);
    code.close();
    code.close();
  }
}

}  // namespace

void emit_gathers(Code& code, Frame& frame, const Kernel& kernel, const Bindings& bindings) {
  for (int lane = 0; lane < frame.lanes(); ++lane) {
    const std::string position = lane == 0 ? "first" : fmt::format("count > {0} ? first + {0} : end - 1", lane);
    code.line("const long e{} = {};", lane, element_at(frame, bindings, position));
  }
  const std::vector<Node> nodes = post_order(kernel.values());
  for (int argument = 0; argument < std::ssize(kernel.parameters); ++argument) {
    Usage usage(kernel.parameters[argument].size);
    for (const Node& node : nodes) {
      if (node->op == Op::load && node->number == argument) mark(usage, node->offset);
    }
    if (const auto* dat = std::get_if<DatBinding>(&bindings.parameters[argument]);
        dat != nullptr && used_count(usage) > 0) {
      gather(code, frame, argument, kernel.parameters[argument].type, *dat, usage);
    }
  }
}

void emit_scatters(Code& code, Frame& frame, const Kernel& kernel, const Bindings& bindings) {
  for (int argument = 0; argument < std::ssize(kernel.parameters); ++argument) {
    const Parameter& parameter = kernel.parameters[argument];
    Usage usage(parameter.size);
    for (const Store& store : kernel.stores) {
      if (store.argument == argument) mark(usage, store.offset);
    }
    if (used_count(usage) == 0) continue;

    const Binding& binding = bindings.parameters[argument];
    if (const auto* mat = std::get_if<MatBinding>(&binding)) {
      scatter(code, frame, bindings, argument, *mat, usage);
      continue;
    }
    open_lane_loop(code, frame, bindings);
    if (const auto* dat = std::get_if<DatBinding>(&binding)) {
      scatter(code, frame, argument, parameter, *dat, "e", usage);
    } else {
      scatter(code, frame, argument, parameter, {std::get<GlobalBinding>(binding).pointer, parameter.size}, "0", usage);
    }
    code.close();
  }
}

}  // namespace weft::kernels
