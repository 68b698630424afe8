# shellcheck shell=bash
# Pinned tools from PyPI and conda-forge, kept outside the tree between runs. Source this file.

# shellcheck source=pipelines/setup.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../pipelines/setup.sh"
cache=${GAPIPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gapipe}

# cached DIRECTORY INSTALLER PACKAGE...: reuses only a finished installation of the same packages.
cached() {
    local directory=$1 installer=$2
    shift 2
    [[ -f $directory/.complete && $(<"$directory/.complete") == "$*" ]] && return
    say "installing $* into $directory"
    rm -rf -- "$directory"
    mkdir -p -- "$cache"
    "$installer" "$directory" "$@"
    echo "$*" >"$directory/.complete"
}

from_pypi() {
    install_missing ca-certificates python3-venv
    /usr/bin/python3 -m venv "$1"
    "$1/bin/pip" install --quiet "${@:2}"
}

from_conda_forge() {
    if ! have_command micromamba; then
        cached "$cache/micromamba" with_rattler micromamba
        PATH=$PATH:$cache/micromamba/bin
    fi
    micromamba create --yes --quiet --override-channels -c conda-forge -p "$@" ||
        die "micromamba could not install ${*:2}"
}

# Neither Debian nor PyPI has micromamba, but PyPI has the conda project's installer library.
with_rattler() {
    cached "$cache/rattler" from_pypi py-rattler==0.28.0
    "$cache/rattler/bin/python" - "$@" <<'PYTHON' || die "could not install $2; put it on PATH"
import asyncio, sys, rattler
machine = rattler.VirtualPackage.detect()
packages = asyncio.run(rattler.solve(["conda-forge"], sys.argv[2:], virtual_packages=machine))
asyncio.run(rattler.install(packages, sys.argv[1], show_progress=False))
PYTHON
}

# Puts nvcc on PATH, so that the CUDA code is compiled and linted on every machine.
need_cuda() {
    have_command nvcc && return
    cached "$cache/cuda" from_conda_forge cuda-version=13.0 cuda-nvcc-impl cuda-cudart-dev \
        cuda-cudart-static cuda-cccl libcurand-dev
    PATH=$PATH:$cache/cuda/bin
    build_packages+=(g++)
}
