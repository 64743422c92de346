#!/bin/sh
# Prints the C source of rp_embedded_file for the given files.
set -eu

echo '#include "target/embedded.h"'
echo '#include <string.h>'
number=0
for path; do
    number=$((number + 1))
    printf '%s\n' "__asm__(\".pushsection .rodata\\nrp_embedded_$number: .incbin \\\"$path\\\"\\n.byte 0\\n.popsection\");"
    echo "extern const char rp_embedded_${number}[] __attribute__((visibility(\"hidden\")));"
done
echo 'const char *rp_embedded_file(const char *name) {'
number=0
for path; do
    number=$((number + 1))
    echo "if (strcmp(name, \"${path#kernels/}\") == 0) return rp_embedded_$number;"
done
echo 'return NULL; }'
