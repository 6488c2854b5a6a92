#!/bin/sh
# Fuzzes the given targets, or all of them, one at a time: run.sh SECONDS [TARGET...]
set -eu
cd "$(dirname "$0")"

seconds=${1:?give the seconds for each target}
shift
targets=${*:-$(basename -s .rs fuzz_targets/*.rs)}
# The coverage that libFuzzer steers by. Naming the platform keeps it out of build scripts.
RUSTFLAGS="--cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4"
for feature in inline-8bit-counters pc-table trace-compares; do
    RUSTFLAGS="$RUSTFLAGS -Cllvm-args=-sanitizer-coverage-$feature"
done
export RUSTFLAGS
for target in $targets; do
    mkdir -p "corpus/$target" "artifacts/$target"
    cargo run --release --target "$(rustc --print host-tuple)" --example "$target" -- \
        "corpus/$target" "seeds/$target" "artifacts/$target" -artifact_prefix="artifacts/$target/" \
        -dict=words.dict -max_total_time="$seconds" -timeout=10 -print_final_stats=1
done
