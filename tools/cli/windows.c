// --window and --step: which dimension is cut into windows, and where they lie.
#include "tools/cli/windows.h"

#include "tools/cli/arguments.h"
#include "tools/cli/console.h"

#include <ctype.h>
#include <string.h>

static bool is_in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

// A bit for each axis whose size, in a type such as "f32[N / 2, min(N, C)]", has the name in it.
static unsigned axes_with(const char *type_text, const char *name) {
    unsigned axes = 0;
    int axis = 0;
    int depth = 0;
    size_t length = strlen(name);
    for (const char *at = strchr(type_text, '['); at && *at; at++) {
        depth += (*at == '(') - (*at == ')');
        axis += *at == ',' && depth == 0;
        bool is_name =
            strncmp(at, name, length) == 0 && !is_in_name(at[-1]) && !is_in_name(at[length]);
        axes |= (unsigned)is_name << axis;
    }
    return axes;
}

static bool is_the_dimension(const Windows *windows, const dcg_parameter_info *parameter) {
    bool has_first = parameter->rank > 0 || parameter->kind == DCG_PARAMETER_DIM;
    return has_first && parameter->dimensions[0] == (int32_t)windows->index;
}

bool follows_windows(const Windows *windows, const dcg_parameter_info *parameter) {
    return windows->dimension && (is_the_dimension(windows, parameter) ||
                                  axes_with(parameter->type_text, windows->dimension) != 0);
}

static void check_parameter(const Windows *windows, const dcg_parameter_info *parameter) {
    unsigned axes = axes_with(parameter->type_text, windows->dimension);
    if (parameter->kind != DCG_PARAMETER_RESULT) {
        if (axes > 1 || (axes == 1 && !is_the_dimension(windows, parameter))) {
            fail("input '%s' is %s, but --window can cut it only if %s is its first size and in no "
                 "other",
                 parameter->name, parameter->type_text, windows->dimension);
        }
    } else if (axes > 1) {
        fail("result '%s' is %s, but --window can join it only if %s is in no size but its first",
             parameter->name, parameter->type_text, windows->dimension);
    } else if (axes == 0 && parameter->rank == DCG_MAX_RANK) {
        fail("result '%s' has %d axes, which leaves none for the windows", parameter->name,
             DCG_MAX_RANK);
    }
}

// The flag's one use, whose name is null if it has none.
static Assignment read_size(const Invocation *invocation, Flag flag, int64_t *size) {
    Assignments uses = flag_assignments(invocation, flag);
    if (uses.count == 0) {
        return (Assignment){0};
    }
    *size = assigned_size(&uses.items[0]);
    if (uses.count > 1 || *size < 1) {
        fail_usage("%s takes one dimension, and a size of at least 1", flag_spelling(flag));
    }
    return uses.items[0];
}

Windows read_windows(const Invocation *invocation, const dcg_signature_info *signature) {
    Windows windows = {0};
    windows.dimension = read_size(invocation, FLAG_WINDOW, &windows.length).name;
    windows.step = windows.length;
    const char *stepped = read_size(invocation, FLAG_STEP, &windows.step).name;
    if (stepped && (!windows.dimension || strcmp(stepped, windows.dimension) != 0)) {
        fail_usage("--step %s needs --window %s=SIZE", stepped, stepped);
    }
    if (!windows.dimension) {
        return windows;
    }
    Assignments fixed = flag_assignments(invocation, FLAG_DIM);
    FOR_EACH (size, fixed) {
        if (strcmp(size->name, windows.dimension) == 0) {
            fail_usage("--dim cannot fix '%s', which --window cuts", size->name);
        }
    }
    while (windows.index < signature->dimension_count &&
           strcmp(signature->dimensions[windows.index]->name, windows.dimension) != 0) {
        windows.index++;
    }
    if (windows.index == signature->dimension_count) {
        fail("'%s' is not a dimension of %s", windows.dimension,
             signature_text(invocation->arena, signature));
    }
    for (size_t i = 0; i < signature->parameter_count; i++) {
        check_parameter(&windows, signature->parameters[i]);
    }
    return windows;
}

// They end with the first that reaches the end, or else with the last that starts before it.
static int64_t count_windows(const Windows *windows) {
    if (windows->total <= windows->length) {
        return 1;
    }
    int64_t until_covered = (windows->total - windows->length - 1) / windows->step + 2;
    int64_t that_start = (windows->total - 1) / windows->step + 1;
    return until_covered < that_start ? until_covered : that_start;
}

void measure_windows(Windows *windows, const dcg_signature_info *signature,
                     const ArrayInput *inputs) {
    if (!windows->dimension) {
        return;
    }
    windows->total = -1;
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const dcg_parameter_info *parameter = signature->parameters[i];
        if (inputs[i].is_windowed) {
            windows->total = inputs[i].array.shape[0];
        } else if (parameter->kind != DCG_PARAMETER_RESULT && parameter->rank > 0 &&
                   follows_windows(windows, parameter)) {
            fail("input '%s' is cut by --window, so it must be a file", parameter->name);
        }
    }
    if (windows->total < 0) {
        fail("--window has nothing to cut: no input has %s as its first size", windows->dimension);
    }
    windows->count = count_windows(windows);
    windows->length = window_length(windows, 0);
}

int64_t window_length(const Windows *windows, int64_t number) {
    int64_t left = windows->total - number * windows->step;
    return left < windows->length ? left : windows->length;
}
