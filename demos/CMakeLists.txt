find_package(CLI11 REQUIRED)

# Also for tests and benchmarks.
add_library(cahn_hilliard_model STATIC
  parts/cahn_hilliard_checkpoint.cpp parts/cahn_hilliard_model.cpp parts/cahn_hilliard_solvers.cpp
  parts/schur_preconditioner.cpp)
target_include_directories(cahn_hilliard_model PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cahn_hilliard_model PUBLIC weft::weft PRIVATE fmt::fmt)

add_library(explicit_models STATIC parts/airfoil_mesh.cpp parts/airfoil_model.cpp parts/wave_model.cpp)
target_include_directories(explicit_models PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(explicit_models PUBLIC weft::weft PRIVATE fmt::fmt)

add_library(demo_command_line STATIC parts/command_line.cpp)
target_link_libraries(demo_command_line PUBLIC weft::weft fmt::fmt PRIVATE CLI11::CLI11)
# Optimising CLI11 would take longer than building all the rest.
target_compile_options(demo_command_line PRIVATE -O0)

foreach(demo helmholtz elasticity hyperelasticity stokes navier_stokes dg_advection extruded_advection maxwell acoustic)
  add_executable(${demo} ${demo}.cpp)
  target_link_libraries(${demo} PRIVATE demo_command_line)
endforeach()

add_executable(cahn_hilliard cahn_hilliard.cpp)
target_link_libraries(cahn_hilliard PRIVATE demo_command_line cahn_hilliard_model)

foreach(demo airfoil wave)
  add_executable(${demo} ${demo}.cpp)
  target_link_libraries(${demo} PRIVATE demo_command_line explicit_models)
endforeach()

get_directory_property(targets BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM targets demo_command_line)
weft_share_public_header(${targets})
