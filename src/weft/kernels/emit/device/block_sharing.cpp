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
  for (int array = 0; array < std::ssize(bindings.arrays); ++array) {
    if (const std::optional<Staged> staged = staging_of(array)) staged_.push_back(*staged);
  }
}

std::optional<BlockSharing::Staged> BlockSharing::staging_of(int array) const {
  Staged staged{array, bindings_.arrays[array], bindings_.room_of(bindings_.arrays[array])};
  if (staged.room == 0) return std::nullopt;
  const std::vector<Usage> stored = stored_entries(kernel_);
  for (std::size_t k = 0; k < kernel_.parameters.size(); ++k) {
    const auto [access, size, type, is_interleaved] = kernel_.parameters[k];
    if (bindings_.parameters[k].array != array) continue;
    staged.type = type;
    staged.is_loaded |=
        staged.array.stages_own_rows ? access != Access::write || used_count(stored[k]) < size : access == Access::read;
    if (access != Access::read) staged.result = staged.array.stages_own_rows ? Access::write : access;
  }
  return staged;
}

void BlockSharing::declare() const {
  for (const Staged& staged : staged_)
    code_.line("SHARED {} staged{}[{}];", c_name(staged.type), staged.number,
               staged.array.dim * (staged.room + staging_margin));
  for (std::size_t k = 0; k < kernel_.parameters.size(); ++k) {
    if (bindings_.arrays[bindings_.parameters[k].array].is_global && kernel_.parameters[k].access != Access::read)
      return code_.line("SHARED double parts[ELEMENTS];");
  }
}

void BlockSharing::open_pieces(const Staged& staged, int width) const {
  const int per_row = staged.array.dim / width, pieces = staged.room * per_row;
  const int trips = (pieces - 1) / bindings_.elements + 1;
  code_.line("#pragma unroll {}", std::min(trips, max_unrolled_staging_trips));
  code_.open("for (int trip = 0; trip < {}; ++trip){}", trips,
             pieces % bindings_.elements == 0 ? "" : fmt::format(" if (trip * ELEMENTS + l < {})", pieces));
  code_.line("const int n = trip * ELEMENTS + l, row = n / {0}, c = n % {0} * {1};", per_row, width);
  if (const auto list = staged.array.reach ? bindings_.reaches[*staged.array.reach].targets : bindings_.members) {
    code_.line("const int target = {}[(int64)block * {} + row];", frame_.pointer(*list, "const int"), staged.room);
  } else {
    code_.line("const int target = row < element_count - block * ELEMENTS ? block * ELEMENTS + row : -1;");
  }
}

void BlockSharing::stage() const {
  for (const Staged& staged : staged_) {
    const auto& [number, array, room, type, is_loaded, result] = staged;
    const int pitch = room + staging_margin;
    if (result && reduces(*result))
      code_.line("for (int n = l; n < {}; n += ELEMENTS) staged{}[n] = {};", array.dim * pitch, number,
                 neutral_literal(*result, type));
    if (!is_loaded) continue;
    // A branch round the load would make each trip wait for the last, so spare places take a row that no other block
    // changes.
    const int width = piece_width(type, array.dim);
    const std::string piece = c_name(type) + (width > 1 ? std::to_string(width) : "");
    open_pieces(staged, width);
    code_.line("const {0} piece = *(GLOBAL const {0}*)(p{1} + (int64)(target < 0 ? {2} : target) * {3} + c);", piece,
               array.pointer, array.stages_own_rows ? "first" : "0", array.dim);
    for (int k = 0; k < width; ++k)
      code_.line("staged{}[(c + {}) * {} + row] = piece{};", number, k, pitch,
                 width > 1 ? fmt::format(".{}", "xyzw"[k]) : "");
    code_.close();
  }
  if (!staged_.empty()) code_.line("BARRIER;");
}

void BlockSharing::write_back() const {
  const auto changes_own_rows = [](const Staged& staged) { return staged.array.stages_own_rows && staged.result; };
  if (std::ranges::any_of(staged_, changes_own_rows)) code_.line("BARRIER;");
  for (const Staged& staged : staged_) {
    if (!staged.result) continue;
    open_pieces(staged, 1);
    const std::string place = fmt::format("p{}[(int64)target * {} + c]", staged.array.pointer, staged.array.dim),
                      value = fmt::format("staged{}[c * {} + row]", staged.number, staged.room + staging_margin);
    code_.line("if (target >= 0) {}", staged.result == Access::inc ? fmt::format("ADD_ALONE(&{}, {});", place, value)
                                                                   : updated(*staged.result, place, value));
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
