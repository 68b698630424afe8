#!/bin/bash
# One task of ga-slurm's arrays: one shard's part of the next epoch.
# Arguments: the directory of the executables, the run's directory, the device.

# Slurm signals only this process, so ga-run must take its place to hear that time is short.
exec "$1/ga-run" -o "$2" --stage shard --shard "${SLURM_ARRAY_TASK_ID:?}" --device "$3" \
    --threads "${SLURM_CPUS_ON_NODE:-1}"
