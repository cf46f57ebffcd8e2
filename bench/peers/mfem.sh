# Installs MFEM from conda-forge into the folder $1.
micromamba create --yes --prefix "$1" --channel conda-forge mfem=4.8
