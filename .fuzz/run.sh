#!/bin/sh
# Fuzzes the given targets, or all of them, one at a time: run.sh SECONDS [TARGET...]
set -eu
cd "$(dirname "$0")"

seconds=${1:?give the seconds for each target}
shift
targets=${*:-$(cargo fuzz list)}
for target in $targets; do
    mkdir -p "corpus/$target"
    cargo fuzz run --sanitizer none --codegen-units 16 "$target" "corpus/$target" "seeds/$target" \
        -- -dict=words.dict -max_total_time="$seconds" -timeout=10 -print_final_stats=1
done
