# All C++ in the README and the manual is compiled. programs_test.sh runs the whole programs.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT fragments.cpp README.cpp tutorial.cpp DEPENDS extract.awk ${pages} VERBATIM
                   COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/extract.awk ${pages})
add_compile_options(-O0 -Wno-unused)

add_library(docs_fragments OBJECT fragments.cpp)
target_include_directories(docs_fragments PRIVATE .)
target_link_libraries(docs_fragments PRIVATE weft::weft Eigen3::Eigen)
foreach(page README tutorial)
  add_executable(docs_${page} ${page}.cpp)
  target_link_libraries(docs_${page} PRIVATE weft::weft)
endforeach()
