# shellcheck shell=bash
# Sourced by the other scripts. Stops at the first error, and moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# use_venv FOLDER: creates the virtual environment if need be, and activates it.
use_venv() {
    [ -e "$1/pyvenv.cfg" ] || "${PYTHON:-python3}" -m venv "$1"
    VIRTUAL_ENV=$(cd "$1" && pwd)
    export VIRTUAL_ENV PATH="$VIRTUAL_ENV/bin:$PATH"
}

# install_once FILES ARGUMENT...: runs pip, unless it has already run for FILES as they are now.
install_once() {
    local files=$1 stamp state
    shift
    stamp="$VIRTUAL_ENV/.installed-$(echo "$*" | cksum | tr -d ' ')"
    # shellcheck disable=SC2086
    state=$(find $files -type f -exec cksum {} + | sort | cksum)
    if [ ! -e "$stamp" ] || [ "$(cat "$stamp")" != "$state" ]; then
        echo "Installing $* ..." >&2
        python -m pip install --quiet --disable-pip-version-check "$@"
        echo "$state" >"$stamp"
    fi
}

# install_groups GROUP...: installs dependency groups of pyproject.toml.
install_groups() {
    local group
    install_once pyproject.toml "pip>=25.1"
    for group; do
        install_once pyproject.toml --group "$group"
    done
}

# use_checkout [GROUP...]: activates .venv, with this checkout compiled and installed in it.
use_checkout() {
    use_venv .venv
    install_once "pyproject.toml setup.py ext" --editable ".[reference,server]"
    [ $# -eq 0 ] || install_groups "$@"
}

# build_into FOLDER [OPTION...]: builds the package as FOLDER/lib, with the compiler and flags that
# the environment names. Options go to build_ext.
build_into() {
    local folder=$1
    shift
    install_groups build
    python setup.py --quiet build_py --force --build-lib "$folder/lib" \
        build_ext --build-lib "$folder/lib" --build-temp "$folder/objects" "$@"
}
