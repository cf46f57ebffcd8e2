# The peers that `./run bench` installs outside the source tree.
channels:
  - conda-forge
dependencies:
  - fenics-dolfinx=0.11
  - c-compiler
  - python-gmsh
