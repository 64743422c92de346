#!/bin/sh
# conda.sh FOLDER ARGUMENT...: installs packages from conda-forge, unless the folder has those.
set -eu

folder=$1
shift
[ "$(cat "$folder/packages" 2>/dev/null)" != "$*" ] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install $folder, and is not on PATH" >&2
    exit 1
fi
if ! micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
    "$@" >&2; then
    echo "micromamba could not install $folder from conda-forge" >&2
    exit 1
fi
echo "$*" > "$folder/packages"
