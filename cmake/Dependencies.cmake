find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Basix REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(fmt REQUIRED)
find_package(Freetype REQUIRED)
set(HDF5_PREFER_PARALLEL ON)  # the build that PETSc loads
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(PETSc REQUIRED IMPORTED_TARGET PETSc>=3.18)
pkg_check_modules(SLEPc REQUIRED IMPORTED_TARGET SLEPc>=3.18)
pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash)

# Debian keeps each build of OpenBLAS in a folder of its own. Its default one starts threads that compete with ours.
find_library(OpenBLAS_LIBRARY openblas PATH_SUFFIXES openblas-openmp REQUIRED)

# METIS installs neither a CMake package nor a pkg-config file.
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
add_library(METIS::METIS UNKNOWN IMPORTED)
set_target_properties(METIS::METIS PROPERTIES
  IMPORTED_LOCATION ${METIS_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${METIS_INCLUDE_DIR})
