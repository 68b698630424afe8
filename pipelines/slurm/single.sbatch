#!/bin/bash
# Runs a whole job in one allocation, and saves before its time limit. Submit it again to resume.
#
#   sbatch [sbatch options] single.sbatch [--bin DIR] JOB-or-INPUT -o OUT [ga-run options]
#
# Slurm runs a copy of this file, which cannot find the executables beside itself: name their
# directory with --bin, or put it on PATH.
#
#SBATCH --job-name=gapipe
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --signal=B:USR1@60
#SBATCH --open-mode=append
set -eu

ga_run=ga-run
if [[ ${1-} == --bin && $# -ge 2 ]]; then
    ga_run=$2/ga-run
    shift 2
fi
if ! command -v "$ga_run" >/dev/null; then
    echo "single.sbatch: cannot find $ga_run; give --bin DIR as the first argument" >&2
    exit 1
fi

# A shard at a time on each GPU, and the CPUs divided among them. The user's options come later,
# and win.
gpus=${SLURM_GPUS_ON_NODE:-0}
jobs=$((gpus > 0 ? gpus : 1))
threads=$((${SLURM_CPUS_ON_NODE:-1} / jobs))

# Slurm signals only this process, so ga-run must take its place to hear that time is short.
exec "$ga_run" -j "$jobs" --threads "$((threads > 0 ? threads : 1))" "$@"
