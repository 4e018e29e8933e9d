#!/usr/bin/env bash
# Builds a folder that checks and times dcg on a GPU machine with no LLVM and no network.
#
#     tools/device-kit.sh [--into FOLDER] [--profile LIST] ...      --help lists the flags
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
caller=$PWD
cd "$root"
source tools/setup.sh

install_build_packages
install_system_packages "clang-$llvm"
install_python_packages numpy
install_cuda
build release

# The stand-in leaves modules as they are, and notes their source so that it can run this kit too.
cd "$caller"
exec "$root/tools/simulate.sh" cuda "$root/$venv/bin/python" "$root/tools/kit/pack.py" "$@"
