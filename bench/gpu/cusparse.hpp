#pragma once

#include <weft/base/adjacency_list.hpp>
#include <weft/gpu/device.hpp>
#include <weft/gpu/shared_object.hpp>

#include <functional>
#include <string>
#include <vector>

namespace weft::bench::offloaded {

/// NVIDIA's sparse library, which is loaded at run time. It works in the context and the stream that Weft uses.
class Cusparse {
 public:
  struct Product {
    std::string algorithm;
    std::function<void()> run;
    std::function<std::vector<double>()> values;
  };

  /// Throws if it is not installed.
  Cusparse() : library_({"libcusparse.so.12", "libcusparse.so.11"}) {}

  /// Prepares the product of a square matrix in CSR with each algorithm in turn.
  void for_each_product(gpu::Device& device, const AdjacencyList<std::int32_t>& pattern,
                        const std::vector<double>& entries, const std::vector<double>& factor,
                        const std::function<void(const Product&)>& use) const;

 private:
  gpu::SharedObject library_;
};

}  // namespace weft::bench::offloaded
