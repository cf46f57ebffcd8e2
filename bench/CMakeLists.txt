find_package(nlohmann_json REQUIRED)

# Each suite's folder holds Weft's side of it as weft.cpp, beside the peers' scripts.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */weft.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH suite)
  add_executable(bench_${suite} ${source})
  target_include_directories(bench_${suite} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(bench_${suite} PRIVATE weft::weft nlohmann_json::nlohmann_json)
endforeach()
target_link_libraries(bench_apps PRIVATE cahn_hilliard_model)

# The hand-written loops are in one program with Weft's, and have the flags that one would give them by hand.
file(GLOB loop_sources CONFIGURE_DEPENDS loops/*.cpp)
target_sources(bench_loops PRIVATE ${loop_sources})
target_link_libraries(bench_loops PRIVATE explicit_models OpenMP::OpenMP_CXX)
target_compile_options(bench_loops PRIVATE -O3 -march=native -ffp-contract=fast -fno-math-errno)

weft_share_public_header(bench_apps bench_assembly bench_extruded bench_matrix_free bench_parallel bench_stencils
                         bench_width)

# The suite `gpu` also runs where there is no PETSc. From an archive of the library's compiled files the linker takes only
# those that it uses, and then finds no use for the shared library.
add_library(weft_archive STATIC $<TARGET_OBJECTS:weft>)
set_target_properties(weft_archive PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(weft_archive INTERFACE weft::weft Basix::basix fmt::fmt METIS::METIS OpenMP::OpenMP_CXX
                      PkgConfig::xxHash ${CMAKE_DL_LIBS})
target_sources(bench_gpu PRIVATE gpu/cases.cpp gpu/cusparse.cpp gpu/report.cpp)
set_target_properties(bench_gpu PROPERTIES LINK_LIBRARIES "explicit_models;weft_archive;nlohmann_json::nlohmann_json"
                      UNITY_BUILD ${WEFT_UNITY_BUILD})
target_link_options(bench_gpu PRIVATE LINKER:--as-needed)
