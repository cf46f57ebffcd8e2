# Unpacks Debian's deal.II, and the packages that it needs and the system lacks, into the folder $1.
# Installing them would give the system a second HDF5 for Weft's build to find.
mkdir -p "$1/archives"
cd "$1/archives"
missing=$(apt-get install --simulate --no-install-recommends libdeal.ii-dev | awk '$1 == "Inst" { print $2 }')
apt-get download libdeal.ii-dev $missing
for archive in *.deb; do dpkg --extract "$archive" "$1"; done
rm -r "$1/archives"
