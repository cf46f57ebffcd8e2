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
