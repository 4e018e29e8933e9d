# shellcheck shell=bash
# The Metal stand-in, for tools/simulate.sh. One library is both Metal and the Objective-C runtime.

build_stand_in() {
    # shellcheck disable=SC2154
    build_library Metal "$stand_ins"/metal/*.c
    ln -sf Metal "$SIMULATION_FOLDER/lib/libobjc.A.dylib"
}
