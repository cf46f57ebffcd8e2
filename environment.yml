# What Weft needs from conda-forge to build and to run its tests.
name: weft
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - binutils
  - cmake
  - ninja
  - pkg-config
  - openmpi
  - petsc=*=real*
  - slepc=*=real*
  - libopenblas=*=openmp*
  - openblas
  - metis
  - eigen
  - hdf5=*=mpi_openmpi*
  - fenics-libbasix
  - fmt
  - xxhash
  - pugixml
  - libpng
  - zlib
  - freetype
  - font-ttf-dejavu-sans-mono
  - cli11
  - gtest
  - nlohmann_json
  - python
