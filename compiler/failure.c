// Failures of the calls that have no diagnostics, and report through a dcg_error.
#include "compiler/failure.h"

#include <stdarg.h>
#include <stdio.h>

dcg_status report_failure(dcg_error *error, dcg_status status, const char *format, ...) {
    if (error) {
        *error = (dcg_error){.status = status};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return status;
}

dcg_status report_exhaustion(dcg_error *error) {
    return report_failure(error, DCG_ERROR_MEMORY, "out of memory");
}
