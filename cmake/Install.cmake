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
