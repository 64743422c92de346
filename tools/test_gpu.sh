#!/bin/sh
# test-gpu [hip|cuda]: runs the corpus and reprise's own tests on a GPU, and writes one file to send
# back. It is run from a bundle, which it leaves as it is.
set -u

case ${1:-hip} in
hip | cuda) ;;
*)
    echo "usage: test-gpu [hip|cuda]; HIP_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES chooses the GPU" >&2
    exit 2
    ;;
esac

bundle=$(dirname "$(realpath "$0")")
name=reprise-gpu-test-$(date +%Y%m%d-%H%M%S)
file=$PWD/$name.tar.gz
work=$(mktemp -d) || exit 1
report=$work/$name
python=$(command -v "${PYTHON:-python3}")
case $python in */*) python=$(realpath -s "$python") ;; esac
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
    if [ "$status" != 0 ] && [ "$status" != 125 ]; then
        outcome=1
    elif [ "$outcome" = 0 ]; then
        outcome=$status
    fi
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
part replay "$REPRISE" replay corpus --target "$target:0" --json replay.json
part accept "$REPRISE" accept corpus --target "$target:0" --json accept.json
part replay-again "$REPRISE" replay corpus --target "$target:0" --json replay-again.json

# run_tests NAME MODULES FILE...
run_tests() {
    name_of_part=$1
    modules=$2
    shift 2
    if "$python" -c "import $modules" 2>/dev/null; then
        part "$name_of_part" "$python" -m pytest -q -rsfE --basetemp="$work/tests" \
            --junitxml="$report/$name_of_part.xml" "$@"
    else
        not_run "$name_of_part" "${PYTHON:-python3} lacks one of $modules"
    fi
}

cd "$work/bundle/source" || exit 1
export REPRISE_TEST_TARGET="$target"
run_tests tests 'pytest, numpy' tests/engine tests/cli tests/target/gpu/test_device.py \
    tests/target/test_launches.py tests/init \
    tests/capture/test_capture.py tests/capture/test_labels.py tests/capture/test_finding_hip.py \
    tests/capture/test_amd_memory.py tests/capture/test_hipblas.py \
    tests/capture/test_library_calls.py
run_tests pytorch-tests 'pytest, numpy, torch' tests/capture/test_pytorch.py \
    tests/capture/test_against.py tests/capture/test_library_frameworks.py
finish
