"""What DOLFINx's side of every suite shares."""

from dolfinx import mesh
from mpi4py import MPI

JIT = {"cffi_extra_compile_args": ["-O3", "-march=native", "-ffast-math"], "cffi_libraries": ["m"]}


def unit_mesh(dimension, divisions):
    create = mesh.create_unit_square if dimension == 2 else mesh.create_unit_cube
    return create(MPI.COMM_WORLD, *[divisions] * dimension)
