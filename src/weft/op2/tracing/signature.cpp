#include <weft/op2/tracing/signature.hpp>

#include <weft/base/recent_cache.hpp>
#include <weft/op2/tracing/lowering.hpp>

namespace weft::op2 {
namespace {

// Direct arguments on one Dat point to the same values, as they do for a plain callable. The first that changes them
// stands for all.
int representative(const Loop& loop, int k) {
  const Arg& arg = loop.args[k];
  for (int other = 0; arg.is_direct() && other < std::ssize(loop.args); ++other) {
    const Arg& twin = loop.args[other];
    if (twin.storage != arg.storage || !twin.is_direct()) continue;
    if (twin.access != arg.access && reduces(twin.access)) {
      refuse(loop, k, "a Kernel cannot also reduce into it in another argument; use rw");
    }
    if (twin.changes() && !reduces(twin.access) && !reduces(arg.access)) return other;
  }
  return k;
}

}  // namespace

void Signature::describe(const Loop& loop, std::string& key) {
  for (int k = 0; k < std::ssize(loop.args); ++k) {
    const Arg& arg = loop.args[k];
    const int rows = arg.matrix ? arg.reach() * arg.matrix->row_dim() : arg.map && !arg.entry ? arg.reach() : -1;
    append_bytes(key, arg.size(), rows, representative(loop, k), arg.access, arg.type());
  }
}

Signature::Signature(const Loop& loop) : has_old_values_(loop.args.size()) {
  for (const Arg& arg : loop.args) {
    parameters_.push_back({arg.access, arg.size(), arg.type()});
    places_.push_back({.argument = static_cast<int>(places_.size()), .type = arg.type()});
  }
  for (int k = 0; k < std::ssize(loop.args); ++k) {
    const Arg& arg = loop.args[k];
    if (reads(arg.access)) has_old_values_[representative(loop, k)] = true;
    if (representative(loop, k) != k) continue;
    if (!arg.map || arg.entry) {
      add_children(k, arg.size(), 0);
      continue;
    }
    const int rows = arg.reach() * (arg.matrix ? arg.matrix->row_dim() : 1);
    add_children(k, rows, -1);
    for (int row = 0; row < rows; ++row)
      add_children(places_[k].first_child + row, arg.size() / rows, arg.size() / rows * row);
  }
  for (int k = 0; k < std::ssize(loop.args); ++k) places_[k] = places_[representative(loop, k)];
  contents_.resize(places_.size(), Traced(Traced::Numbered{0}));
}

void Signature::add_children(int parent, int count, int first_entry) {
  places_[parent].first_child = static_cast<int>(places_.size());
  places_[parent].children = count;
  for (int k = 0; k < count; ++k) {
    places_.push_back({.argument = places_[parent].argument,
                       .entry = first_entry < 0 ? -1 : first_entry + k,
                       .type = places_[parent].type});
  }
}

void Signature::trace(void (*call)(), Tape& tape) {
  for (int place = 0; place < std::ssize(contents_); ++place) {
    contents_[place].value_ = ~place;
    contents_[place].place_ = place;
  }
  tape.rewind();
  tape.places = places_.data();
  tape.contents = contents_.data();
  struct Recording {
    explicit Recording(Tape& tape) { Tape::recording = &tape; }
    ~Recording() { Tape::recording = nullptr; }
  } const recording(tape);
  call();
}

kernels::Kernel Signature::lowered(const Tape& tape) const {
  return lower({parameters_, has_old_values_, places_}, tape.steps());
}

}  // namespace weft::op2
