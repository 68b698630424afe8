#!/usr/bin/env bash
# tests/fuzz/run.sh [-t SECONDS | -n RUNS] [-s SEED] [-j JOBS] [-k FOLDER] [TARGET...]
# Replays each target's seeds and kept findings, then fuzzes it: by default, all for 600 seconds.
#   -n  a fixed count of runs, which with the seed (default: 1) repeats exactly
#   -k  where each target's corpus, log and new findings stay (default: BUILD/fuzzing)
# GAPIPE_BUILD names a clang build with GAPIPE_SANITIZE and GAPIPE_TESTS (default: build/sanitize).
set -euo pipefail
here=$(dirname -- "$(realpath -- "$0")")
# shellcheck source=pipelines/setup.sh
source "$here/../../pipelines/setup.sh"
GAPIPE_BUILD=$(realpath -m -- "${GAPIPE_BUILD:-$root/build/sanitize}")
export GAPIPE_BUILD UBSAN_OPTIONS=print_stacktrace=1
# A small quarantine halves the time, and no input frees as much as that.
export ASAN_OPTIONS=quarantine_size_mb=16:malloc_context_size=8
fuzzer=$GAPIPE_BUILD/tests/fuzz/fuzzer
[[ -x $fuzzer ]] || die "there is no $fuzzer; tests/sanitize.sh builds it"

limit=-max_total_time=600 seed=1 jobs=$(nproc) kept=$GAPIPE_BUILD/fuzzing
while getopts t:n:s:j:k: option; do
    case $option in
    t) limit=-max_total_time=$OPTARG ;;
    n) limit=-runs=$OPTARG ;;
    s) seed=$OPTARG ;;
    j) jobs=$OPTARG ;;
    k) kept=$(realpath -m -- "$OPTARG") ;;
    *) exit 2 ;;
    esac
done
shift $((OPTIND - 1))

scratch=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
# The seeds include the small files that the tests of these folders spell out.
modules=$root/tests$(printf ':%s' "$root"/tests/{support,chem,engine,io,problems,torsion})
PYTHONPATH=$modules /usr/bin/python3 -B "$here/seeds.py" "$scratch"
targets=("$@")
(($#)) || mapfile -t targets < <(basename -s .dict -- "$scratch"/*.dict)

# Every input empties the folder that the fuzzer starts in.
call() {
    (cd "$(mktemp -d -p "$scratch/stock")" &&
        exec "$fuzzer" "--target=$1" "-seed=$seed" "-artifact_prefix=$kept/$1/" -timeout=60 \
            -malloc_limit_mb=1024 -reload=0 -print_funcs=0 "${@:2}" </dev/null)
}

# While fuzzing, only some inputs get the slow work of searching and reporting. Here all do.
replay() { call "$@" --thorough -runs=0; }

fuzz() {
    local target=$1 corpus=$kept/$1/corpus log=$kept/$1/log TIMEFORMAT='cpu %0U %0S'
    local starters=("$scratch/$target") dictionary=$scratch/$1.dict
    [[ ! -d $here/findings/$target ]] || starters+=("$here/findings/$target")
    # A counted run starts from the seeds alone, so that it repeats.
    [[ $limit != -runs=* ]] || corpus=$scratch/$target.corpus
    mkdir -p -- "$corpus" "$kept/$target"
    if ! {
        replay "$target" "${starters[@]}" &&
            { time call "$target" "$limit" "-dict=$dictionary" "$corpus" "${starters[@]}"; } &&
            { [[ $limit == -runs=* ]] || replay "$target" "$corpus"; }
    } &>"$log"; then
        touch "$scratch/failed"
        grep -E -m 1 -A 14 'ERROR|runtime error' "$log" >&2 || tail "$log" >&2
        say "$target failed; see $log, and the input beside it"
        return
    fi
    awk -v target="$target" '$2 == "DONE" { runs = substr($1, 2); edges = $4; features = $6 }
        $1 == "cpu" { printf "%-12s %10d %8d %8d %9d\n", target, runs, $2 + $3, edges, features }
    ' "$log"
}

printf '%-12s %10s %8s %8s %9s\n' target runs 'CPU s' edges features
for target in "${targets[@]}"; do
    [[ -d $scratch/$target && $target != stock ]] || die "there is no target '$target'"
    (($(jobs -rp | wc -l) < jobs)) || wait -n
    fuzz "$target" &
done
wait
[[ ! -e $scratch/failed ]]
