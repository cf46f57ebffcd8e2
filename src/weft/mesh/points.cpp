#include <weft/mesh/points.hpp>

#include <weft/base/communicator.hpp>

namespace weft::meshing {

Box bounding_box(const Points& points) {
  Box box;
  for (std::size_t i = 0, count = points.size(); i < count; ++i) box.include(points[i]);
  return box;
}

Box global_box(const Box& local) {
  Box box;
  for (const Box& other : world().all_gather(local)) box.include(other);
  return box;
}

}  // namespace weft::meshing
