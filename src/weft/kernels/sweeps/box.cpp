#include <weft/kernels/sweeps/box.hpp>

namespace weft::kernels {

void Boxes::add(const Box& box) {
  if (box.empty()) return;
  Boxes rest;
  rest.boxes_.push_back(box);
  rest.remove(*this);
  boxes_.insert(boxes_.end(), rest.begin(), rest.end());
}

// The last axis is cut last, which leaves rows as long as they can be.
void Boxes::remove(const Box& box) {
  std::vector<Box> kept;
  for (Box rest : boxes_) {
    if ((rest & box).empty()) {
      kept.push_back(rest);
      continue;
    }
    for (int axis = 0; axis < 3; ++axis) {
      for (const Box& side :
           {rest.slice(axis, rest.lo[axis], box.lo[axis]), rest.slice(axis, box.hi[axis], rest.hi[axis])}) {
        if (!side.empty()) kept.push_back(side);
      }
      rest = rest.slice(axis, box.lo[axis], box.hi[axis]);
    }
  }
  boxes_ = std::move(kept);
}

void Boxes::remove(const Boxes& boxes) {
  for (const Box& box : boxes) remove(box);
}

Box Boxes::hull() const {
  Box all;
  for (const Box& box : boxes_) all = all | box;
  return all;
}

std::int64_t Boxes::volume() const {
  std::int64_t total = 0;
  for (const Box& box : boxes_) total += box.volume();
  return total;
}

bool Boxes::meets(const Boxes& other) const {
  return std::ranges::any_of(boxes_, [&](const Box& ours) {
    return std::ranges::any_of(other, [&](const Box& theirs) { return !(ours & theirs).empty(); });
  });
}

Boxes Boxes::swept(const std::vector<Box>& shifts) const {
  Boxes reached;
  for (const Box& some : shifts) {
    for (const Box& box : boxes_) reached.add(box.swept(some));
  }
  return reached;
}

}  // namespace weft::kernels
