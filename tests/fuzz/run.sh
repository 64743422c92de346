#!/bin/sh
# run.sh FUZZER TARGET FLAG...: runs one target from its seeds, with libFuzzer's flags.
# What it learns and what it finds stay in the folder TARGET beside the fuzzer.
set -eu
fuzzer=$(realpath "$1")
target=$2
shift 2
root=$(realpath "$(dirname "$0")/../..")
work=$(dirname "$fuzzer")/$target
rm -rf "$work/seeds"
mkdir -p "$work/seeds" "$work/learnt"
cd "$work"

[ ! -d "$root/tests/fuzz/seeds/$target" ] || cp "$root/tests/fuzz/seeds/$target"/* seeds
case $target in
archive)
    for archive in "$root"/tests/frozen/*.reprise "$root"/tests/archive/*.reprise; do
        cp "$archive" seeds
        zstd -qdc "$archive" >"seeds/$(basename "$archive").stream"
    done
    ;;
program)
    cp "$root"/corpus/kernels/*.yaml seeds
    cp "$root"/corpus/kernels/*.h* "$root"/tests/fuzz/seeds/npy/* \
        "$root"/tests/fuzz/seeds/matrix/* .
    ;;
token)
    # Two of each list's every kind, by the first word and the number of words.
    awk -F_ '/^[a-z]/ && seen[$1, NF]++ < 2 { printf "%s", $0 >("seeds/" NR); close("seeds/" NR) }' \
        "$root"/corpus/*/*.tokens
    ;;
matrix) cp "$root"/corpus/operators/*.mtx seeds ;;
source) cp "$root"/corpus/conformance/*.cu "$root"/tests/target/source/whole_* seeds ;;
esac

status=0
"$fuzzer" --target="$target" -timeout=30 -rss_limit_mb=2048 -close_fd_mask=2 -print_final_stats=1 \
    "$@" learnt seeds >log 2>&1 || status=$?
if [ $status = 0 ]; then
    echo "fuzz $target: $(grep '^Done' log)"
else
    tail -n 80 log
    echo "fuzz $target: FAILED; the input and the log are in $work"
fi
exit $status
