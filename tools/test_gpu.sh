#!/bin/sh
# test-gpu [TARGET]: runs the corpus and reprise's own tests on a GPU, by default the first, and
# writes one file to send back. It is run from a bundle, which it leaves as it is.
set -u

bundle=$(dirname "$(realpath "$0")")
name=reprise-gpu-test-$(date +%Y%m%d-%H%M%S)
file=$PWD/$name.tar.gz
work=$(mktemp -d) || exit 1
report=$work/$name
python=${PYTHON:-python3}
outcome=0

finish() {
    trap '' INT TERM HUP
    tar -czf "$file" -C "$work" "$name" || {
        echo "test-gpu: the results are in $report" >&2
        exit 1
    }
    echo
    cat "$report/summary.txt"
    rm -rf "$work"
    echo "Send back $file. It holds this machine's name, its GPUs and the paths of its libraries."
    exit "$outcome"
}

not_run() {
    echo "$1: not run: $2" >>"$report/summary.txt"
    [ "$outcome" != 0 ] || outcome=125
}

# part NAME COMMAND...: shows what the command prints, and keeps that and its exit status.
part() {
    part=$1
    shift
    echo "== $part"
    { "$@" 2>&1; echo $? >"$work/status"; } | tee "$report/$part.txt"
    status=$(cat "$work/status")
    echo "$part: exit status $status: $(tail -n 1 "$report/$part.txt")" >>"$report/summary.txt"
    [ "$status" = 0 ] || outcome=1
}

mkdir "$report"
trap 'not_run "the rest" "it was stopped"; finish' INT TERM HUP
# The tests build beside the command.
cp -R "$bundle" "$work/bundle" || exit 1
chmod -R u+w "$work/bundle"
cp -R "$bundle/corpus" "$report/corpus"
chmod -R u+w "$report/corpus"
export REPRISE="$work/bundle/reprise"
{
    "$REPRISE" --version
    uname -srm
    grep PRETTY_NAME /etc/os-release
    "$REPRISE" targets
} >"$report/machine.txt" 2>&1

target=${1:-$(sed -n 's/^\(hip\|cuda\):[0-9]* *ready: .*/\1/p' "$report/machine.txt" | head -n 1)}
if [ -z "$target" ]; then
    grep '^\(hip\|cuda\)' "$report/machine.txt" >>"$report/summary.txt"
    not_run everything "no GPU is ready"
    rm -rf "$report/corpus"
    finish
fi

cd "$report" || exit 1
part replay "$REPRISE" replay corpus --target "$target" --json replay.json
part accept "$REPRISE" accept corpus --target "$target" --json accept.json
part replay-again "$REPRISE" replay corpus --target "$target" --json replay-again.json

cd "$work/bundle/source" || exit 1
if "$python" -c 'import numpy, pytest' 2>/dev/null; then
    part tests env REPRISE_TEST_TARGET="${target%%:*}" "$python" -m pytest -q -rsfE \
        --basetemp="$work/tests" --junitxml="$report/tests.xml" tests/engine tests/cli \
        tests/target/gpu/test_device.py tests/capture/test_capture.py tests/capture/test_labels.py \
        tests/capture/test_finding_hip.py tests/capture/test_amd_memory.py \
        tests/capture/test_hipblas.py tests/capture/test_pytorch.py tests/capture/test_against.py
else
    not_run tests "$python lacks pytest or NumPy"
fi
finish
