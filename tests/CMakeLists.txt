find_package(GTest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support_sources})
target_link_libraries(test_support PUBLIC weft::weft GTest::gtest)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The work is done in the library and in generated code, so tests gain nothing from slower builds.
target_compile_options(test_support PUBLIC -O0)
target_precompile_headers(test_support PRIVATE <gtest/gtest.h>)

set(test_environment
  WEFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1)

# One program per folder. It runs whole on one rank, and its suites named Parallel* run on several ranks too.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  set(sources ${test_sources})
  list(FILTER sources INCLUDE REGEX "^${folder}/")
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE test_support)
  target_precompile_headers(test_${folder} REUSE_FROM test_support)

  add_test(NAME ${folder} COMMAND test_${folder})
  set_tests_properties(${folder} PROPERTIES TIMEOUT 600 ENVIRONMENT "${test_environment}")
  foreach(ranks 2 3 4)
    add_test(NAME ${folder}_on_${ranks}_ranks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
             $<TARGET_FILE:test_${folder}> --gtest_filter=Parallel*:*/Parallel* --gtest_brief=1)
    set_tests_properties(${folder}_on_${ranks}_ranks PROPERTIES TIMEOUT 600 ENVIRONMENT "${test_environment}")
  endforeach()
endforeach()
