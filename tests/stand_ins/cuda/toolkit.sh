# shellcheck shell=bash
# Finds NVIDIA's headers and NVRTC: in a CUDA toolkit, or else in the project's Python environment.

# Takes the project's root, and prints the folder that has include/ and lib64/ or lib/.
find_cuda() {
    local folder
    for folder in "${CUDA_HOME:-/usr/local/cuda}" "$1"/build/venv/lib/python*/site-packages/nvidia/cu13; do
        if [[ -e $folder/include/cuda.h ]] && compgen -G "$folder/lib*/libnvrtc.so.13" >/dev/null; then
            echo "$folder"
            return
        fi
    done
    return 1
}
