#include <weft/kernels/emit/device/sweep_frame.hpp>

namespace weft::kernels {
namespace {

void declare_flat_point(Code& code, const SweepFrame& frame) {
  code.line("const int64 number = (int64)BLOCK_X * {} + THREAD_X, line = number / (z_end - z_begin);",
            frame.shape().size());
  code.line("const int rows = y_end - y_begin, plane = line / rows;");
  code.line("if (plane >= x_end - x_begin) return;");
  frame.declare_point(code, "x_begin + plane", "y_begin + (int)(line - (int64)plane * rows)",
                      "z_begin + (int)(number - line * (z_end - z_begin))");
}

void declare_solid_point(Code& code, const SweepFrame& frame) {
  const auto [planes, rows, cells] = frame.shape().threads;
  frame.declare_tile(code);
  frame.declare_point(code, fmt::format("x_begin + BLOCK_Z * {} + THREAD_X / {}", planes, rows * cells), "y_tile + row",
                      fmt::format("z_tile + cell * {}", frame.shape().lanes));
  code.line("if (!(x < x_end && {})) return;", frame.is_reached());
}

}  // namespace

DeviceSweep emit_device_sweep(const std::string& name, const Sweep& sweep, const SweepArrays& arrays,
                              const ThreadShape& shape, const DeviceLimits& limits) {
  SweepFrame frame(arrays, shape, arrays.real);
  const Sweep varying = frame.with_uniforms(sweep);
  const std::vector<GridArray>& kinds = frame.arrays().arrays;
  Code body(1);
  if (shape.kind == ThreadShape::Kind::streamed) {
    body = streamed_body(frame, stage_sweep(varying, kinds, arrays.real, shape, limits.shared_bytes));
  } else {
    shape.kind == ThreadShape::Kind::flat ? declare_flat_point(body, frame) : declare_solid_point(body, frame);
    CellWriter(frame).write_stores(body, without_temporaries(varying, kinds));
  }
  return frame.kernel(name, ", int chunk", body);
}

DeviceSweep emit_device_corners(const std::string& name, const CornerKernel& kernel, const SweepArrays& arrays) {
  SweepFrame frame(arrays, {}, ScalarType::float64);
  CellWriter points(frame);
  const std::string entry = "series[step_start + places[k].w]";
  points.define(neighbour(kernel.weight), {"weights[k]", ScalarType::float64, false});
  if (kernel.series) points.define(neighbour(*kernel.series), {entry, ScalarType::float64, false});
  if (kernel.target) frame.note_written(*kernel.target);
  Code body(1);
  body.line("const int group = BLOCK_X * {} + THREAD_X;", frame.shape().size());
  body.line("if (group >= groups) return;");
  body.open("for (int k = starts[group]; k < starts[group + 1]; ++k)");
  frame.declare_point(body, "places[k].x", "places[k].y", "places[k].z");
  body.line("if (!(x >= x_begin && x < x_end && {})) continue;", frame.is_reached());
  points.write_corner(body, kernel, entry + " +=");
  body.close();
  return frame.kernel(name,
                      ",\n    int groups, GLOBAL const int* restrict starts, GLOBAL const int4* restrict places,"
                      "\n    GLOBAL const double* restrict weights, GLOBAL double* restrict series, int64 step_start",
                      body);
}

DeviceSweep emit_device_copy(const std::string& name, const CornerKernel& kernel, const SweepArrays& arrays) {
  SweepFrame frame(arrays, {}, ScalarType::float64);
  CellWriter points(frame);
  points.define(neighbour(kernel.weight), {"plain[number]", ScalarType::float64, false});
  if (kernel.target) frame.note_written(*kernel.target);
  Code body(1);
  declare_flat_point(body, frame);
  points.write_corner(body, kernel, "plain[number] =");
  return frame.kernel(name, ", GLOBAL double* restrict plain", body);
}

DeviceSweep emit_device_search(const std::string& name, const Node& condition, const SweepArrays& arrays) {
  SweepFrame frame(arrays, {}, ScalarType::float64);
  Code body(1);
  declare_flat_point(body, frame);
  const std::string holds = CellWriter(frame).write(body, condition).text;
  body.line("if (!{}) return;", holds);
  for (int axis = 0; axis < 3; ++axis) {
    body.line("raise_atomically(flags + {}, -{});", axis, "xyz"[axis]);
    body.line("raise_atomically(flags + {}, {} + 1);", axis + 3, "xyz"[axis]);
  }
  return frame.kernel(name, "", body);
}

}  // namespace weft::kernels
