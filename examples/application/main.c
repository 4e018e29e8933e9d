// Calls a graph as a typed function. Its module is part of the program.
#include "filters.h"

#include <stdio.h>

enum { ROWS = 2, COLUMNS = 3 };

int main(void) {
    const float x[ROWS * COLUMNS] = {0, 4, 0, 8, 0, 0};
    float y[ROWS * COLUMNS] = {0};

    dcg_context *context = NULL;
    dcg_module *module = NULL;
    dcg_error error;
    bool has_failed = dcg_context_create(NULL, &context, &error) ||
                      filters_load_module(context, &module, &error) ||
                      filters_run_blur(module, x, 10, y, ROWS, COLUMNS, &error);
    dcg_module_destroy(module);
    dcg_context_destroy(context);
    if (has_failed) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        printf("%g%c", y[i], (i + 1) % COLUMNS ? ' ' : '\n');
    }
    return 0;
}
