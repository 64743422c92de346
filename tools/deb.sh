#!/bin/sh
# deb.sh VERSION FOLDER: makes FOLDER/reprise_VERSION_ARCH.deb of what `make install` put under
# FOLDER/debian/reprise.
set -eu
umask 022

version=$1
root=debian/reprise
tools/licences.sh "$2/$root/usr/share/doc/reprise/licences"
cd "$2"
architecture=$(dpkg --print-architecture)
library=$(find $root -type f -name 'libreprise.so.*')
maintainer="${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@$(uname -n)}>"

strip --strip-unneeded $root/usr/bin/reprise "$library"
gzip -9n $root/usr/share/man/man1/reprise.1
# Debian's zsh looks here, and not in site-functions.
mv $root/usr/share/zsh/site-functions $root/usr/share/zsh/vendor-completions

mkdir $root/DEBIAN
echo 'activate-noawait ldconfig' >$root/DEBIAN/triggers
echo "libreprise ${version%%.*} reprise (>= $version)" >$root/DEBIAN/shlibs
(cd $root && find usr -type f -print0 | sort -z | xargs -0 md5sum) >$root/DEBIAN/md5sums
echo 'Source: reprise' >debian/control
libraries=$(dpkg-shlibdeps -O $root/usr/bin/reprise "$library")
# What the command starts or loads as it runs, which the above cannot see.
loaded='g++, libopenblas0-serial | libopenblas0, libfftw3-single3, libfftw3-double3, libfftw3-long3'
cat >$root/DEBIAN/control <<END
Package: reprise
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk $root/usr | cut -f1)
Depends: $loaded, ${libraries#shlibs:Depends=}
Suggests: libfftw3-mpi3, mpi-default-bin
Section: devel
Priority: optional
Description: record and replay of GPU programs
 reprise records GPU programs with their inputs and golden outputs, replays
 them on HIP, on CUDA and on the host, and finds the first step that changed.
 .
 This package has the command, the C library with its header, the manual and
 the corpus.
END
dpkg-deb --root-owner-group -Zgzip --build $root "reprise_${version}_$architecture.deb"
