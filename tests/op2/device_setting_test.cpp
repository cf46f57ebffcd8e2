#include <weft/op2.hpp>

#include "support/errors.hpp"

namespace weft {
namespace {

TEST(ParallelDeviceSetting, WhatIsNotThereIsAnErrorAndChangesNothing) {
  const std::string before = device_name();
  for (const char* name : {"tpu", "", "cuda:", "opencl:-1", "cpu:0", "cuda:1x"})
    EXPECT_ERROR(set_device({name}), name, "the names are cpu, gpu, cuda and opencl");
  EXPECT_ERROR(set_device({"cuda:4096"}), "cannot use the device 'cuda:4096'");
  EXPECT_EQ(device_name(), before);
}

}  // namespace
}  // namespace weft
