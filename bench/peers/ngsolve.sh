# Installs NGSolve from PyPI into the folder $1.
"$WEFT_PEERS/dolfinx/bin/python" -m venv "$1"
"$1/bin/pip" install ngsolve==6.2.2608 numpy

# Its compiler scripts import NGSolve to look up their flags, which takes seconds for each form. They do it once here.
for script in "$1"/bin/ngs{cxx,ld}; do
  lookup='^[A-Z_]*=.*python3 -c'
  values=$(PATH=$1/bin:$PATH && eval "$(grep "$lookup" "$script")" && declare -p $(grep "$lookup" "$script" | cut -d= -f1))
  sed -i -e "/$lookup/d" -e '1r /dev/stdin' "$script" <<<"$values"
done
