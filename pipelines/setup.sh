# shellcheck shell=bash
# The set-up that pipelines/quickstart.sh and tests/run.sh share. Source this file.

root=$(realpath -- "$(dirname -- "${BASH_SOURCE[0]}")/..")
PATH=$PATH:/usr/local/cuda/bin # where NVIDIA's installers leave nvcc

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@" && exit 1; }
have_command() { command -v "$1" >/dev/null; }
have_header() { "${CC:-cc}" -E -x c -include "$1" /dev/null &>/dev/null; }

build_packages=(gcc libc6-dev make cmake zlib1g-dev libyaml-dev libjansson-dev libnetcdf-dev)
if have_command nvcc; then build_packages+=(g++); fi

# Looks for the thing itself, so that a copy from a module or another distribution counts.
have_package() {
    case $1 in
    gcc) have_command "${CC:-cc}" ;;
    g++) have_command "${CXX:-c++}" ;;
    libc6-dev) have_header stdio.h ;;
    zlib1g-dev) have_header zlib.h ;;
    libyaml-dev) have_header yaml.h ;;
    libjansson-dev) have_header jansson.h ;;
    libnetcdf-dev) have_header netcdf.h ;;
    libcmocka-dev) have_header cmocka.h ;;
    slurm-client) have_command sbatch ;;
    iproute2) have_command ss ;;
    ca-certificates) [[ -s /etc/ssl/certs/ca-certificates.crt ]] ;;
    python3-pytest-xdist) /usr/bin/python3 -Bc 'import xdist' 2>/dev/null ;;
    python3-simtk) /usr/bin/python3 -Bc 'import openmm' 2>/dev/null ;;
    bash-completion) [[ -f /usr/share/bash-completion/bash_completion ]] ;;
    dpkg-dev) have_command dpkg-shlibdeps ;;
    locales) [[ -d /usr/share/i18n/locales ]] ;;
    man-db) have_command man ;;
    gromacs) have_command gmx ;;
    python3-venv) /usr/bin/python3 -Bc 'import ensurepip' 2>/dev/null ;;
    python3-*) /usr/bin/python3 -Bc "import ${1#python3-}" 2>/dev/null ;;
    *) have_command "$1" ;;
    esac
}

can_install_unasked() { have_command apt-get && { ((EUID == 0)) || sudo -n true 2>/dev/null; }; }

# Installs those of the named Debian packages that are missing.
install_missing() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
    for package; do
        have_package "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if [[ ${missing[*]} == libnetcdf-dev ]] && ! can_install_unasked; then
        say "going on without libnetcdf-dev, which only NetCDF coordinates need"
        return 0
    fi

    have_command apt-get || die "install your system's equivalent of these first: ${missing[*]}"
    if ((EUID != 0)); then
        have_command sudo || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing ${missing[*]}"
    # One unreachable third-party source fails the update, and need not stop the installation.
    "${apt[@]}" update || say "apt-get update failed; trying the package lists at hand"
    "${apt[@]}" -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}"
}

# build DIRECTORY [CMAKE-OPTION...]
build() {
    cmake -S "$root" -B "$@"
    cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}
