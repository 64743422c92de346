#!/bin/sh
# Checks that the includes between the folders of src/ point one way. docs/architecture.md shows it.
set -eu

# A folder may include from those of lower layers, and from its own subfolders and parents. inject
# goes into users' applications, and api into their tests, so they include only what is named here.
layers='base tensor,library program archive,compare,align,generate target ops result,exec judge,audit against,reissue,soak trial
    worker engine schedule workflow capture,diff bisect,hunt collect report cli'
apart='inject:base api:base'
also='capture:inject inject:library'

grep -rnoE '^\s*#\s*include\s*["<][^/">]+/' src |
    awk -F '[:"</]' -v layers="$(printf '%s' "$layers" | tr '\n' ' ')" -v apart="$apart" -v also="$also" '
    BEGIN {
        for (level = split(layers, layer, " "); level; level--)
            for (i = split(layer[level], names, ","); i; i--) height[names[i]] = level
        for (i = split(apart, rules, " "); i; i--) {
            split(rules[i], names, ":")
            alone[names[1]]
        }
        for (i = split(apart " " also, rules, " "); i; i--) allowed[rules[i]]
    }
    {
        from = $2
        to = $(NF - 1)
        if (from == to || (from ":" to) in allowed) next
        if (!(to in height) && !(to in alone) && to != ".." && to != "src") next
        if (from in height && to in height && height[to] < height[from]) next
        sub(/:[^:]*$/, "")
        print $0 ": " from " may not include from " to
        failed = 1
    }
    END { exit failed }'

# Nor may folders that lie side by side include from each other in a circle; tsort names any.
grep -rE '^\s*#\s*include\s*"' src | awk -F '[:"]' '
    {
        depth = split($1, from, "/")
        other = split("src/" $3, to, "/")
        parent = ""
        for (i = 1; i < depth && i < other && from[i] == to[i]; i++) parent = parent from[i] "/"
        if (i < depth && i < other) print parent from[i], parent to[i]
    }' | tsort > /dev/null
