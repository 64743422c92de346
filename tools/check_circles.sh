#!/bin/sh
# check_circles.sh OBJECTS...: fails if objects of one program use each other's symbols in a circle.
set -eu

symbols=$(nm -A -g "$@")
# tsort names the members of each circle, and fails.
printf '%s\n' "$symbols" | awk '
    { sub(/:.*/, "", $1) }
    $(NF - 1) == "U" { uses[$1, $NF]; next }
    # The recorder for HIP stands in front of dlsym, which other files use as the C library gives it.
    $NF != "dlsym" { home[$NF] = $1 }
    END {
        for (use in uses) {
            split(use, part, SUBSEP)
            if (part[2] in home) print part[1], home[part[2]]
        }
    }' | tsort > /dev/null
