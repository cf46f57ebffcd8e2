#include <weft/op2/traced_maths.hpp>

#include <weft/base/fail.hpp>

#include <algorithm>
#include <limits>

namespace weft::op2 {
namespace {

constexpr int max_table_size = 256;  // each entry costs a comparison

const Tape::Place& indexed_place(std::int32_t value) {
  if (value >= 0)
    throw Tape::Fault{
        -1, "indexes a number. A row cannot be chosen by data: select each entry, as in select(c, q[0][k], q[1][k])"};
  const Tape::Place& place = Tape::current().places[~value];
  if (place.entry >= 0) throw Tape::Fault{place.argument, "indexes one of its entries, which is a number"};
  return place;
}

}  // namespace

Tape* Tape::recording = nullptr;

void Tape::refuse_outside_kernel() {
  fail("op2::Traced values exist only inside the lambda of an op2::Kernel; a plain callable computes with numbers");
}

void Tape::grow() {
  constexpr std::size_t max_steps = 200'000;
  if (count_ == max_steps) throw Fault{-1, "has more than 200,000 operations; use a plain callable"};
  steps_.resize(std::min(max_steps, 2 * count_ + 64));
}

void Traced::refuse_index(std::ptrdiff_t index) const {
  const Tape::Place& place = indexed_place(value_);
  throw Tape::Fault{place.argument, "uses index", index, place.children};
}

Traced Traced::operator[](const Traced& index) const {
  const Tape::Place& place = indexed_place(value_);
  if (place.children > max_table_size)
    throw Tape::Fault{place.argument, "looks up one of more than 256 entries by data; use a map"};
  const Traced whole = Traced::from({.kind = Tape::Kind::index, .a = index.value_});
  const bool of_ints = place.type == kernels::ScalarType::int32;
  Traced found = Operand(of_ints ? std::numeric_limits<std::int32_t>::lowest() : std::nan("")).as(place.type);
  for (int k = 0; k < place.children; ++k) found = select(whole == k, (*this)[k], found);
  return found;
}

}  // namespace weft::op2
