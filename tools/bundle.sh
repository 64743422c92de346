#!/bin/sh
# bundle.sh BINARY FOLDER: the command with the libraries it needs, their licences, the corpus, the
# known faults, and the tests that test-gpu runs.
# The C library stays the host's, since GPU drivers are built against it.
set -eu

binary=$1
folder=$2
rm -rf "$folder"
mkdir -p "$folder/lib"
cp "$binary" "$folder/reprise"
libraries=$(
    ldd "$binary" | awk '$2 == "=>" && $1 !~ /^(lib(c|m|dl|pthread|rt)\.so|.*ld-linux)/ { print $3 }'
    # Loaded on demand. OpenBLAS is large and only cpu needs it, so it is left to the host.
    for name in libfftw3f.so.3 libfftw3.so.3 libfftw3l.so.3; do
        "${CC:-cc}" -print-file-name=$name
    done
)
set --
while read -r path; do
    cp -L "$path" "$folder/lib"
    # shellcheck disable=SC2016 # for the loader to expand
    patchelf --set-rpath '$ORIGIN' "$folder/lib/${path##*/}"
    set -- "$@" "$path"
done <<END
$libraries
END
# shellcheck disable=SC2016
patchelf --set-rpath '$ORIGIN/lib' "$folder/reprise"
cp -R corpus known-faults "$folder"
cp THIRD-PARTY.md "$folder"
cp tools/test_gpu.sh "$folder/test-gpu"
mkdir "$folder/source"
tar -c --exclude=__pycache__ format include kernels setup.cfg src tests tools | tar -x -C "$folder/source"
ln -s ../corpus "$folder/source/corpus"
tools/licences.sh "$folder/licences" "$@"
