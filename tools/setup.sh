#!/bin/sh
# Installs the Debian packages that are missing: for building and running, and with --develop
# for the tests and linters too.
set -eu

packages='gcc g++ make pkg-config patchelf libmsgpack-dev libzstd-dev libssl-dev libyaml-dev
    libjansson-dev libmpfr-dev libelf-dev libdw-dev libseccomp-dev
    libiberty-dev libopenblas0-serial libfftw3-dev'
if [ "${1:-}" = --develop ]; then
    packages="$packages libcmocka-dev zstd openssl clang clang-format clang-tidy shellcheck flake8 mypy
        python3-pytest python3-pytest-xdist python3-numpy python3-msgpack python3-zstandard
        python3-yaml python3-jsonschema libamdhip64-dev hipcc openmpi-bin libfftw3-mpi3 libclang-rt-dev
        chromium chromium-driver python3-selenium python3-junitparser groff-base dpkg-dev git
        eslint"
fi

if ! command -v apt-get >/dev/null; then
    echo "setup: this is not Debian or Ubuntu; install the equivalents of: $packages" >&2
    exit 1
fi

missing=
for package in $packages; do
    status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
    [ "$status" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086 # a list of words
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
