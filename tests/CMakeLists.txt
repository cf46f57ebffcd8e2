find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
# Debian's packages serve the system's Python, whichever one comes first in PATH.
find_program(WEFT_VTK_PYTHON python3 HINTS /usr/bin DOC "A Python that has VTK, for the test with VTK's own readers")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support_sources})
target_link_libraries(test_support PUBLIC weft::weft GTest::gtest)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The work is done in the library and in generated code, so tests gain nothing from slower builds.
target_compile_options(test_support PUBLIC -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
target_precompile_headers(test_support PRIVATE <gtest/gtest.h>)

# The last line halves the time that Open MPI takes to start: it looks for no network, and one rank needs no daemon.
set(test_environment
  WEFT_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/opencl_cache
  OMP_WAIT_POLICY=passive
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_pml=ob1 OMPI_MCA_ess_singleton_isolated=1)

# One GoogleTest program per folder. Each source in a folder's programs/ is a program of its own, for tests to start.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
set(programs ${test_sources})
list(FILTER programs INCLUDE REGEX "/programs/")
list(FILTER test_sources EXCLUDE REGEX "/programs/|/fuzz/|/stand_in/|^support/")
if(NOT WEFT_BUILD_DEMOS)
  list(FILTER test_sources EXCLUDE REGEX "^(demos|gpu)/")
endif()
list(TRANSFORM test_sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  set(sources ${test_sources})
  list(FILTER sources INCLUDE REGEX "^${folder}/")
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE test_support)
  target_precompile_headers(test_${folder} REUSE_FROM test_support)
  set_target_properties(test_${folder} PROPERTIES UNITY_BUILD ${WEFT_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
endforeach()
target_link_libraries(test_io PRIVATE fmt::fmt HDF5::HDF5 PNG::PNG pugixml::pugixml)
target_link_libraries(test_reference PRIVATE nlohmann_json::nlohmann_json)
target_link_libraries(test_solvers PRIVATE Eigen3::Eigen)
target_link_libraries(test_stencils PRIVATE HDF5::HDF5 nlohmann_json::nlohmann_json)
if(TARGET test_demos)
  target_link_libraries(test_demos PRIVATE cahn_hilliard_model explicit_models)
  target_link_libraries(test_gpu PRIVATE explicit_models)
endif()
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE weft::weft)
  target_compile_options(${name} PRIVATE -O0)
endforeach()
foreach(name checkpoint_job write_vtk_samples)  # for the test meshes
  target_sources(${name} PRIVATE support/meshes.cpp)
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
# io/fuzz/run.sh builds the fuzz target with Clang. This gives clang-tidy its flags.
add_library(fuzz_readers OBJECT EXCLUDE_FROM_ALL io/fuzz/readers.cpp)
target_link_libraries(fuzz_readers PRIVATE test_support HDF5::HDF5)

add_subdirectory(docs)
add_subdirectory(gpu/stand_in)

configure_file(${PROJECT_SOURCE_DIR}/cmake/TestList.cmake.in TestList.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/TestList.cmake)
