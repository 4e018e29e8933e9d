// Compiles a formula at run time, and tabulates it:
//
//     cc formula.c -ldcg -ldcgrt -o formula && ./formula 'x * x + 1'
#include <dcg/compiler.h>

#include <stdio.h>

enum { COUNT = 5 };

int main(int argc, char **argv) {
    char text[1024];
    const char *const graph = "graph f(x: f32[N]) -> (y: f32[N]) {\n    y = %s\n}";
    if (argc != 2 || snprintf(text, sizeof text, graph, argv[1]) >= (int)sizeof text) {
        fputs("usage: formula 'a short formula in x'\n", stderr);
        return 2;
    }
    const float x[COUNT] = {0, 1, 2, 3, 4};
    float y[COUNT] = {0};
    dcg_tensor arguments[] = {dcg_tensor_f32(x, COUNT), dcg_tensor_f32(y, COUNT)};

    dcg_context *context = NULL;
    dcg_module *module = NULL;
    dcg_error error;
    bool has_failed = dcg_context_create(NULL, &context, &error) ||
                      dcg_module_compile(context, text, NULL, &module, &error) ||
                      dcg_run(dcg_module_graph(module, "f"), arguments, 2, &error);
    dcg_module_destroy(module);
    dcg_context_destroy(context);
    if (has_failed) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (int i = 0; i < COUNT; i++) {
        printf("f(%g) = %g\n", x[i], y[i]);
    }
    return 0;
}
