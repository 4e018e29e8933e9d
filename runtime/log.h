// Telling the application's log function what the runtime does. Without one, nothing is said.
#pragma once

#include "runtime/include/dcg/runtime.h"

typedef struct {
    dcg_log_function *function;
    void *user_data;
} Log;

// It allocates nothing. What does not fit in DCG_MESSAGE_SIZE is cut, as an error's message is.
__attribute__((cold, format(printf, 3, 4))) void dcgrt_log(const Log *log, dcg_log_level level,
                                                           const char *format, ...);
