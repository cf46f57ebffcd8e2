# Installs Devito from PyPI into the folder $1.
"$WEFT_PEERS/dolfinx/bin/python" -m venv "$1"
"$1/bin/pip" install devito==4.8.23
