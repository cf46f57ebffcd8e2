# Installs a package that can be moved, and that puts nothing but weft/ on a user's include path.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weft)

set_target_properties(weft PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS weft EXPORT weft-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY src/weft TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
install(EXPORT weft-targets NAMESPACE weft:: DESTINATION ${package_dir})

write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/weft-config.cmake.in weft-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/weft-config.cmake ${PROJECT_BINARY_DIR}/weft-config-version.cmake
        DESTINATION ${package_dir})

# MPI's own pkg-config file has another name on each system, so its flags are written out.
set(pc_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_prefix /${pc_dir} /)
get_target_property(pc_definitions weft INTERFACE_COMPILE_DEFINITIONS)
list(TRANSFORM pc_definitions PREPEND -D)
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE pc_mpi_includes)
list(JOIN pc_definitions " " pc_definitions)
list(JOIN pc_mpi_includes " " pc_mpi_includes)
list(JOIN MPI_C_LIBRARIES " " pc_mpi_libraries)
configure_file(cmake/weft.pc.in weft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/weft.pc DESTINATION ${pc_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "Weft's maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # What the library's links do not show: the compiler of kernels, our build of OpenBLAS, and what programs build with.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "gcc, libc6-dev, libopenblas0-openmp, g++, libopenmpi-dev, libpetsc-real-dev, pkg-config")
  include(CPack)
endif()
