#include <weft/kernels/emit/device/block_sharing.hpp>

#include <weft/kernels/emit/updates.hpp>

#include <numeric>

namespace weft::kernels {
namespace {

// Written out, a loop has several loads under way at once.
constexpr int max_unrolled_staging_trips = 8;
constexpr int max_unrolled_reductions = 8;

}  // namespace

int piece_width(ScalarType type, int dim) { return std::gcd(dim, 16 / static_cast<int>(byte_size(type))); }

void emit_tree_reduction(Code& code, Access access, const std::string& count) {
  code.line("BARRIER;");
  code.open("for (int rest = {} / 2; rest > 0; rest /= 2)", count);
  code.line("if (THREAD_X < rest) {}", updated(access, "parts[THREAD_X]", "parts[THREAD_X + rest]"));
  code.line("BARRIER;");
  code.close();
}

BlockSharing::BlockSharing(Code& code, Frame& frame, const Kernel& kernel, const BlockBindings& bindings)
    : code_(code), frame_(frame), kernel_(kernel), bindings_(bindings) {
  for (int number = 0; number < std::ssize(bindings.arrays); ++number) {
    const BlockArray& array = bindings.arrays[number];
    if (!array.reach || bindings.reaches[*array.reach].room == 0) continue;
    const auto user = std::ranges::find(bindings.parameters, number, &BlockParameter::array);
    staged_.push_back(
        {number, array, bindings.reaches[*array.reach], kernel.parameters[user - bindings.parameters.begin()]});
  }
}

void BlockSharing::declare() const {
  for (const auto& [number, array, reach, parameter] : staged_)
    code_.line("SHARED {} staged{}[{}];", c_name(parameter.type), number, array.dim * reach.pitch);
  for (std::size_t k = 0; k < kernel_.parameters.size(); ++k) {
    if (bindings_.arrays[bindings_.parameters[k].array].is_global && kernel_.parameters[k].access != Access::read)
      return code_.line("SHARED double parts[ELEMENTS];");
  }
}

void BlockSharing::open_pieces(const Staged& staged, int width) const {
  const int per_row = staged.array.dim / width, pieces = staged.reach.room * per_row;
  const int trips = (pieces - 1) / bindings_.elements + 1;
  code_.line("#pragma unroll {}", std::min(trips, max_unrolled_staging_trips));
  code_.open("for (int trip = 0; trip < {}; ++trip){}", trips,
             pieces % bindings_.elements == 0 ? "" : fmt::format(" if (trip * ELEMENTS + l < {})", pieces));
  code_.line("const int n = trip * ELEMENTS + l, row = n / {0}, c = n % {0} * {1};", per_row, width);
  code_.line("const int target = {}[(int64)block * {} + row];", frame_.pointer(staged.reach.targets, "const int"),
             staged.reach.room);
}

void BlockSharing::stage() const {
  for (const Staged& staged : staged_) {
    const auto& [number, array, reach, parameter] = staged;
    if (parameter.access != Access::read) {
      code_.line("for (int n = l; n < {}; n += ELEMENTS) staged{}[n] = {};", array.dim * reach.pitch, number,
                 neutral_literal(parameter.access, parameter.type));
      continue;
    }
    // A branch round the load would make each trip wait for the last.
    const int width = piece_width(parameter.type, array.dim);
    const std::string piece = c_name(parameter.type) + (width > 1 ? std::to_string(width) : "");
    open_pieces(staged, width);
    code_.line("const {0} piece = *(GLOBAL const {0}*)(p{1} + (int64)(target < 0 ? 0 : target) * {2} + c);", piece,
               array.pointer, array.dim);
    for (int k = 0; k < width; ++k) {
      code_.line("staged{}[(c + {}) * {} + row] = piece{};", number, k, reach.pitch,
                 width > 1 ? fmt::format(".{}", "xyzw"[k]) : "");
    }
    code_.close();
  }
  if (!staged_.empty()) code_.line("BARRIER;");
}

void BlockSharing::write_back() const {
  for (const Staged& staged : staged_) {
    const auto& [number, array, reach, parameter] = staged;
    if (parameter.access == Access::read) continue;
    open_pieces(staged, 1);
    const std::string place = fmt::format("p{}[(int64)target * {} + c]", array.pointer, array.dim),
                      value = fmt::format("staged{}[c * {} + row]", number, reach.pitch);
    code_.line("if (target >= 0) {}", parameter.access == Access::inc ? fmt::format("ADD_ALONE(&{}, {});", place, value)
                                                                      : updated(parameter.access, place, value));
    code_.close();
  }
}

// Doubles hold every int and float exactly.
void BlockSharing::reduce(int argument, const Usage& usage) const {
  const Parameter& parameter = kernel_.parameters[argument];
  const std::string neutral = neutral_literal(parameter.access, parameter.type);
  const std::string partial = fmt::format(
      "p{}[(int64)block * {} + w]", bindings_.arrays[bindings_.parameters[argument].array].pointer, parameter.size);
  if (used_count(usage) < parameter.size)
    code_.line("if (THREAD_X == 0) for (int w = 0; w < {}; ++w) {} = {};", parameter.size, partial, neutral);
  for (const Run& run : runs_of(usage, 1)) {
    if (parameter.size <= max_unrolled_reductions) code_.line("#pragma unroll");
    code_.open("for (int w = {}; w < {}; ++w)", run.begin, run.end);
    code_.line("if (member == 0) parts[l] = e >= 0 ? {} : {};", frame_.entry(fmt::format("out{}", argument), "w"),
               neutral);
    emit_tree_reduction(code_, parameter.access, "ELEMENTS");
    code_.line("if (THREAD_X == 0) {} = parts[0];", partial);
    code_.close();
  }
}

}  // namespace weft::kernels
