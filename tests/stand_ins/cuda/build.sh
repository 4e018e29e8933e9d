# shellcheck shell=bash disable=SC2154 # tools/simulate.sh sources this, and sets the variables
# The stand-ins for libcuda and NVRTC. Both are compiled against NVIDIA's own headers, so their
# functions have the real signatures and symbol versions.

# shellcheck source=tests/stand_ins/cuda/toolkit.sh
source "$stand_ins/cuda/toolkit.sh"

build_stand_in() {
    local cuda nvrtc builtins
    cuda=$(find_cuda "$root") || fail "the CUDA stand-in needs CUDA 13's headers and NVRTC, which tools/test.sh installs"
    nvrtc=$(compgen -G "$cuda/lib*/libnvrtc.so.13" | head -1)
    builtins=$(compgen -G "$cuda/lib*/libnvrtc-builtins.so.13.*" | head -1)
    build_library libcuda.so.1 -isystem "$cuda/include" "$stand_ins"/cuda/{images.c,driver/*.c}
    build_library libnvrtc.so.13 -isystem "$cuda/include" "$stand_ins"/cuda/{images,nvrtc}.c \
        -DREAL_NVRTC="\"$nvrtc\"" -DREAL_NVRTC_BUILTINS="\"$builtins\""
}
