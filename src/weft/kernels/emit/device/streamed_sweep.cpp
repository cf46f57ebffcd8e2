#include <weft/kernels/emit/device/sweep_frame.hpp>

// In each step a streamed block moves on by a plane. Each thread turns its columns, puts the newest values into the
// shared planes, and asks for the next step's inputs, which arrive while it waits at the barrier and computes.
namespace weft::kernels {
namespace {

class StreamWriter {
 public:
  StreamWriter(SweepFrame& frame, const Staging& staging) : frame_(frame), shape_(frame.shape()), staging_(staging) {
    for (const std::vector<Window>* windows : {&staging.temporaries, &staging.fields}) {
      for (const Window& window : *windows) {
        if (!window.ring.empty()) rings_.emplace(window.array, &window);
        lead_ = std::max(lead_, window.ring.extents()[0] - 1);
      }
    }
  }

  Code write() {
    for (const auto& [array, window] : rings_)
      code_.line("SHARED {} shared{}[{}];", frame_.cell_type(array), array, Box{{}, extents(*window)}.volume());
    frame_.declare_tile(code_);
    code_.line("const int x_first = x_begin + BLOCK_Z * chunk - {};", lead_);
    code_.line("const int steps = x_end - x_first < chunk + {0} ? x_end - x_first : chunk + {0};", lead_);
    for (const Window& window : staging_.fields) declare_registers(window);
    write_fetches("0", true);

    code_.line("#pragma unroll 1");
    code_.open("for (int step = 0; step < steps; ++step)");
    for (const Window& window : staging_.fields) write_turn(window);
    code_.open("if (step + 1 < steps)");
    write_fetches("step + 1", false);
    code_.close();
    int levels = rings_.empty() ? 0 : 1;
    for (const Window& window : staging_.temporaries) levels = std::max(levels, window.level + 1);
    for (int level = 0; level < levels; ++level) {
      for (const Window& window : staging_.temporaries) {
        if (window.level == level) write_temporary(window);
      }
      code_.line("BARRIER;");
    }
    write_stores();
    code_.close();
    return code_;
  }

 private:
  Shift extents(const Window& window) const { return window.shared_extents(shape_); }
  static int newest(const Box& shifts) { return shifts.hi[0] - 1; }

  // The first step in which a plane so far ahead is one that the block needs.
  int first_step(const Window& window, int ahead) const { return lead_ + (window.column | window.ring).lo[0] - ahead; }

  static std::string in_column(const Window& window, int plane) {
    return fmt::format("column{}_{}", window.array, plane - window.column.lo[0]);
  }

  std::string place_in_plane(const Window& window, const Shift& shift) const {
    const int pitch = extents(window)[2];
    return fmt::format("row * {} + cell + {}", pitch,
                       (shift[1] - window.ring.lo[1]) * pitch + shift[2] - window.ring.lo[2]);
  }

  std::string in_ring(const Window& window, int plane, const std::string& place) const {
    const auto [planes, rows, pitch] = extents(window);
    return fmt::format("shared{}[(int)((unsigned)(step + {}) % {}) * {} + {}]", window.array, plane - window.ring.lo[0],
                       planes, rows * pitch, place);
  }

  void declare_cell(const std::string& x) {
    frame_.declare_point(code_, x, "y_tile + row", fmt::format("z_tile + cell * {}", shape_.lanes));
  }

  // Hides the thread's own `row` and `cell` by those of the cell that has the number `k` among a window's.
  void declare_numbered_cell(const Window& window, const std::string& x) {
    std::string row, cell;
    std::int64_t first = 0;
    for (const Box& box : window.cells) {
      const std::int64_t end = first + box.volume();
      const std::string test = end < window.cells.volume() ? fmt::format("k < {} ? ", end) : "";
      const char* otherwise = test.empty() ? "" : " : ";
      row += fmt::format("{}{} + (k - {}) / {}{}", test, box.lo[1], first, box.extents()[2], otherwise);
      cell += fmt::format("{}{} + (k - {}) % {}{}", test, box.lo[2], first, box.extents()[2], otherwise);
      first = end;
    }
    code_.line("const int row = {}, cell = {};", row, cell);
    declare_cell(x);
  }

  void declare_registers(const Window& window) {
    const std::string type = frame_.cell_type(window.array), zero = frame_.zero_cell();
    for (int plane = window.column.lo[0]; plane < window.column.hi[0]; ++plane)
      code_.line("{} {} = {};", type, in_column(window, plane), zero);
    code_.line("{} next{} = {};", type, window.array, zero);
    for (int round = 0; round < window.rounds(shape_); ++round) {
      const std::string name = fmt::format("{}_{}", window.array, round);
      code_.line("{} edge{} = {};", type, name, zero);
      code_.line("int edge_slot{0} = -1, edge_row{0}, edge_cell{0};", name);
      code_.open("");
      code_.line("const int k = THREAD_X + {};", round * shape_.size());
      declare_numbered_cell(window, "0");
      code_.line("edge_row{0} = row, edge_cell{0} = cell;", name);
      code_.line("if (k < {} && {}) edge_slot{} = {};", window.cells.volume(), frame_.is_reached(window.ring), name,
                 place_in_plane(window, {}));
      code_.close();
    }
  }

  void write_fetches(const std::string& step, bool fills_columns) {
    for (const Window& window : staging_.fields) {
      const int array = window.array, top = newest(window.column);
      code_.open("");
      declare_cell("x_first + " + step);
      code_.open("if ({})", frame_.is_reached(window.ring | Box::at({})));
      for (int plane = window.column.lo[0]; fills_columns && plane < top; ++plane) {
        if (first_step(window, plane) <= 0)
          code_.line("{} = {};", in_column(window, plane + 1), frame_.loaded(array, {plane, 0, 0}));
      }
      code_.line("if ({} >= {}) next{} = {};", step, first_step(window, top), array, frame_.loaded(array, {top, 0, 0}));
      code_.close();
      code_.close();
      for (int round = 0; round < window.rounds(shape_); ++round) {
        const std::string name = fmt::format("{}_{}", array, round);
        code_.open("if (edge_slot{} >= 0 && {} >= {})", name, step, lead_ + 1 - window.ring.extents()[0]);
        code_.line("const int row = edge_row{0}, cell = edge_cell{0};", name);
        declare_cell("x_first + " + step);
        code_.line("edge{} = {};", name, frame_.loaded(array, {newest(window.ring), 0, 0}));
        code_.close();
      }
    }
  }

  void write_turn(const Window& window) {
    const int top = newest(window.column), shared = newest(window.ring);
    for (int plane = window.column.lo[0]; plane < top; ++plane)
      code_.line("{} = {};", in_column(window, plane), in_column(window, plane + 1));
    code_.line("{} = next{};", in_column(window, top), window.array);
    if (window.ring.empty()) return;
    code_.line("{} = {};", in_ring(window, shared, place_in_plane(window, {})), in_column(window, shared));
    for (int round = 0; round < window.rounds(shape_); ++round) {
      const std::string name = fmt::format("{}_{}", window.array, round);
      code_.line("if (edge_slot{0} >= 0) {1} = edge{0};", name, in_ring(window, shared, "edge_slot" + name));
    }
  }

  // Temporaries read fields from the device's memory.
  void write_temporary(const Window& window) {
    const int ahead = newest(window.ring);
    const auto kept = [&](int array, const Shift& cell) -> std::optional<std::string> {
      const auto other = std::ranges::find(staging_.temporaries, array, &Window::array);
      if (other == staging_.temporaries.end()) return std::nullopt;
      return in_ring(*other, ahead + cell[0], place_in_plane(*other, cell));
    };
    code_.line("#pragma unroll 1");
    code_.open("for (int k = THREAD_X; k < {}; k += {})", window.cells.volume(), shape_.size());
    declare_numbered_cell(window, fmt::format("x_first + step + {}", ahead));
    code_.open("if (step >= {} && {})", first_step(window, ahead), frame_.is_reached(window.ring));
    const Assignment& temporary = *std::ranges::find(staging_.sweep.temporaries, window.array, &Assignment::array);
    const std::string cell = CellWriter(frame_, kept).write_temporary(code_, temporary, staging_.sweep.scatters);
    code_.line("{} = {};", in_ring(window, ahead, place_in_plane(window, {})), cell);
    code_.close();
    code_.close();
  }

  void write_stores() {
    const auto kept = [&](int array, const Shift& cell) -> std::optional<std::string> {
      const auto field = std::ranges::find(staging_.fields, array, &Window::array);
      if (field != staging_.fields.end() && cell[1] == 0 && cell[2] == 0) return in_column(*field, cell[0]);
      if (!rings_.contains(array)) return std::nullopt;
      return in_ring(*rings_.at(array), cell[0], place_in_plane(*rings_.at(array), cell));
    };
    declare_cell("x_first + step");
    code_.open("if (step >= {} && {})", lead_, frame_.is_reached());
    CellWriter(frame_, kept).write_stores(code_, staging_.sweep);
    code_.close();
  }

  SweepFrame& frame_;
  const ThreadShape& shape_;
  const Staging& staging_;
  std::map<int, const Window*> rings_;
  int lead_ = 0;  // steps that only fill the rings
  Code code_{1};
};

}  // namespace

Code streamed_body(SweepFrame& frame, const Staging& staging) { return StreamWriter(frame, staging).write(); }

}  // namespace weft::kernels
