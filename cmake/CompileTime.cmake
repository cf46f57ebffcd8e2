# Ways to read the same library headers less often.

# A compiler cache would miss with a precompiled header, and saves more.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  target_precompile_headers(weft PRIVATE <algorithm> <filesystem> <functional> <map> <memory> <numeric> <optional>
                            <span> <string> <unordered_map> <variant> <vector> <fmt/ranges.h> <mpi.h>)
endif()

# This halves a clean build, but makes each edit rebuild a whole layer. Grouping by layer, and not by count, means
# that two files with the same private name clash at once, and not when a third file shifts the groups.
if(WEFT_UNITY_BUILD)
  set_target_properties(weft PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source for a header, where a private type in a class would be a fault.
  target_compile_options(weft PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/src/weft/([^/]+)/.*" "\\1" layer ${source})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer})
  endforeach()
endif()

# Demos and benchmarks have a main each, and cannot be joined. Those with the usual flags share the compiled header.
function(weft_share_public_header)
  if(NOT WEFT_UNITY_BUILD OR CMAKE_CXX_COMPILER_LAUNCHER)
    return()
  endif()
  if(NOT TARGET public_header)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
    add_library(public_header OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
    target_link_libraries(public_header PRIVATE weft::weft)
    target_precompile_headers(public_header PRIVATE <weft/weft.hpp>)
  endif()
  foreach(target IN LISTS ARGN)
    target_precompile_headers(${target} REUSE_FROM public_header)
  endforeach()
endfunction()
