#!/bin/sh
# lint.sh COMPILER_FLAGS...: checks format, lint and types. lint.sh --format applies the format.
set -eu

files() {
    pattern=$1
    shift
    find "$@" -type f -regextype posix-extended -regex ".*\\.($pattern)" | sort
}

formatted=$(files 'c|h|hip|cu|cuh|cpp|hpp' src include kernels corpus docs tests tools)
if [ "${1:-}" = --format ]; then
    echo "$formatted" | xargs clang-format -i
    exit
fi

echo "$formatted" | xargs clang-format --dry-run --Werror
files sh tools tests | xargs shellcheck .ci/run
"$PYTHON" -m flake8 tools tests
"$PYTHON" -m mypy --cache-dir=/dev/null tools
# The CUDA front end needs the toolkit's headers.
if [ -n "${CUPTI:-}" ]; then unreadable='^$'; else unreadable='^src/inject/cuda/'; fi
files c src tests tools | grep -v "$unreadable" | xargs -P "$JOBS" -I FILE clang-tidy --quiet FILE -- "$@"
