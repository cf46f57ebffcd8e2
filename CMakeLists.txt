cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.2.0 DESCRIPTION "A finite-element framework for C++20" LANGUAGES C CXX)

option(WEFT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_DEMOS "Build the demos" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_BENCH "Build the benchmarks" OFF)
option(WEFT_UNITY_BUILD "Compile each layer of the library and each folder of tests as one file" OFF)
option(WEFT_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Dependencies.cmake)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${WEFT_WERROR}>:-Werror>)
set(CMAKE_CXX_EXTENSIONS OFF)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/weft/*.cpp)
add_library(weft SHARED ${sources})
add_library(weft::weft ALIAS weft)
target_compile_features(weft PUBLIC cxx_std_20)
target_compile_options(weft PRIVATE -fno-semantic-interposition)
# Without optimisation, the precompiled pragmas of fmt 9 leave __OPTIMIZE__ defined, and Eigen then fails to compile.
target_compile_options(weft PRIVATE "$<$<NOT:$<CONFIG:Release>>:-DFMT_GCC_PRAGMA(x)=>")
target_compile_definitions(weft PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_include_directories(weft PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_link_libraries(weft
  PUBLIC MPI::MPI_C PkgConfig::PETSc
  PRIVATE Basix::basix Eigen3::Eigen fmt::fmt Freetype::Freetype HDF5::HDF5 METIS::METIS OpenMP::OpenMP_CXX
          PkgConfig::xxHash PNG::PNG PkgConfig::SLEPc pugixml::pugixml ZLIB::ZLIB ${CMAKE_DL_LIBS})
# Weft calls no BLAS itself. Loading this one first makes it the one that PETSc and Basix get, whatever the system's
# default is.
target_link_libraries(weft PRIVATE -Wl,--push-state,--no-as-needed ${OpenBLAS_LIBRARY} -Wl,--pop-state)
# Programs need no new link when only the library's code has changed.
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

include(cmake/CompileTime.cmake)
include(cmake/Font.cmake)
include(cmake/Toolchain.cmake)
include(cmake/Install.cmake)

if(WEFT_BUILD_TESTS)
  enable_testing()
endif()
if(WEFT_BUILD_DEMOS)
  add_subdirectory(demos)
endif()
if(WEFT_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(WEFT_BUILD_TESTS)
  add_subdirectory(tests)
endif()
