// A wrapper around the real NVRTC, which notes the source of every image that it hands out.
#include "images.h"
#include "tests/stand_ins/fibers/engine.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <stdlib.h>

// What the caller takes for an nvrtcProgram.
typedef struct {
    nvrtcProgram real;
    char *source;
} Wrapper;

static void *real_library;

// NVRTC opens its second library by name alone, and finds it if it is already loaded.
__attribute__((constructor)) static void open_real_library(void) {
    REQUIRE(dlopen(REAL_NVRTC_BUILTINS, RTLD_LAZY) &&
                (real_library = dlopen(REAL_NVRTC, RTLD_LAZY)),
            "%s", dlerror());
}

#define REAL(name) ((__typeof__(&name))dlsym(real_library, #name))

static Wrapper *unwrap(nvrtcProgram prog) {
    REQUIRE(prog, "NVRTC was given a null program");
    return (Wrapper *)prog;
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
    return REAL(nvrtcVersion)(major, minor);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *prog, const char *src, const char *name,
                               int numHeaders, const char *const *headers,
                               const char *const *includeNames) {
    REQUIRE(numHeaders == 0, "headers for NVRTC are not simulated");
    nvrtcProgram real = NULL;
    nvrtcResult result = REAL(nvrtcCreateProgram)(&real, src, name, 0, headers, includeNames);
    if (result == NVRTC_SUCCESS) {
        Wrapper *wrapper = simulation_allocate(sizeof *wrapper);
        *wrapper = (Wrapper){real, simulation_format("%s", src)};
        *prog = (nvrtcProgram)wrapper;
    }
    return result;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *prog) {
    Wrapper *wrapper = unwrap(*prog);
    nvrtcResult result = REAL(nvrtcDestroyProgram)(&wrapper->real);
    free(wrapper->source);
    free(wrapper);
    *prog = NULL;
    return result;
}

// NVRTC keeps its cache through private entries of libcuda, which the stand-in does not have.
nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char *const *options) {
    const char **all = (const char **)simulation_allocate((numOptions + 1) * sizeof *all);
    for (int i = 0; i < numOptions; i++) {
        all[i] = options[i];
    }
    all[numOptions] = "--no-cache";
    nvrtcResult result = REAL(nvrtcCompileProgram)(unwrap(prog)->real, numOptions + 1, all);
    free((void *)all);
    return result;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t *logSizeRet) {
    return REAL(nvrtcGetProgramLogSize)(unwrap(prog)->real, logSizeRet);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char *log) {
    return REAL(nvrtcGetProgramLog)(unwrap(prog)->real, log);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram prog, size_t *ptxSizeRet) {
    return REAL(nvrtcGetPTXSize)(unwrap(prog)->real, ptxSizeRet);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, size_t *cubinSizeRet) {
    return REAL(nvrtcGetCUBINSize)(unwrap(prog)->real, cubinSizeRet);
}

static nvrtcResult fetch_image(nvrtcResult (*fetch)(nvrtcProgram, char *), const Wrapper *wrapper,
                               char *image) {
    nvrtcResult result = fetch(wrapper->real, image);
    if (result == NVRTC_SUCCESS) {
        remember_source(image, wrapper->source);
    }
    return result;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram prog, char *ptx) {
    return fetch_image(REAL(nvrtcGetPTX), unwrap(prog), ptx);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char *cubin) {
    return fetch_image(REAL(nvrtcGetCUBIN), unwrap(prog), cubin);
}
