#!/bin/sh
# cuda_headers.sh FOLDER: installs CUDA's headers from conda-forge, without any library, and prints
# the folder that holds them. The release is 13.2, since an older one hides part of the code.
set -eu

# The first three are for src/inject/cuda/; the rest are for the tests of the tables of calls.
packages='cuda-cudart-dev_linux-64=13.2.51 cuda-crt-dev_linux-64=13.2.51 cuda-cupti-dev=13.2.23
    cuda-cccl_linux-64=13.2.27 cuda-nvrtc-dev=13.2.51 libcublas-dev=13.3.0.5
    libcufft-dev=12.2.0.37 libcusparse-dev=12.7.9.17 cuda-nvtx-dev=13.2.20'
folder=$(realpath -m "$1")

# shellcheck disable=SC2086 # a list of words
"$(dirname "$0")/conda.sh" "$folder" --no-deps --platform linux-64 $packages
echo "$folder/targets/x86_64-linux/include"
