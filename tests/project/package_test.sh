#!/usr/bin/env bash
# Checks what the Debian package holds and asks for. Usage: package_test.sh BUILD_FOLDER CPACK
set -euo pipefail
command -v dpkg-deb >/dev/null || exit 77
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
# Finding the packages of the linked libraries is slow. clean_systems.sh tries a package that has them.
"$2" --config "$1/CPackConfig.cmake" -B "$scratch" -D CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF >/dev/null
dpkg-deb --extract weft_*.deb root
for file in weft.hpp libweft.so weft.pc weft-config.cmake; do find -L root -type f -name $file | grep .; done
[[ $(ls root) == usr && $(ls root/usr/include) == weft ]]
dpkg-deb --field weft_*.deb Depends | grep -w gcc
