// Modules. An image is checked as the real driver would, and then its source is compiled instead.
#include "stand_in.h"
#include "tests/stand_ins/cuda/images.h"

#include <ctype.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// From this version of their ELF on, cubins have their architecture in the flags' second byte.
enum { SHIFTED_FLAGS_ABI = 8 };

// The major version of PTX is this far behind that of the toolkit, and the minor ones about agree.
enum { PTX_VERSION_LAG = 4 };

struct CUmod_st {
    Object object;
    char *source;
    SimulatedLibrary *library;
};

// ---- Images

static CUresult check_cubin(const void *image, int capability) {
    CHECK((uintptr_t)image % sizeof(Elf64_Addr) == 0, "the cubin is misaligned");
    const Elf64_Ehdr *header = image;
    bool is_shifted = header->e_ident[EI_ABIVERSION] >= SHIFTED_FLAGS_ABI;
    int wanted = (uint8_t)(header->e_flags >> (is_shifted ? 8 : 0));
    if (driver_version() / 1000 < CUDA_VERSION / 1000) {
        return CUDA_ERROR_INVALID_IMAGE;
    }
    return wanted / 10 == capability / 10 && wanted <= capability ? CUDA_SUCCESS
                                                                  : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

static long number_after(const char *text, const char *words) {
    const char *place = strstr(text, words);
    CHECK(place, "the image is neither a cubin nor PTX");
    return strtol(place + strlen(words), NULL, 10);
}

static CUresult check_ptx(const char *text, int capability) {
    if (number_after(text, "\n.version ") + PTX_VERSION_LAG > driver_version() / 1000) {
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    }
    return number_after(text, "\n.target sm_") <= capability ? CUDA_SUCCESS
                                                             : CUDA_ERROR_INVALID_PTX;
}

// ---- Source

typedef struct {
    const char *name;
    int name_length;
    unsigned max_threads;
} Entry;

// Finds the next `__global__ void __launch_bounds__(N) name(`, where the bounds may be left out.
static bool next_entry(const char **cursor, Entry *entry) {
    static const char OPENING[] = "__global__ void ";
    static const char BOUNDS[] = "__launch_bounds__(";
    const char *place = strstr(*cursor, OPENING);
    if (!place) {
        return false;
    }
    place += strlen(OPENING);
    entry->max_threads = SIMULATION_MAX_THREADS;
    if (strncmp(place, BOUNDS, strlen(BOUNDS)) == 0) {
        entry->max_threads = (unsigned)strtoul(place + strlen(BOUNDS), NULL, 10);
        place += strcspn(place, ")") + 1;
    }
    entry->name = place + strspn(place, " \n");
    entry->name_length = (int)strcspn(entry->name, "(");
    *cursor = entry->name;
    return true;
}

// Line ends stay, so that a fault's line number is the source's.
static void blank(char *start, const char *end) {
    for (; start < end; start++) {
        *start = isspace((unsigned char)*start) ? *start : ' ';
    }
}

static void blank_each(char *source, const char *opening, const char *closing) {
    for (char *start = source; (start = strstr(start, opening));) {
        const char *end = strstr(start, closing);
        blank(start, end ? end : start + strlen(start));
    }
}

// Comments have the names of users' files, which could look like anything. `built_ins` replaces
// the rest.
static void remove_what_is_not_simulated(char *source) {
    blank_each(source, "\n// Inline PTX begins.\n", "\n// Inline PTX ends.\n");
    blank_each(source, "//", "\n");
    blank_each(source, "extern __shared__ u8 dynamic_pool[]", ";");
}

static SimulatedLibrary *compile(const char *source) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);
    fputs(source, stream);
    Entry entry;
    for (const char *cursor = source; next_entry(&cursor, &entry);) {
        fprintf(stream, "\nSIMULATE(%.*s)", entry.name_length, entry.name);
    }
    fclose(stream);
    char *log = NULL;
    const char *flags[] = {"-w", "-include" STAND_INS_FOLDER "/cuda/built_ins", NULL};
    SimulatedLibrary *library = simulation_compile(text, flags, &log);
    CHECK(library, "Clang refuses the CUDA C:\n%s", log);
    free(text);
    return library;
}

// ---- The API

static void clear_logs(unsigned count, const CUjit_option *options, void **values) {
    for (unsigned i = 0; i < count; i++) {
        CHECK(options[i] == CU_JIT_ERROR_LOG_BUFFER ||
                  options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
              "option %d is not simulated", options[i]);
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) {
            *(char *)values[i] = '\0';
        }
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is CUDA's
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
    ENTER_API;
    CUcontext context = current_context();
    clear_logs(count, options, values);
    int capability =
        10 * device_attribute(context->device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
        device_attribute(context->device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    CUresult result =
        is_cubin(image) ? check_cubin(image, capability) : check_ptx(image, capability);
    if (result != CUDA_SUCCESS) {
        return result;
    }
    char *source = recall_source(image);
    CHECK(source, "the image's source is not known: compile it under tools/simulate.sh cuda too");
    remove_what_is_not_simulated(source);
    *module = create_object(sizeof **module, "module", context);
    (*module)->source = source;
    (*module)->library = compile(source);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER_API;
    use_object(module, "module");
    CHECK(module->object.context == current_context(), "the module is another context's");
    for (Object *object = first_object(); object; object = object->next) {
        if (strcmp(object->kind, "function") == 0 && ((CUfunction)object)->module == module) {
            destroy_object(object);
        }
    }
    simulation_unload(module->library);
    free(module->source);
    destroy_object(module);
    return CUDA_SUCCESS;
}

static bool find_entry(const char *source, const char *name, Entry *entry) {
    while (next_entry(&source, entry)) {
        if (strlen(name) == (size_t)entry->name_length &&
            strncmp(entry->name, name, strlen(name)) == 0) {
            return true;
        }
    }
    return false;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    ENTER_API;
    use_object(module, "module");
    CHECK(module->object.context == current_context(), "the module is another context's");
    Entry entry;
    if (!find_entry(module->source, name, &entry)) {
        return CUDA_ERROR_NOT_FOUND;
    }
    char *symbol = simulation_format("parameters_%s", name);
    *function = create_object(sizeof **function, "function", module->object.context);
    **function = (struct CUfunc_st){
        .object = (*function)->object,
        .module = module,
        .name = simulation_format("%s", name),
        .kernel = simulation_kernel(module->library, name),
        .parameters = *(const char *const *)simulation_symbol(module->library, symbol),
        .max_threads = entry.max_threads,
    };
    free(symbol);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    ENTER_API;
    use_object(function, "function");
    CHECK(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          "attribute %d is not simulated", attribute);
    int limit = device_attribute(function->object.context->device,
                                 CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    if (value < 0 || (size_t)value + simulation_shared_bytes(function->kernel) > (size_t)limit) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    function->max_dynamic_bytes = (size_t)value;
    return CUDA_SUCCESS;
}
