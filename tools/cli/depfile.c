// The rule that `dcg compile --depfile` writes, which tells Make or Ninja what an output came from.
#include "tools/cli/depfile.h"

#include "support/text.h"
#include "tools/cli/console.h"

#include <string.h>

// Make and Ninja share no escape for what is refused, and Make would run what follows a semicolon.
static void append_path(Text *text, const char *path) {
    if (strpbrk(path, "\t\r\n\\;|")) {
        fail("--depfile cannot name '%s', which has a tab, a line end, a backslash, ';' or '|'",
             path);
    }
    text_append(text, strchr("=+?!", path[0]) ? "./" : ""); // or it might begin an assignment
    for (; *path; path++) {
        text_append(text, *path == '$' ? "$" : strchr(" #:", *path) ? "\\" : "");
        text_append_bytes(text, path, 1);
    }
}

// All that was read but the source itself.
static Words list_other_inputs(const Invocation *invocation, const dcg_output *compiled) {
    Words inputs = files_in_flags(invocation);
    for (size_t i = 0; dcg_output_dependency_at(compiled, i); i++) {
        PUSH(invocation->arena, inputs, dcg_output_dependency_at(compiled, i));
    }
    return inputs;
}

const char *depfile_text(const Invocation *invocation, const dcg_output *compiled) {
    Words inputs = list_other_inputs(invocation, compiled);
    Text text = {.arena = invocation->arena};
    append_path(&text, flag_value(invocation, FLAG_OUTPUT));
    text_append(&text, ": ");
    append_path(&text, invocation->file);
    FOR_EACH (input, inputs) {
        text_append(&text, " \\\n  ");
        append_path(&text, *input);
    }
    text_append(&text, "\n");
    // With an empty rule for each, Make goes on when one has been deleted. One with '=' in it would
    // be an assignment.
    FOR_EACH (input, inputs) {
        if (!strchr(*input, '=')) {
            append_path(&text, *input);
            text_append(&text, ":\n");
        }
    }
    return text_string(&text);
}
