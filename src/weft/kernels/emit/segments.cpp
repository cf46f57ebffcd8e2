#include <weft/kernels/emit/segments.hpp>

#include <weft/kernels/emit/shuffles.hpp>
#include <weft/kernels/emit/usage.hpp>

#include <fmt/ranges.h>

#include <tuple>

namespace weft::kernels {
namespace {

// In values. A segment that turns is written out whole, and another one only while it is short.
constexpr int max_turned_values = 150, max_written_values = 12;

const DatBinding& dat_of(const Transfers& to, int argument) {
  return std::get<DatBinding>(to.bindings.parameters[argument]);
}

// Writes the code for the segments of one kind in one parameter.
class SegmentMover {
 public:
  SegmentMover(const Transfers& to, int argument, std::size_t kind)
      : to_(to),
        argument_(argument),
        parameter_(to.kernel.parameters[argument]),
        dat_(dat_of(to, argument)),
        kind_(dat_.map->segments->kinds[kind]),
        size_(kind_.length * dat_.dim) {
    int bits = 0;
    for (const SegmentKind& other : dat_.map->segments->kinds) {
      if (&other == &kind_) std::tie(first_word_, first_bit_) = std::pair(words_per_row_, bits);
      words_per_row_ += other.count();
      bits += other.count() * static_cast<int>(other.turns.size());
    }
    words_per_row_ += bits > 0 ? 1 : 0;
  }

  void gather() const {
    for_each_stretch([&](const std::string& start, int size) {
      std::vector<std::string> vectors;
      for (const Piece piece : pieces_of(Usage(size, 1), to_.frame.lanes()))
        std::ranges::move(gathered(to_.code, to_.frame, parameter_.type, piece, start), std::back_inserter(vectors));
      for (std::size_t t = 0; t < kind_.turns.size(); ++t) vectors = turned(vectors, t, false);
      for (int k = 0; k < size; ++k) to_.code.line("in{}[{}] = {};", argument_, place(start, k), vectors[k]);
    });
  }

  void scatter() const {
    for_each_stretch([&](const std::string& start, int size) {
      std::vector<std::string> vectors(size);
      for (int k = 0; k < size; ++k) vectors[k] = fmt::format("out{}[{}]", argument_, place(start, k));
      for (std::size_t t = kind_.turns.size(); t-- > 0;) vectors = turned(vectors, t, true);
      for (const auto [first, width] : pieces_of(Usage(size, 1), to_.frame.lanes())) {
        const std::vector<std::string> rows =
            transposed(to_.code, to_.frame, parameter_.type, {&vectors[first], &vectors[first] + width});
        for (int lane = 0; lane < to_.frame.lanes(); ++lane) {
          to_.code.line("*({}{}*)(r{} + {} + {}) {}= {};", c_name(parameter_.type),
                        width > 1 ? std::to_string(width) : "", lane, start, first,
                        parameter_.access == Access::inc ? "+" : "",
                        lanes_of(rows[lane % width], lane - lane % width, width));
        }
      }
    });
  }

  void prefetch() const {
    const int per_line = 64 / static_cast<int>(byte_size(parameter_.type));
    to_.code.line("for (long s = 0; s < {}; ++s) for (long k = 0; k < {}; k += {})", kind_.count(), size_, per_line);
    to_.code.line("  __builtin_prefetch({} + k);", start_of("next"));
  }

 private:
  std::string word_of(const std::string& element, const std::string& word) const {
    return fmt::format("{}[{} * {} + {}]", to_.frame.pointer(dat_.map->segments->pointer, "const unsigned"), element,
                       words_per_row_, word);
  }

  // Consecutive rows need one register for all their addresses.
  std::string element_of(int lane) const {
    return fmt::format(fmt::runtime(to_.bindings.subset ? "e{}" : "(e0 + {})"), lane);
  }

  std::string start_of(const std::string& element) const {
    return fmt::format("{} + (long){} * {}", to_.frame.pointer(dat_.pointer, c_name(parameter_.type)),
                       word_of(element, fmt::format("{} + s", first_word_)), dat_.dim);
  }

  std::string place(const std::string& start, int k) const {
    return fmt::format("places[s * {} + {} + {}]", size_, start, k);
  }

  // Calls `move(start, size)` for stretches of segment `s`, which begins at `r<l>` in lane l.
  template <class Move>
  void for_each_stretch(const Move& move) const {
    Code& code = to_.code;
    code.open("");
    std::vector<int> places(kind_.entries.size() * dat_.dim);
    for (int k = 0; k < std::ssize(places); ++k) places[k] = kind_.entries[k / dat_.dim] * dat_.dim + k % dat_.dim;
    code.line("static const int places[] = {{{}}};", fmt::join(places, ", "));
    if (!kind_.turns.empty()) {
      std::vector<std::string> words(to_.frame.lanes());
      for (int lane = 0; std::string & word : words)
        word = word_of(element_of(lane++), std::to_string(words_per_row_ - 1));
      code.line("vmask turns = (vmask){{{}}} >> {};", fmt::join(words, ", "), first_bit_);
    }
    // Written out, the compiler would keep all the addresses from the gather for the scatter.
    code.line("#pragma GCC unroll {}", kind_.count() <= 2 ? 2 : 1);
    code.open("for (long s = 0; s < {}; ++s{})", kind_.count(),
              kind_.turns.empty() ? "" : fmt::format(", turns >>= {}", kind_.turns.size()));
    for (int lane = 0; lane < to_.frame.lanes(); ++lane)
      code.line("{}* const r{} = {};", c_name(parameter_.type), lane, start_of(element_of(lane)));
    const int stride = std::min(4, to_.frame.lanes());
    const int looped = kind_.turns.empty() && size_ > max_written_values ? size_ / stride * stride : 0;
    if (looped > 0) {
      code.open("for (long k = 0; k < {}; k += {})", looped, stride);
      move("k", stride);
      code.close();
    }
    move(std::to_string(looped), size_ - looped);
    code.close();
    code.close();
  }

  std::vector<std::string> turned(const std::vector<std::string>& vectors, std::size_t turn, bool backwards) const {
    const std::string is_turned = fmt::format("turns << {} >> 63", 63 - turn);
    std::vector<std::string> result = vectors;
    for (int k = 0; k < size_; ++k) {
      int to = k, from = kind_.turns[turn][k / dat_.dim] * dat_.dim + k % dat_.dim;
      if (backwards) std::swap(to, from);
      if (from == to) continue;
      result[to] = to_.frame.new_name();
      to_.code.line("const vdouble {} = vselect({}, {}, {});", result[to], is_turned, vectors[from], vectors[to]);
    }
    return result;
  }

  const Transfers& to_;
  int argument_;
  const Parameter& parameter_;
  const DatBinding& dat_;
  const SegmentKind& kind_;
  int size_, first_word_ = 0, first_bit_ = 0, words_per_row_ = 0;
};

const std::vector<SegmentKind>& kinds_of(const Transfers& to, int argument) {
  return dat_of(to, argument).map->segments->kinds;
}

}  // namespace

bool moves_by_segments(const Transfers& to, int argument, int used_entries) {
  const DatBinding& dat = dat_of(to, argument);
  const Parameter& parameter = to.kernel.parameters[argument];
  const auto is_too_long = [&](const SegmentKind& kind) {
    return !kind.turns.empty() && kind.length * dat.dim > max_turned_values;
  };
  return dat.map && dat.map->segments && !dat.map->entry && used_entries == parameter.size &&
         parameter.type == ScalarType::float64 && parameter.access != Access::min && parameter.access != Access::max &&
         std::ranges::none_of(kinds_of(to, argument), is_too_long);
}

void gather_segments(const Transfers& to, int argument) {
  for (std::size_t kind = 0; kind < kinds_of(to, argument).size(); ++kind) SegmentMover(to, argument, kind).gather();
}

void scatter_segments(const Transfers& to, int argument) {
  for (std::size_t kind = 0; kind < kinds_of(to, argument).size(); ++kind) SegmentMover(to, argument, kind).scatter();
}

void prefetch_segments(const Transfers& to, int argument) {
  for (std::size_t kind = 0; kind < kinds_of(to, argument).size(); ++kind) SegmentMover(to, argument, kind).prefetch();
}

}  // namespace weft::kernels
