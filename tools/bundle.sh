#!/bin/sh
# bundle.sh BINARY FOLDER: the command with the libraries it needs, and the corpus.
# The C library stays the host's, since GPU drivers are built against it.
set -eu

binary=$1
folder=$2
rm -rf "$folder"
mkdir -p "$folder/lib"
cp "$binary" "$folder/reprise"
{
    ldd "$binary" | awk '$2 == "=>" { print $1, $3 }'
    # Loaded on demand. OpenBLAS is large and only cpu needs it, so it is left to the host.
    for name in libfftw3f.so.3 libfftw3.so.3 libfftw3l.so.3; do
        echo "$name $("${CC:-cc}" -print-file-name=$name)"
    done
} | while read -r name path; do
    case $name in
    libc.so.* | libm.so.* | libdl.so.* | libpthread.so.* | librt.so.* | ld-linux*) continue ;;
    esac
    cp -L "$path" "$folder/lib/$name"
    # shellcheck disable=SC2016 # for the loader to expand
    patchelf --set-rpath '$ORIGIN' "$folder/lib/$name"
done
# shellcheck disable=SC2016
patchelf --set-rpath '$ORIGIN/lib' "$folder/reprise"
cp -R corpus "$folder/corpus"
