#!/usr/bin/env bash
# Tries one way of installing the last commit. Each takes minutes, so CTest runs none of them.
set -euo pipefail
usage() {
  cat >&2 <<END
Usage: $0 SCRATCH_FOLDER WAY
  readme [CTEST_OPTION...]  The README's commands in a new Debian 12 root, as a user with sudo. Needs root and debootstrap.
  deb PACKAGE               A user's project in such a root, which gets nothing but the package and CMake.
  fetch [CMAKE_OPTION...]   A project that gets Weft through FetchContent.
  conda [CMAKE_OPTION...]   The tests in the environment of environment.yml. Needs micromamba.
END
  exit 2
}
(($# >= 2)) || usage
here=$(dirname "$(realpath "$0")")
repository=$(realpath "$here/../..")
mkdir -p "$1"
scratch=$(realpath "$1") way=$2
shift 2
[[ $way =~ ^(readme|deb|fetch|conda)$ ]] || usage
work=$(mktemp -d "$scratch/$way.XXXX")
echo "Working in $work, which stays for you to look at."

copy_sources() { mkdir "$1" && git -C "$repository" archive HEAD | tar -x -C "$1"; }

# Makes the work folder a minimal Debian 12 with one user. The scratch folder keeps the download for later runs.
make_root() {
  [[ -d $scratch/bookworm ]] || debootstrap --variant=minbase --include=sudo bookworm "$scratch/bookworm"
  cp -a "$scratch/bookworm/." "$work"
  cp /etc/hosts "$work/etc"
  chroot "$work" useradd --create-home user
  echo 'user ALL=(ALL) NOPASSWD: ALL' >"$work/etc/sudoers.d/user"
}

# Runs a script there, in the user's home. The mounts are private, and end with it.
as_user() {
  chroot "$work" chown -R user: /home/user
  unshare --mount bash -ec '
    mount --bind "$0" "$0"
    for folder in proc sys dev; do mount --rbind /$folder "$0/$folder"; done
    exec chroot --userspec=user:user "$0" env -i -C /home/user HOME=/home/user PATH=/usr/bin:/bin \
      CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" bash -exc "$@"' "$work" "$1" bash "${@:2}"
}

integral=0.166666666667
case $way in
  readme)
    make_root
    copy_sources "$work/home/user/weft"
    as_user 'cd weft; ./run demo cahn_hilliard; ./run test "$@"' "$@"
    ;;
  deb)
    (($# == 1)) || usage
    make_root
    cp "$1" "$work/tmp/weft.deb"
    cp -r "$here/programs" "$work/home/user"
    as_user 'install() { sudo DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@"; }
      sudo apt-get update -qq
      install /tmp/weft.deb
      g++ -std=c++20 programs/user_program.cpp $(pkg-config --cflags --libs weft) -o user_program
      [[ $(./user_program) == "$1" ]]
      ldd user_program | grep openblas-openmp
      install cmake make
      cmake -S programs -B build
      cmake --build build
      [[ $(mpiexec --oversubscribe -n 2 build/user_program | uniq) == "$1" ]]' $integral
    ;;
  fetch)
    cd "$work"
    git clone --quiet --bare "$repository" weft.git
    cmake -S "$here/fetched" -B build -G Ninja -DWEFT_URL="file://$work/weft.git" \
      -DWEFT_COMMIT="$(git -C "$repository" rev-parse HEAD)" "$@"
    cmake --build build
    cmake --install build --prefix installed >/dev/null
    rm -rf weft.git build
    mv installed moved
    [[ $(WEFT_CACHE_DIR=$work/kernels moved/bin/user_program) == "$integral" ]]
    ;;
  conda)
    copy_sources "$work/weft"
    cd "$work/weft"
    micromamba create --yes --prefix "$work/environment" --file environment.yml
    micromamba run --prefix "$work/environment" bash -exc '
      cmake --preset default -DCMAKE_PREFIX_PATH="$CONDA_PREFIX" -DWEFT_UNITY_BUILD=ON "$@"
      cmake --build --preset default
      ctest --preset default' bash "$@"
    ;;
esac
echo "Passed: $way"
