#include <weft/kernels/emit/sweeps.hpp>

#include <weft/kernels/emit/prelude.hpp>
#include <weft/kernels/emit/sweep_points.hpp>

namespace weft::kernels {
namespace {

constexpr const char* sweep_types = R"(typedef REAL vloose __attribute__((vector_size(sizeof(vreal)), aligned(4)));
typedef unsigned char vpacked8 __attribute__((vector_size(LANES), aligned(1)));
typedef unsigned short vpacked16 __attribute__((vector_size(2 * LANES), aligned(2)));
#define CONVERT __builtin_convertvector
typedef struct { int row, column, point; double weight; } corner;
INLINE unsigned lanes_between(int lo, int hi) {
  return (hi >= LANES ? ~0u : hi > 0 ? ~(~0u << hi) : 0) & (lo > 0 ? ~0u << lo : ~0u);
})";

/// Writes the loop along some rows.
class RowWriter {
 public:
  RowWriter(HostPointWriter points, const Sweep& sweep, const SweepArrays& arrays, const Shift& copies, int lanes)
      : points_(std::move(points)), sweep_(sweep), arrays_(arrays), lanes_(lanes), width_(copies[2] * lanes) {
    for (int i = 0; i < copies[0]; ++i) {
      for (int j = 0; j < copies[1]; ++j) {
        for (int k = 0; k < copies[2]; ++k) copies_.push_back({i, j, k * lanes});
      }
    }
  }

  void write(Code& code, int depth, bool prefetch) {
    Code body(depth + 1);
    points_.open_table(body);
    if (prefetch) write_prefetches(body);
    for (const Value& value : points_.write_copies(body, sweep_, copies_))
      results_.push_back(converted(value, arrays_.real, true));
    body.open("if (__builtin_expect(z >= z0 && z + {} <= z1, 1))", width_);
    write_stores(body, false);
    body.close();
    body.open("else");
    write_stores(body, true);
    body.close();
    points_.declare_rows(code);
    code.open("for (long z = z0 & -LANES; z < z1; z += {})", width_);
    code.append(body);
    code.close();
  }

 private:
  void write_stores(Code& code, bool is_partial) {
    auto result = results_.begin();
    for (const Shift& copy : copies_) {
      for (const Assignment& store : sweep_.stores) {
        const std::string to = points_.address(store.array, copy), &value = *result++;
        const std::string range = fmt::format("z0 - z - {0}, z1 - z - {0}", copy[2]);
        if (const int bits = arrays_.arrays[store.array].packed_bits; bits != 0) {
          write_packed_store(code, store.array, bits, to, value, is_partial ? range : "");
        } else if (is_partial) {
          // Other threads may be writing the other lanes, so those must not even be stored unchanged.
          code.line("store_{}({}, {}, lanes_between({}));", c_name(arrays_.real), value, to, range);
        } else {
          code.line("*(vreal*)({}) = {};", to, value);
        }
      }
    }
  }

  void write_packed_store(Code& code, int array, int bits, const std::string& to, const std::string& value,
                          const std::string& range) {
    code.open("");
    code.line("const vint codes = CONVERT({}, vint);", value);
    if (range.empty()) {
      code.line("signs{} |= codes;", array);
      code.line("*(vpacked{0}*)({1}) = CONVERT(CONVERT(codes, vpacked16), vpacked{0});", bits, to);
    } else {
      code.line("const vmask wanted = mask_of(lanes_between({}));", range);
      code.line("signs{} |= codes & CONVERT(wanted, vint);", array);
      code.line("for (int l = 0; l < LANES; ++l) if (wanted[l]) ({})[l] = codes[l];", to);
    }
    code.close();
  }

  // The rows that the next pass of this loop will need, and this one does not.
  void write_prefetches(Code& code) {
    Footprints used = footprints(values_of(sweep_.stores));
    for (const Assignment& store : sweep_.stores) used[store.array].insert(Shift{});
    const Shift onwards{0, copies_.back()[1] + 1, 0};
    for (const auto& [array, shifts] : used) {
      if (arrays_.arrays[array].axes != all_axes || arrays_.layouts[array].planes != 0) continue;
      std::set<Shift> rows;
      for (const Shift& copy : copies_) {
        if (copy[2] * byte_size(arrays_.real) % 64 != 0) continue;
        for (const Shift& shift : shifts) rows.insert(plus(copy, {shift[0], shift[1], 0}));
      }
      for (const Shift& row : rows) {
        const Shift next = plus(row, onwards);
        if (!rows.contains(next)) code.line("__builtin_prefetch({});", points_.address(array, next));
      }
    }
  }

  HostPointWriter points_;
  const Sweep& sweep_;
  const SweepArrays& arrays_;
  int lanes_, width_;
  std::vector<Shift> copies_;
  std::vector<std::string> results_;
};

}  // namespace

std::string emit_sweep_prelude(const Target& target, ScalarType real) {
  const bool is_single = real == ScalarType::float32;
  Code code;
  code.line("{}", sweep_types);
  code.line("#define ALIGN(low, high, count) \\");
  code.line(R"(  ({{ vreal v; __asm__("valign{} %3, %1, %2, %0" : "=v"(v) : "v"(low), "v"(high), "n"(count)); v; }}))",
            is_single ? 'd' : 'q');
  return emit_vector_prelude(target, real) + emit_mask_prelude(real) + code.text();
}

std::string emit_sweep(const std::string& name, const Sweep& sweep, const SweepArrays& arrays,
                       const Unrolling& unrolling, const Target& target) {
  const int lanes = lanes_of(target, arrays.real);
  Frame frame(lanes);
  Code code(1);
  HostPointWriter points(frame, arrays, unrolling.shuffles && target.name == "avx512");
  points.declare_box(code);
  const std::vector<Node> roots = values_of(sweep.stores);
  const NodeMap<Variation> varies = variations(roots, arrays.arrays);
  std::vector<Node> weights;
  for (const Node& node : post_order(roots)) {
    if (varies.at(node).axes == 0) points.write(code, node);
    if (node->op == Op::literal && node->type != ScalarType::boolean) weights.push_back(node);
  }
  if (std::ssize(weights) > vector_registers(target) / 2) points.tabulate(code, weights);
  const auto is_packed = [&](const Assignment& store) { return arrays.arrays[store.array].packed_bits != 0; };
  for (const Assignment& store : sweep.stores) {
    if (is_packed(store)) code.line("vint signs{} = {{0}};", store.array);
  }

  const auto [planes, rows, vectors] = unrolling.copies;
  const int piece = unrolling.piece != 0 ? unrolling.piece : 1 << 30;
  code.open("for (long x = begin; x < end; x += {})", planes);
  code.open("for (long piece = row_begin & -LANES; piece < row_end; piece += {})", piece);
  code.line(
      "const long z0 = piece > row_begin ? piece : row_begin, z1 = piece + {0} < row_end ? piece + {0} : row_end;",
      piece);
  code.open("for (long y = y0; y < y1; y += {})", rows);
  if (planes * rows > 1) {
    code.open("if (x + {} > end || y + {} > y1)", planes, rows);
    code.line("const long x2 = x, x3 = x + {0} < end ? x + {0} : end, y2 = y, y3 = y + {1} < y1 ? y + {1} : y1;",
              planes, rows);
    code.open("for (long x = x2; x < x3; ++x) for (long y = y2; y < y3; ++y)");
    RowWriter(points, sweep, arrays, {1, 1, vectors}, lanes).write(code, 6, false);
    code.close();
    code.line("continue;");
    code.close();
  }
  RowWriter(points, sweep, arrays, unrolling.copies, lanes).write(code, 4, unrolling.prefetch);
  code.close();
  code.close();
  code.close();

  for (const Assignment& store : sweep.stores) {
    if (is_packed(store))
      code.line("for (int l = 0; l < LANES; ++l) if (signs{}[l] < 0) {}", store.array, points.fault(store.array));
  }
  return frame.function(name, code);
}

}  // namespace weft::kernels
