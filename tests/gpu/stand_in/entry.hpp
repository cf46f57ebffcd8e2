// What a compiled text and the stand-in driver know of each other.
#pragma once

namespace stand_in {

struct Index {
  unsigned x, y, z;
};

/// The running thread.
struct Position {
  Index thread, block;
  void (*barrier)(int line);
};

struct Parameter {
  unsigned bytes;
  bool is_pointer;
};

/// A kernel `run` exports one as `run_entry`.
struct Entry {
  void (*call)(void* const* arguments);
  const Parameter* parameters;
  int parameter_count;
  unsigned most_threads;
  Position* position;
  char *shared_begin, *shared_end;
};

}  // namespace stand_in
