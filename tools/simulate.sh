#!/usr/bin/env bash
# Runs a command with a stand-in for a GPU vendor's library, which runs kernels on the host and
# rejects what a real device would. docs/gpus.md says more.
#
#     tools/simulate.sh cuda|metal COMMAND...
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
stand_ins=$root/tests/stand_ins

if (($# < 2)) || [[ $1 != cuda && $1 != metal ]]; then
    echo "usage: tools/simulate.sh cuda|metal COMMAND..." >&2
    exit 2
fi
vendor=$1
shift

fail() {
    echo "tools/simulate.sh: $*" >&2
    exit 2
}

export SIMULATION_FOLDER=$root/build/stand_ins/$vendor SIMULATION_CLANG
SIMULATION_CLANG=$(command -v "clang-${DCG_LLVM_VERSION:-19}" || command -v clang) ||
    fail "the stand-ins need Clang, which tools/test.sh installs"

# Takes a library's file name, and its sources and flags. It gets the engine too, and is never
# unloaded, so that it sees the leaks at exit.
build_library() {
    local library=$SIMULATION_FOLDER/lib/$1
    shift
    "$SIMULATION_CLANG" -std=gnu17 -O2 -g -Wall -Wextra -shared -fPIC -D_GNU_SOURCE -I"$root" \
        -DSTAND_INS_FOLDER="\"$stand_ins\"" -Wl,-Bsymbolic,-z,nodelete,-z,defs -o "$library.new" \
        "$stand_ins"/fibers/*.c "$@" -lxxhash
    mv "$library.new" "$library"
}

# It defines build_stand_in, which calls build_library, and may export what its libraries need.
# shellcheck source=/dev/null
source "$stand_ins/$vendor/build.sh"

is_built() {
    local stamp=$SIMULATION_FOLDER/built
    [[ -e $stamp && -z $(find "$stand_ins"/{fibers,"$vendor"} "${BASH_SOURCE[0]}" -newer "$stamp") ]]
}

if ! is_built; then
    mkdir -p "$SIMULATION_FOLDER/lib"
    exec 9>"$SIMULATION_FOLDER/lock"
    flock 9
    if ! is_built; then
        build_stand_in >&2
        rm -rf "$SIMULATION_FOLDER/cache"
        touch "$SIMULATION_FOLDER/built"
    fi
    exec 9>&-
fi

# The CUDA stand-in can run only code that it saw being compiled.
export DCG_CACHE_DIR=$SIMULATION_FOLDER/cache/dcg
export LD_LIBRARY_PATH=$SIMULATION_FOLDER/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
exec "$@"
