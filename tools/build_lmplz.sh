#!/usr/bin/env bash
# Build kenlm's estimator from its source distribution, as DIR/lmplz:  tools/build_lmplz.sh DIR
# Needs a C++ compiler, cmake, zlib, and Boost's program-options, system, thread and test.
set -euo pipefail
mkdir -p "$1"
target=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -m pip download --quiet --no-deps --no-binary kenlm --dest "$work" kenlm==0.3.0
tar -xzf "$work"/kenlm-*.tar.gz -C "$work" --strip-components 1
cmake -S "$work" -B "$work/build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="-O1 -w" > /dev/null
cmake --build "$work/build" --target lmplz --parallel "$(nproc)" > /dev/null
cp "$work/build/bin/lmplz" "$target/"
