#!/bin/sh
# rocm7.sh FOLDER COMMAND...: runs the command in a Debian root with ROCm 7, apart from the system.
# The root is made in FOLDER the first time. That needs root's rights, mmdebstrap and bubblewrap.
#
# ROCm 7 is in Debian's experimental suite, which moves. DEBIAN_MIRROR can name a snapshot, with
# any options of apt's in brackets before it.
set -eu

root=$(realpath -m "$1")
shift
mirror=${DEBIAN_MIRROR:-http://deb.debian.org/debian}
rocm='hipcc libamdhip64-dev libhipblas-dev libhipfft-dev libhipsparse-dev librocblas-dev
    librocfft-dev libhipblaslt-dev librocprofiler-register-0-dev'
others='g++ make pkgconf patchelf zstd libmsgpack-c-dev libzstd-dev libssl-dev libyaml-dev
    libjansson-dev libmpfr-dev libelf-dev libdw-dev libseccomp-dev libiberty-dev libfftw3-dev libcmocka-dev
    python3-pytest python3-pytest-xdist python3-numpy python3-msgpack python3-zstandard
    python3-jsonschema'

for program in mmdebstrap bwrap; do
    command -v $program >/dev/null && continue
    echo "rocm7: $program is needed; Debian has it in mmdebstrap and bubblewrap" >&2
    exit 1
done

if [ "$(cat "$root/packages" 2>/dev/null)" != "$rocm $others" ]; then
    if [ "$(id -u)" != 0 ]; then
        echo "rocm7: making $root needs root's rights; after that, anyone can use it" >&2
        exit 1
    fi
    if [ -e "$root" ]; then
        echo "rocm7: $root is unfinished or has other packages; delete it first" >&2
        exit 1
    fi
    mkdir -p "$(dirname "$root")"
    # shellcheck disable=SC2016,SC2086 # for mmdebstrap's shell to expand; lists of words
    mmdebstrap --variant=apt --include="$(printf '%s ' $others)" \
        --chrooted-customize-hook="apt-get install -y --no-install-recommends -t experimental $(
            printf '%s ' $rocm)" \
        sid "$root" "deb $mirror sid main" "deb $mirror experimental main"
    echo "$rocm $others" >"$root/packages"
fi

if ! ls "$root"/usr/lib/*/libamdhip64.so.7 >/dev/null 2>&1; then
    echo "rocm7: the mirror gave another release than ROCm 7; name a snapshot in DEBIAN_MIRROR" >&2
    exit 1
fi
exec bwrap --ro-bind "$root/usr" /usr --ro-bind "$root/etc" /etc --ro-bind "$root/var" /var \
    --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --dev /dev \
    --proc /proc --tmpfs /tmp --bind "$PWD" "$PWD" --bind "$(dirname "$root")" "$(dirname "$root")" \
    --unshare-net --die-with-parent --clearenv --setenv PATH /usr/bin --setenv HOME /tmp "$@"
