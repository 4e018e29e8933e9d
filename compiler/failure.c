// Failures of the calls that have no diagnostics, and report through a dcg_error.
#include "compiler/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void cut_between_characters(char *message) {
    size_t end = DCG_MESSAGE_SIZE - sizeof "...";
    while (end > 0 && (message[end] & 0xC0) == 0x80) {
        end--;
    }
    memcpy(message + end, "...", sizeof "...");
}

dcg_status report_failure(dcg_error *error, dcg_status status, const char *format, ...) {
    if (error) {
        *error = (dcg_error){.status = status};
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
        if (length >= DCG_MESSAGE_SIZE) {
            cut_between_characters(error->message);
        }
    }
    return status;
}

dcg_status report_exhaustion(dcg_error *error) {
    return report_failure(error, DCG_ERROR_MEMORY, "out of memory");
}
