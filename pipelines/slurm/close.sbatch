#!/bin/bash
# The last job of ga-slurm's chain: writes the results, or submits more epochs.
# Arguments: the path of ga-slurm, the run's directory, ga-slurm's options.
exec "$1" close "${@:2}"
