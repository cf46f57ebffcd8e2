#include <weft/kernels/sweeps/staging.hpp>

namespace weft::kernels {
namespace {

// Addresses and arithmetic need registers too, and a multiprocessor should have room for 512 threads.
constexpr int block_register_bytes = 4 * 65'536, most_window_bytes = 4 * 88, most_rounds = 4;

std::map<int, std::set<Shift>> cells_read(std::span<const Node> roots, const ThreadShape& shape) {
  std::map<int, std::set<Shift>> cells;
  for (const auto& [array, shifts] : footprints(roots)) {
    for (const Shift& shift : shifts)
      cells[array].insert({shape.cell_of(shift), shape.cell_of(plus(shift, {0, 0, shape.lanes - 1}))});
  }
  return cells;
}

Box within_plane(const Box& box) { return {{0, box.lo[1], box.lo[2]}, {1, box.hi[1], box.hi[2]}}; }

std::vector<Window> temporary_windows(const Sweep& sweep, const ThreadShape& shape) {
  std::map<int, Box> uses;
  const auto note = [&](std::span<const Node> roots, const Box& from) {
    for (const auto& [array, cells] : cells_read(roots, shape)) uses[array] = uses[array] | from.swept(hull_of(cells));
  };
  note(values_of(sweep.stores), Box::at({}));
  for (auto temporary = sweep.temporaries.rbegin(); temporary != sweep.temporaries.rend(); ++temporary)
    note({&temporary->value, 1}, uses[temporary->array]);

  std::vector<Window> windows;
  windows.reserve(sweep.temporaries.size());
  for (const auto& [array, value] : sweep.temporaries) {
    if (uses[array].empty()) continue;
    Window window{.array = array, .ring = uses[array], .cells = shape.tile().swept(within_plane(uses[array]))};
    const Footprints reads = footprints({&value, 1});
    for (const Window& earlier : windows) {
      if (reads.contains(earlier.array)) window.level = std::max(window.level, earlier.level + 1);
    }
    windows.push_back(window);
  }
  return windows;
}

// A shared plane gets its middle from the threads' columns.
Window field_window(int array, const std::set<Shift>& cells, const ThreadShape& shape, bool shares) {
  Window window{array};
  std::set<Shift> beside;
  for (const Shift& cell : cells) {
    if (cell[1] == 0 && cell[2] == 0) {
      window.column = window.column | Box::at(cell);
    } else if (shares) {
      window.ring = window.ring | Box::at(cell) | Box::at({cell[0], 0, 0});
      beside.insert({0, cell[1], cell[2]});
    }
  }
  if (beside.empty()) return window;
  window.column = window.column | Box::at({window.ring.hi[0] - 1, 0, 0});
  window.cells = Boxes(shape.tile()).swept(cover(beside));
  window.cells.remove(shape.tile());
  return window;
}

}  // namespace

Staging stage_sweep(const Sweep& sweep, std::span<const GridArray> arrays, ScalarType real, const ThreadShape& shape,
                    int shared_bytes) {
  const auto cell_bytes = [&](const Window& window) {
    return shape.lanes * static_cast<std::int64_t>(value_bytes(arrays[window.array], real));
  };
  const auto shared_need = [&](const Window& window) {
    return window.ring.empty() ? 0 : (Box{{}, window.shared_extents(shape)}.volume() * cell_bytes(window) + 15) & -16;
  };
  const auto register_need = [&](const Window& window) {
    return (window.column.volume() + 1 + window.rounds(shape)) * std::max<std::int64_t>(cell_bytes(window), 4);
  };

  Staging staging{sweep, temporary_windows(sweep, shape)};
  std::int64_t shared_left = shared_bytes;
  for (const Window& window : staging.temporaries) shared_left -= shared_need(window);
  if (shared_left < 0) {
    staging = {.sweep = without_temporaries(sweep, arrays), .is_complete = false};
    shared_left = shared_bytes;
  }

  auto reads = cells_read(values_of(staging.sweep.stores), shape);
  for (const Window& window : staging.temporaries) reads.erase(window.array);
  std::vector<int> fields;
  for (const auto& [array, cells] : reads) {
    if (arrays[array].axes == all_axes) fields.push_back(array);
  }
  std::ranges::stable_sort(fields, std::greater(), [&](int array) { return reads[array].size(); });
  std::int64_t registers_left = std::min(most_window_bytes, block_register_bytes / shape.size() / 2);
  for (const int array : fields) {
    const auto fits = [&](const Window& window) {
      return shared_need(window) <= shared_left && register_need(window) <= registers_left &&
             window.rounds(shape) <= most_rounds && !window.column.empty();
    };
    Window window = field_window(array, reads[array], shape, true);
    if (!fits(window)) {
      staging.is_complete = staging.is_complete && reads[array].size() == 1;
      window = field_window(array, reads[array], shape, false);
      if (!fits(window)) continue;
    }
    shared_left -= shared_need(window);
    registers_left -= register_need(window);
    staging.fields.push_back(window);
  }
  return staging;
}

}  // namespace weft::kernels
