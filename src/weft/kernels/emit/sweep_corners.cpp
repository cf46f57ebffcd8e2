#include <weft/kernels/emit/sweep_points.hpp>

namespace weft::kernels {

std::string emit_corners(const std::string& name, const CornerKernel& kernel, const SweepArrays& arrays,
                         int rows_per_plane) {
  Frame frame(1);
  HostPointWriter points(frame, arrays);
  points.define(neighbour(kernel.weight), {"at.weight", ScalarType::float64, false});
  if (kernel.series) {
    points.define(neighbour(*kernel.series),
                  {points.pointer(*kernel.series) + "[at.point]", ScalarType::float64, false});
  }
  Code body(2);
  points.write_corner(body, kernel, frame.pointer(sweep_pointer::samples, "double") + "[k] =");

  Code code(1);
  points.declare_box(code);
  code.open("for (long x = begin; x < end; ++x) for (int k = {0}[x * {1} + y0]; k < {0}[x * {1} + y1]; ++k)",
            frame.pointer(sweep_pointer::rows, "const int"), rows_per_plane);
  code.line("const corner at = {}[k];", frame.pointer(sweep_pointer::corners, "const corner"));
  code.line("const long y = at.row, z = at.column;");
  code.line("if (z < row_begin || z >= row_end) continue;");
  points.declare_rows(code);
  code.append(body);
  code.close();
  return frame.function(name, code);
}

}  // namespace weft::kernels
