#include <weft/kernels/emit/shuffles.hpp>

#include <weft/kernels/emit/values.hpp>

#include <fmt/ranges.h>

namespace weft::kernels {
namespace {

// Lane l of the result is lane `source(l)` of a and b laid end to end.
template <class Source>
std::string shuffle(const std::string& a, const std::string& b, int lanes, const Source& source) {
  std::string text = fmt::format("SHUFFLE({}, {}", a, b);
  for (int lane = 0; lane < lanes; ++lane) text += fmt::format(", {}", source(lane));
  return text + ")";
}

// One vector from a power of two of pieces that have `width` entries each.
std::string joined(std::vector<std::string> pieces, int width) {
  for (; pieces.size() > 1; pieces.resize(pieces.size() / 2)) {
    width *= 2;
    for (std::size_t k = 0; k < pieces.size(); k += 2) {
      pieces[k / 2] = shuffle(pieces[k], pieces[k + 1], width, std::identity());
    }
  }
  return pieces.front();
}

}  // namespace

std::string lanes_of(const std::string& vector, int first, int width) {
  if (width == 1) return fmt::format("{}[{}]", vector, first);
  return shuffle(vector, vector, width, [&](int lane) { return first + lane; });
}

std::vector<std::string> transposed(Code& code, Frame& frame, ScalarType type, std::vector<std::string> vectors) {
  const int lanes = frame.lanes();
  const auto variable = [&](const std::string& value) {
    std::string name = frame.new_name();
    code.line("const {} {} = {};", c_type(type, true), name, value);
    return name;
  };
  for (std::string& vector : vectors) vector = variable(vector);
  // Each round swaps one bit of the vector's number with that bit of the lane's.
  for (int bit = 1; bit < std::ssize(vectors); bit *= 2) {
    for (int k = 0; k < std::ssize(vectors); ++k) {
      if ((k & bit) != 0) continue;
      const std::string a = vectors[k], b = vectors[k + bit];
      vectors[k] = variable(shuffle(a, b, lanes, [&](int l) { return (l & bit) != 0 ? lanes + l - bit : l; }));
      vectors[k + bit] = variable(shuffle(a, b, lanes, [&](int l) { return (l & bit) != 0 ? lanes + l : l + bit; }));
    }
  }
  return vectors;
}

std::vector<std::string> gathered(Code& code, Frame& frame, ScalarType type, Piece piece, const std::string& start) {
  std::vector<std::string> vectors;
  for (int first_lane = 0; first_lane < piece.width; ++first_lane) {
    std::vector<std::string> loads;
    for (int lane = first_lane; lane < frame.lanes(); lane += piece.width) {
      loads.push_back(fmt::format("*(const {}{}*)(r{} + {} + {})", c_name(type),
                                  piece.width > 1 ? std::to_string(piece.width) : "", lane, start, piece.first));
    }
    if (piece.width == 1) return {fmt::format("({}){{{}}}", c_type(type, true), fmt::join(loads, ", "))};
    vectors.push_back(joined(loads, piece.width));
  }
  return transposed(code, frame, type, vectors);
}

}  // namespace weft::kernels
