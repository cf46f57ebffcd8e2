# Installs Firedrake from PyPI into the folder $1, on conda-forge's PETSc.
micromamba create --yes --prefix "$1" --channel conda-forge python=3.12 petsc4py=3.26 'petsc=*=real*' openmpi mpi4py \
  h5py c-compiler cxx-compiler fortran-compiler pkg-config cython pybind11 pip scipy sympy
pip=(micromamba run --prefix "$1" env PETSC_DIR="$1" CC=mpicc CXX=mpicxx pip)
"${pip[@]}" install 'firedrake-rtree>=2026.3' 'libsupermesh>=2026.3' petsctools pkgconfig rtree hatchling
# An isolated build would compile a second petsc4py.
"${pip[@]}" install --no-build-isolation firedrake==2026.10.0
