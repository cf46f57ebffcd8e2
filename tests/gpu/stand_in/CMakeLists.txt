# One library that plays the parts of the CUDA driver, NVRTC and cuSPARSE on the host. It is never installed, and only a
# program with this build folder in LD_LIBRARY_PATH finds it.
find_path(WEFT_CUDA_HEADERS cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include
          DOC "The CUDA toolkit's headers, for the tests' stand-in driver")
if(NOT EXISTS ${WEFT_CUDA_HEADERS}/nvrtc.h OR NOT EXISTS ${WEFT_CUDA_HEADERS}/cusparse.h)
  return()
endif()

add_library(cuda_stand_in MODULE cusparse.cpp driver.cpp grid.cpp nvrtc.cpp)
target_compile_features(cuda_stand_in PRIVATE cxx_std_20)
# The fortified longjmp refuses to change stacks.
target_compile_options(cuda_stand_in PRIVATE -U_FORTIFY_SOURCE)
target_include_directories(cuda_stand_in SYSTEM PRIVATE ${WEFT_CUDA_HEADERS})
target_link_libraries(cuda_stand_in PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(cuda_stand_in PROPERTIES UNITY_BUILD ${WEFT_UNITY_BUILD})
foreach(name libcuda.so.1 libnvrtc.so.12 libcusparse.so.12)
  file(CREATE_LINK libcuda_stand_in.so ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()
foreach(header builtins.hpp entry.hpp)
  configure_file(${header} . COPYONLY)
endforeach()
