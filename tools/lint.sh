#!/bin/sh
# lint.sh COMPILER_FLAGS...: checks format, lint and types. lint.sh --format applies the format.
set -eu

files() {
    pattern=$1
    shift
    find "$@" -type f -regextype posix-extended -regex ".*\\.($pattern)" | sort
}

formatted=$(files 'c|h|hip|cu|cuh|cpp|hpp' src include kernels corpus docs tests tools |
    grep -v '^tests/fuzz/seeds/')
if [ "${1:-}" = --format ]; then
    echo "$formatted" | xargs clang-format -i
    exit
fi

echo "$formatted" | xargs clang-format --dry-run --Werror
files sh tools tests | xargs shellcheck .ci/run
tools/check_includes.sh
# The page's scripts share one scope, so they are read as one, in the page's order.
# NODE_PATH is for a Node that is not Debian's.
sed -n 's,^@\(.*\.js\)$,src/report/page/\1,p' src/report/page/page.html | xargs cat |
    NODE_PATH=/usr/share/nodejs eslint --format unix --stdin --stdin-filename page-scripts.js
"$PYTHON" -m flake8 src tools tests
"$PYTHON" -m mypy --cache-dir=/dev/null tools src/inject/torch
# The CUDA front end needs the toolkit's headers. The analyser's budget is cut to fit CI's time.
if [ -n "${CUPTI:-}" ]; then unreadable='^$'; else unreadable='^src/inject/cuda/'; fi
files c src tests tools | grep -v "$unreadable" |
    xargs -P "$JOBS" -I FILE clang-tidy --quiet FILE -- "$@" \
        -Xclang -analyzer-config -Xclang max-nodes=30000
