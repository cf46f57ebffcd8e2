# Records what the JIT cache is keyed on besides a kernel's source: the C compiler, and a digest of the generator.
# Included by the project, this file adds a build step that runs it again as a script.
if(CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE generator_sources ${generator}/kernels/* ${generator}/mesh/* ${generator}/forms/*)
  set(digest ${compiler_version})
  foreach(source IN LISTS generator_sources)
    file(SHA256 ${source} hash)
    string(SHA256 digest ${digest}${hash})
  endforeach()
  file(WRITE ${output} "namespace weft::kernels {
const char* configured_compiler() { return R\"weft(${compiler})weft\"; }
const char* generator_digest() { return \"${digest}\"; }
}\n")
else()
  set(generator ${PROJECT_SOURCE_DIR}/src/weft)
  set(output ${PROJECT_BINARY_DIR}/toolchain.cpp)
  file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS ${generator}/kernels/* ${generator}/mesh/* ${generator}/forms/*)
  add_custom_command(OUTPUT ${output} DEPENDS ${generator_sources} VERBATIM
    COMMAND ${CMAKE_COMMAND} -Dgenerator=${generator} -Doutput=${output} -Dcompiler=${CMAKE_C_COMPILER}
            -Dcompiler_version=${CMAKE_C_COMPILER_VERSION} -P ${CMAKE_CURRENT_LIST_FILE})
  target_sources(weft PRIVATE ${output})
endif()
