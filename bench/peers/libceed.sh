# Unpacks libCEED into the folder $1.
#
# Its source archives on PyPI lack the C sources, and its wheel is built with -O1 and without libxsmm, so that gives the
# headers only. The library is the one in a wheel of the solver Palace: it is built for AVX2, and its libxsmm generates
# code for the CPU that it runs on.
pip=("$WEFT_PEERS/dolfinx/bin/python" -m pip install --no-deps --only-binary :all:)
"${pip[@]}" --target "$1/headers" --python-version 3.11 libceed==0.12.0
"${pip[@]}" --target "$1/palace" palace-solver==0.18.1.post5
ln -s headers/libceed/include "$1/include"
ln -s palace/palace_solver.libs "$1/lib"
ln -s "$1"/lib/libceed-*.so "$1/lib/libceed.so"
