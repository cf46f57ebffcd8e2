#include <gtest/gtest.h>

#include <weft/base/runtime.hpp>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const weft::Runtime runtime(argc, argv);
  return RUN_ALL_TESTS();
}
