// Opening a vendor's library and filling a table with its functions.
#include "runtime/drivers/library.h"

#include "runtime/error.h"

#include <dlfcn.h>
#include <string.h>

static const char *next_name(const char *name) {
    return name + strlen(name) + 1;
}

dcg_status dcgrt_open_library(const char *files, const char *product, void **library,
                              dcg_error *error) {
    for (const char *file = files; *file; file = next_name(file)) {
        *library = dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        if (*library) {
            return DCG_OK;
        }
        if (file == files) {
            dcgrt_set_error(error, DCG_ERROR_DEVICE, "no %s driver can be loaded: %s", product,
                            dlerror());
        }
    }
    return DCG_ERROR_DEVICE;
}

dcg_status dcgrt_find_functions(FunctionFinder *find, void *scope, const char *names, void *table,
                                const char *product, dcg_error *error) {
    char *slot = table;
    for (const char *name = names; *name; name = next_name(name)) {
        void *function = find(scope, name);
        if (!function) {
            return FAIL(error, DCG_ERROR_DEVICE, "the %s driver is too old: it has no %s", product,
                        name);
        }
        memcpy(slot, (const void *)&function, sizeof function);
        slot += sizeof function;
    }
    return DCG_OK;
}
