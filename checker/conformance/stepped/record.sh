#!/usr/bin/env bash
# On a machine with a GPU, writes kernels.recorded: what cuda-gdb shows two threads to hold.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
nvcc -g -G -arch=native kernels.cu -o "$scratch/kernels"
set -f
for thread in 5 38; do
    {
        # A condition can name threadIdx only once a kernel is under way.
        printf 'set environment CUDA_MODULE_LOADING=EAGER\nset breakpoint pending on\ntbreak scalars\nrun\n'
        grep -n '  // look: ' kernels.cu | sed 's|:.*// look:||' | while read -r line names; do
            printf 'break kernels.cu:%s if threadIdx.x == %s\ncommands\nsilent\n' "$line" "$thread"
            for name in $names; do
                printf 'echo seen %s %s %s=\noutput %s\necho \\n\n' "$thread" "$line" "$name" "$name"
            done
            printf 'continue\nend\n'
        done
        echo continue
    } >"$scratch/commands"
    cuda-gdb -batch -x "$scratch/commands" "$scratch/kernels" | tee /dev/stderr | sed -n 's/^seen //p'
done >kernels.recorded
