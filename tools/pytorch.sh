#!/bin/sh
# pytorch.sh FOLDER: installs PyTorch for the CPU from conda-forge, for the tests of calls, and
# prints the path of its Python.
set -eu

folder=$(realpath -m "$1")
"$(dirname "$0")/conda.sh" "$folder" 'pytorch=2.13.0=cpu_generic*' python=3.12 numpy
echo "$folder/bin/python"
