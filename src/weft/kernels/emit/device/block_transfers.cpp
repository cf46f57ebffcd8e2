#include <weft/kernels/emit/device/block_transfers.hpp>

#include <weft/kernels/emit/device/block_sharing.hpp>
#include <weft/kernels/emit/updates.hpp>

namespace weft::kernels {
namespace {

// An array stays in registers only if all loops over it are written out, which is hopeless for a longer one.
constexpr int max_unrolled_entries = 128;
constexpr std::size_t max_separate_runs = 8;

std::string numbered(const char* name, int number) { return name + std::to_string(number); }

}  // namespace

BlockTransfers::BlockTransfers(Code& code, Frame& frame, const Kernel& kernel, const BlockBindings& bindings,
                               const TeamSchedule* teams, bool uses_scratch)
    : code_(code),
      frame_(frame),
      kernel_(kernel),
      bindings_(bindings),
      places_(frame, kernel, bindings),
      teams_(teams),
      uses_scratch_(uses_scratch),
      loaded_(loaded_entries(kernel)),
      stored_(stored_entries(kernel)) {
  // The first mention of a pointer fixes its type, so those to what is changed come first.
  for (const bool changes : {true, false}) {
    for (int k = 0; k < std::ssize(kernel.parameters); ++k) {
      const Parameter& parameter = kernel.parameters[k];
      if ((parameter.access != Access::read) != changes) continue;
      const char* type = changes && places_.array_of(k).is_global ? "double" : c_name(parameter.type);
      frame.pointer(places_.array_of(k).pointer, fmt::format("{}{}", changes ? "" : "const ", type));
    }
  }
}

std::map<int, int> BlockTransfers::globals() const {
  std::map<int, int> pointers;
  for (int k = 0; k < std::ssize(kernel_.parameters); ++k) {
    if (places_.array_of(k).is_global) pointers[k] = places_.array_of(k).pointer;
  }
  return pointers;
}

BlockTransfers::Way BlockTransfers::way_of(int argument) const {
  const BlockArray& array = places_.array_of(argument);
  if (array.is_global) return Way::reduced;
  return array.reach && !array.is_atomic && !kernel_.parameters[argument].is_interleaved ? Way::in_turns : Way::at_once;
}

std::vector<int> BlockTransfers::results(Way way) const {
  std::vector<int> arguments;
  for (int k = 0; k < std::ssize(kernel_.parameters); ++k) {
    if (used_count(stored_[k]) > 0 && way_of(k) == way) arguments.push_back(k);
  }
  return arguments;
}

// A team shares them out, unless one member has to do them `alone`.
void BlockTransfers::for_entries(const Usage& usage, const Entry& entry, bool alone) const {
  const bool unrolls = teams_ == nullptr && std::ssize(usage) <= max_unrolled_entries;
  std::vector<Run> runs = runs_of(usage, 1);
  std::string is_unused;
  if (!unrolls && runs.size() > max_separate_runs) {
    runs = {{runs.front().begin, runs.back().end}};
    is_unused = fmt::format("T[{} + w] == 0", frame_.table_start(Table({usage.begin(), usage.end()})));
  }
  for (const Run& run : runs) {
    if (unrolls) code_.line("#pragma unroll");
    if (teams_ == nullptr || alone) {
      code_.open("{}for (int w = {}; w < {}; ++w)", teams_ != nullptr ? "if (member == 0) " : "", run.begin, run.end);
    } else {
      frame_.open_team_loop(code_, run.begin, run.end, true);
    }
    if (!is_unused.empty()) code_.line("if ({}) continue;", is_unused);
    entry("w");
    code_.close();
  }
}

// Empty seats repeat the block's first element, so they read and compute nothing harmful.
void BlockTransfers::declare_elements() const {
  code_.line("const int block = first_block + BLOCK_X, l = {}, member = {};",
             teams_ != nullptr ? "THREAD_X % ELEMENTS" : "THREAD_X", teams_ != nullptr ? "THREAD_X / ELEMENTS" : "0");
  if (bindings_.members) {
    const std::string element = places_.table_entry(*bindings_.members, "int", 1, "0");
    code_.line("const int first = p{}[(int64)block * ELEMENTS], e = {};", *bindings_.members, element);
  } else {
    code_.line("const int first = block * ELEMENTS, e = l < element_count - first ? first + l : -1;");
  }
  code_.line("const int own = e >= 0 ? e : first;");
  // What is looked up before the first barrier arrives together with the staged data.
  if (bindings_.turns) {
    code_.line("const int own_turn = {};", places_.table_entry(bindings_.turns->turns, "unsigned short", 1, "0"));
    code_.line("const int turn_count = {}[block];", frame_.pointer(bindings_.turns->counts, "const int"));
  }
  for (int r = 0; r < std::ssize(bindings_.reaches); ++r) {
    const BlockReach& reach = bindings_.reaches[r];
    if (reach.room == 0) continue;
    frame_.declare_array(code_, numbered("places", r), "int", reach.columns);
    for_entries(Usage(reach.columns, 1), [&](const std::string& w) {
      code_.line("places{}[{}] = {};", r, w, places_.table_entry(reach.places, "unsigned short", reach.columns, w));
    });
  }
}

void BlockTransfers::declare() const {
  if (teams_ != nullptr) {
    const std::int64_t values = std::max<std::int64_t>(1, teams_->values) * bindings_.elements;
    if (uses_scratch_) {
      code_.line("GLOBAL double* const arena = {} + (int64)BLOCK_X * {};", frame_.pointer(bindings_.scratch, "double"),
                 values);
    } else {
      code_.line("SHARED double arena[{}];", values);
    }
  }
  for (int k = 0; k < std::ssize(kernel_.parameters); ++k) {
    const Parameter& parameter = kernel_.parameters[k];
    const auto declare_array = [&](const char* name, std::vector<std::int64_t> TeamSchedule::* places) {
      if (teams_ != nullptr)
        return frame_.declare_in_arena(code_, numbered(name, k), c_name(parameter.type), (teams_->*places)[k]);
      frame_.declare_array(code_, numbered(name, k), c_name(parameter.type), parameter.size);
    };
    if (used_count(stored_[k]) > 0) declare_array("out", &TeamSchedule::output_places);
    if (used_count(loaded_[k]) == 0 || places_.array_of(k).is_global) continue;
    if (parameter.is_interleaved) {
      code_.line("GLOBAL const {}* const in{} = &{};", c_name(parameter.type), k, places_.of(k, "0"));
      frame_.set_stride(numbered("in", k), std::to_string(device_lanes));
    } else {
      declare_array("in", &TeamSchedule::input_places);
    }
  }
}

// A row that is the element's own, or only read, moves in pieces of up to 16 bytes.
void BlockTransfers::move_in_pieces(int argument, bool is_result) const {
  const Parameter& parameter = kernel_.parameters[argument];
  const Usage& usage = (is_result ? stored_ : loaded_)[argument];
  const int dim = places_.array_of(argument).dim, width = piece_width(parameter.type, dim);
  const std::string piece = fmt::format("{}{}", c_name(parameter.type), width);
  for (int first = 0; first < parameter.size; first += width) {
    const int used = used_count(std::span(usage).subspan(first, width));
    if (used == 0) continue;
    const std::string whole = fmt::format("*(GLOBAL {}{}*)&{}", is_result ? "" : "const ", piece,
                                          places_.of(argument, std::to_string(first)));
    const std::string name = frame_.new_name();
    code_.line("{} {}{};", piece, name, is_result && used == width && !reduces(parameter.access) ? "" : " = " + whole);
    for (int k = 0; k < width; ++k) {
      if (usage[first + k] == 0) continue;
      const std::string part = fmt::format("{}.{}", name, "xyzw"[k]);
      if (!is_result) code_.line("in{}[{}] = {};", argument, first + k, part);
      if (is_result) code_.line("{}", updated(parameter.access, part, fmt::format("out{}[{}]", argument, first + k)));
    }
    if (is_result) code_.line("{} = {};", whole, name);
  }
}

void BlockTransfers::gather(bool staged) const {
  for (int k = 0; k < std::ssize(kernel_.parameters); ++k) {
    const Parameter& parameter = kernel_.parameters[k];
    if (used_count(loaded_[k]) == 0 || places_.array_of(k).is_global || parameter.is_interleaved ||
        places_.is_staged(k) != staged)
      continue;
    if (teams_ == nullptr && !staged && piece_width(parameter.type, places_.array_of(k).dim) > 1) {
      move_in_pieces(k, false);
    } else {
      for_entries(loaded_[k], [&](const std::string& w) {
        code_.line("{} = {};", frame_.entry(numbered("in", k), w), places_.of(k, w));
      });
    }
  }
}

void BlockTransfers::update(int argument, const std::string& place, const std::string& index) const {
  const Parameter& parameter = kernel_.parameters[argument];
  const BlockArray& array = places_.array_of(argument);
  const std::string value = frame_.entry(numbered("out", argument), index);
  if (array.is_atomic) return code_.line("add_atomically_{}(&{}, {});", c_name(parameter.type), place, value);
  if (parameter.access == Access::inc && array.reach && !places_.is_staged(argument))
    return code_.line("ADD_ALONE(&{}, {});", place, value);
  code_.line("{}", updated(parameter.access, place, value));
}

void BlockTransfers::scatter(int argument) const {
  const BlockArray& array = places_.array_of(argument);
  if (teams_ == nullptr && !array.reach && !places_.is_staged(argument) &&
      piece_width(kernel_.parameters[argument].type, array.dim) > 1)
    return move_in_pieces(argument, true);
  for_entries(
      stored_[argument], [&](const std::string& w) { update(argument, places_.of(argument, w), w); },
      !array.has_distinct_targets && !array.is_atomic);
}

void BlockTransfers::take_turns(const std::function<void()>& work) const {
  code_.open("for (int turn = 0; turn < turn_count; ++turn)");
  code_.open("if (turn == own_turn && e >= 0)");
  work();
  code_.close();
  code_.line("BARRIER;");
  code_.close();
}

// The whole block waits for each turn, so all loads of staged values go before all stores where that is the same.
void BlockTransfers::scatter_in_turns() const {
  const std::vector<int> arguments = results(Way::in_turns);
  if (arguments.empty()) return;
  const auto is_batched = [&](int k) { return places_.is_staged(k) && places_.array_of(k).has_distinct_targets; };
  take_turns([&] {
    for (const bool loads : {true, false}) {
      for (const int k : arguments) {
        if (!is_batched(k)) continue;
        for_entries(stored_[k], [&](const std::string& w) {
          const std::string shared = places_.of(k, w), result = frame_.entry(numbered("out", k), w);
          code_.line("{}", loads ? updated(kernel_.parameters[k].access, result, shared)
                                 : updated(Access::write, shared, result));
        });
      }
    }
    for (const int k : arguments) {
      if (!is_batched(k)) scatter(k);
    }
  });
}

void BlockTransfers::surround(const std::function<void()>& compute) const {
  const BlockSharing sharing(code_, frame_, kernel_, bindings_);
  declare_elements();
  sharing.declare();
  declare();
  const auto scatter_all = [&](Way way) {
    for (const int k : results(way)) scatter(k);
  };
  // An element that reads what others write does all its work in its turn. A team then has a block to itself.
  const std::vector<int> ordered = results(Way::in_turns);
  if (teams_ == nullptr &&
      std::ranges::any_of(ordered, [&](int k) { return kernel_.parameters[k].access == Access::rw; })) {
    sharing.stage();
    take_turns([&] {
      gather(false);
      gather(true);
      compute();
      scatter_all(Way::at_once);
      scatter_all(Way::in_turns);
    });
  } else {
    gather(false);
    sharing.stage();
    gather(true);
    if (teams_ != nullptr) code_.line("BARRIER;");
    compute();
    if (!results(Way::at_once).empty()) {
      code_.open("if (e >= 0)");
      scatter_all(Way::at_once);
      code_.close();
    }
    scatter_in_turns();
  }
  sharing.write_back();
  for (int k = 0; k < std::ssize(kernel_.parameters); ++k) {
    if (places_.array_of(k).is_global && kernel_.parameters[k].access != Access::read) sharing.reduce(k, stored_[k]);
  }
}

}  // namespace weft::kernels
