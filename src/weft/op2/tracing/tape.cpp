#include <weft/op2/traced.hpp>

#include <weft/base/fail.hpp>

#include <array>
#include <bit>

namespace weft::op2 {
namespace {

const Tape::Place& indexed_place(std::int32_t value) {
  if (value >= 0) throw Tape::Fault{-1, "indexes a number"};
  const Tape::Place& place = Tape::current().places[~value];
  if (place.entry >= 0) throw Tape::Fault{place.argument, "indexes one of its entries, which is a number"};
  return place;
}

}  // namespace

Tape* Tape::recording = nullptr;

void Tape::refuse_outside_kernel() {
  fail("op2::Traced values exist only inside the lambda of an op2::Kernel; a plain callable computes with numbers");
}

std::int32_t Tape::record(const Step& step) {
  if (steps.size() == max_steps) throw Fault{-1, "has more than 200,000 operations; use a plain callable"};
  steps.push_back(step);
  return static_cast<std::int32_t>(steps.size()) - 1;
}

std::int32_t Traced::literal(double value, kernels::ScalarType type) {
  const auto [b, c] = std::bit_cast<std::array<std::int32_t, 2>>(value);
  return Tape::current().record({.kind = Tape::Kind::literal, .type = type, .b = b, .c = c});
}

Traced& Traced::operator[](std::ptrdiff_t index) const {
  const Tape::Place& place = indexed_place(value_);
  if (index < 0 || index >= place.children) throw Tape::Fault{place.argument, "uses index", index, place.children};
  return Tape::current().contents[place.first_child + index];
}

Traced Traced::operator[](const Traced& index) const {
  const Tape::Place& place = indexed_place(value_);
  Traced found = Traced(place.type == kernels::ScalarType::int32 ? std::numeric_limits<std::int32_t>::lowest() : std::nan("")).as(place.type);
  for (int k = 0; k < place.children; ++k) found = select(index == k, (*this)[k], found);
  return found;
}

}  // namespace weft::op2
