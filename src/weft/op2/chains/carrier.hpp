#pragma once

#include <weft/op2/storage.hpp>

#include <memory>
#include <vector>

namespace weft::op2 {

/// Moves the values of Dats across their halos where they are: on the host, or on a device.
class Carrier {
 public:
  /// Of the owners' values to their ghosts, or of the ghosts' changes by `access` to their owners.
  struct Load {
    Storage* dat;
    std::optional<Access> access{};

    const Halo::Side& from() const { return access ? dat->set()->halo().ghosts : dat->set()->halo().mirrors; }
    const Halo::Side& to() const { return access ? dat->set()->halo().mirrors : dat->set()->halo().ghosts; }
  };

  virtual ~Carrier() = default;

  /// Lets the ghosts collect changes. For a reduction they start at its neutral value. Otherwise the mirrors' values
  /// are kept, which will tell what other ranks have written.
  virtual void open(Storage& dat, Access access) = 0;

  /// Collective, and one pair at a time. No loop may be launched on a device in between. Owners apply changes in rank
  /// order.
  virtual void start(std::vector<Load> loads) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<Carrier> host_carrier();
std::unique_ptr<Carrier> device_carrier(gpu::Device& device);

}  // namespace weft::op2
