// Loading Metal and the Objective-C runtime, and finding the way to send each message.
#include "runtime/drivers/metal/framework.h"

#include "runtime/error.h"

#include <dlfcn.h>

// Each where macOS has it, and then wherever the loader searches.
#define METAL_FILES "/System/Library/Frameworks/Metal.framework/Metal\0Metal\0"
#define OBJECTIVE_C_FILES "/usr/lib/libobjc.A.dylib\0libobjc.A.dylib\0"

// On x86-64 a result that does not fit in registers displaces the receiver, and so needs an entry
// of its own. On arm64 it has a register to itself.
#ifdef __x86_64__
#define SEND_FOR_LARGE_RESULT "objc_msgSend_stret"
#else
#define SEND_FOR_LARGE_RESULT "objc_msgSend"
#endif

static dcg_status find_messages(Framework *metal, dcg_error *error) {
    void (*senders[2])(void);
    TRY(dcgrt_find_functions(dlsym, metal->objective_c_library,
                             "objc_msgSend\0" SEND_FOR_LARGE_RESULT "\0", (void *)senders, "Metal",
                             error));
#define FIND_MESSAGE(Result, name, text, ...)                                                      \
    metal->name.send =                                                                             \
        (__typeof__(metal->name.send))senders[__builtin_types_compatible_p(Result, Extents)];      \
    metal->name.selector = metal->objective_c.sel_registerName(text);
    MESSAGES(FIND_MESSAGE)
#undef FIND_MESSAGE
    return DCG_OK;
}

dcg_status dcgrt_metal_open_framework(Framework *metal, dcg_error *error) {
    TRY(dcgrt_open_library(METAL_FILES, "Metal", &metal->metal_library, error));
    TRY(dcgrt_open_library(OBJECTIVE_C_FILES, "Metal", &metal->objective_c_library, error));
    TRY(dcgrt_find_functions(dlsym, metal->metal_library, METAL_FUNCTIONS(AS_FUNCTION_NAME),
                             &metal->functions, "Metal", error));
    TRY(dcgrt_find_functions(dlsym, metal->objective_c_library,
                             OBJECTIVE_C_FUNCTIONS(AS_FUNCTION_NAME), &metal->objective_c, "Metal",
                             error));
    return find_messages(metal, error);
}

void dcgrt_metal_close_framework(Framework *metal) {
    if (metal->objective_c_library) {
        dlclose(metal->objective_c_library);
    }
    if (metal->metal_library) {
        dlclose(metal->metal_library);
    }
}

const char *dcgrt_metal_cause(const Framework *metal, Object *failure) {
    const char *text = SEND(metal, SEND(metal, failure, description), text);
    return text ? text : "it gives no reason";
}
