// MSL, made fit for Clang. Its attributes are read here and then blanked, and each kernel gets a
// caller that passes what they ask for. Lines keep their numbers.
//
// The text is checked as C++ for OpenCL, whose address spaces are as strict as Metal's, and then
// compiled as plain C++.
#include "metal.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INCLUDE_FLAG "-I" STAND_INS_FOLDER "/metal/include"
#define SPACE " \t\r\n"

typedef struct {
    char *text;
    FILE *callers;
    Compiled *compiled;
    char *fault; // the first
} Reader;

static void complain(Reader *reader, const char *what, const char *place) {
    if (!reader->fault) {
        int length = (int)strcspn(place, "\n");
        reader->fault = simulation_format("error: %s: %.*s", what, length, place);
    }
}

// ---- Words

static bool is_letter(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static size_t word_length(const char *word) {
    size_t length = 0;
    while (is_letter(word[length])) {
        length++;
    }
    return length;
}

static char *next_word(char *word) {
    word += word_length(word);
    return word + strspn(word, SPACE);
}

static bool is_word(const char *word, const char *wanted) {
    return word_length(word) == strlen(wanted) && strncmp(word, wanted, strlen(wanted)) == 0;
}

// `from` must not be in the middle of a word.
static char *find_word(char *from, const char *wanted) {
    for (char *found = strstr(from, wanted); found; found = strstr(found + 1, wanted)) {
        if ((found == from || !is_letter(found[-1])) && is_word(found, wanted)) {
            return found;
        }
    }
    return NULL;
}

static void blank(char *start, size_t length) {
    memset(start, ' ', length);
}

static void blank_comments(char *text) {
    for (char *comment = strstr(text, "//"); comment; comment = strstr(comment, "//")) {
        blank(comment, strcspn(comment, "\n"));
    }
}

// ---- Signatures

// If the text from `start` to `end` has an attribute, gives its first word.
static char *attribute_in(char *start, const char *end) {
    char *opening = memmem(start, (size_t)(end - start), "[[", 2);
    return opening && memmem(opening, (size_t)(end - opening), "]]", 2) ? opening + 2 : NULL;
}

static uint64_t number_of(char *attribute) {
    return strtoull(next_word(attribute) + 1, NULL, 10);
}

static void blank_attribute(char *attribute) {
    blank(attribute - 2, (size_t)(strstr(attribute, "]]") - attribute) + 4);
}

// Null unless the type is a structure of pointers, which makes its buffer an argument buffer.
static char *read_pointers(const Reader *reader, const char *type) {
    char *opening = simulation_format("struct %.*s {", (int)word_length(type), type);
    const char *member = strstr(reader->text, opening);
    free(opening);
    if (!member) {
        return NULL;
    }
    const char *end = strchr(member, '}');
    char *pointers = simulation_allocate((size_t)(end - member));
    size_t count = 0;
    for (const char *stop; (stop = memchr(member, ';', (size_t)(end - member)));
         member = stop + 1) {
        size_t length = (size_t)(stop - member);
        REQUIRE(memchr(member, '*', length), "only structures of pointers are simulated");
        pointers[count++] = memmem(member, length, " const ", 7) ? 'r' : 'w';
    }
    return pointers;
}

static void read_buffer(Reader *reader, Signature *signature, char *parameter, char *attribute) {
    uint64_t index = number_of(attribute);
    if (index >= SLOT_COUNT || signature->slots[index].is_used) {
        complain(reader, "a buffer index that is out of bounds or taken", parameter);
        return;
    }
    char *type = next_word(parameter);
    type = is_word(type, "const") ? next_word(type) : type;
    signature->slots[index] = (SlotUse){true, read_pointers(reader, type)};
    fprintf(reader->callers, "SimulatedSlot{slots, %lu}", index);
}

static void read_parameter(Reader *reader, Signature *signature, char *parameter, const char *end) {
    static const struct {
        const char *attribute;
        const char *value;
    } BUILT_INS[] = {
        {"threadgroup_position_in_grid", "simulated.group[0]"},
        {"threadgroups_per_grid", "simulated.groups[0]"},
        {"thread_position_in_threadgroup", "simulated.thread"},
    };
    char *attribute = attribute_in(parameter, end);
    if (!attribute) {
        complain(reader, "a parameter with no attribute", parameter);
        return;
    }
    if (is_word(attribute, "buffer")) {
        read_buffer(reader, signature, parameter, attribute);
        blank_attribute(attribute);
        return;
    }
    for (size_t i = 0; i < sizeof BUILT_INS / sizeof *BUILT_INS; i++) {
        if (is_word(attribute, BUILT_INS[i].attribute) && is_word(parameter, "uint")) {
            fputs(BUILT_INS[i].value, reader->callers);
            blank_attribute(attribute);
            return;
        }
    }
    complain(reader, "an unknown attribute, or the wrong type for it", parameter);
}

// The attribute of a kernel is on its line, before the keyword.
static uint64_t read_max_threads(const Reader *reader, char *keyword) {
    char *line = memrchr(reader->text, '\n', (size_t)(keyword - reader->text));
    char *attribute = attribute_in(line ? line : reader->text, keyword);
    if (!attribute || !is_word(attribute, "max_total_threads_per_threadgroup")) {
        return 0;
    }
    uint64_t threads = number_of(attribute);
    blank_attribute(attribute);
    return threads;
}

static void read_kernel(Reader *reader, char *keyword) {
    char *name = next_word(next_word(keyword));
    char *parameter = next_word(name);
    const char *body = strchr(parameter, '{');
    if (*parameter != '(' || !body) {
        complain(reader, "a kernel that cannot be read", keyword);
        return;
    }
    Signature *signature = simulation_allocate(sizeof *signature);
    signature->name = simulation_format("%.*s", (int)word_length(name), name);
    signature->max_threads = read_max_threads(reader, keyword);
    signature->next = reader->compiled->signatures;
    reader->compiled->signatures = signature;
    fprintf(reader->callers, "extern \"C\" void simulate_%s(const void *slots) { ::%s(",
            signature->name, signature->name);
    while (parameter) {
        parameter += 1 + strspn(parameter + 1, SPACE);
        char *comma = memchr(parameter, ',', (size_t)(body - parameter));
        read_parameter(reader, signature, parameter, comma ? comma : body);
        fputs(comma ? ", " : "); }\n", reader->callers);
        parameter = comma;
    }
}

// ---- Bodies

// A variable in the group's memory, unlike a pointer to one, has to be static in C++.
static void mark_shared_arrays(char *text) {
    for (char *word = text; (word = find_word(word, "threadgroup")); word = next_word(word)) {
        if (*next_word(next_word(next_word(word))) == '[') {
            memcpy(word, "GROUP_ARRAY", word_length(word));
        }
    }
}

// SIMULATION_LOST_KERNEL_BARRIER plants a fault: it removes the barrier of that number, from 1.
static void lose_barrier(char *text) {
    int64_t number = simulation_setting("SIMULATION_LOST_KERNEL_BARRIER", 0);
    for (char *word = text; (word = find_word(word, "threadgroup_barrier"));
         word = next_word(word)) {
        if (--number == 0) {
            blank(word, strcspn(word, ";"));
        }
    }
}

// ---- Clang

// A text that passes is left in the cache, as the sign of that.
static char *check_as_opencl(const char *text) {
    char *path = simulation_path("cache", text, strlen(text), ".metal");
    char *draft = simulation_format("%s.%d.metal", path, getpid());
    char *log = NULL;
    if (access(path, F_OK) != 0) {
        simulation_write_file(draft, text);
        log = simulation_run_clang(
            (const char *[]){"-xcl", "-cl-std=clc++2021", "-cl-no-stdinc", "-nostdinc", "-Xclang",
                             "-cl-ext=-all,+cl_khr_fp16", "-fsyntax-only", "-Werror",
                             "-Wno-tautological-compare", (INCLUDE_FLAG), draft, NULL});
        if (!log) {
            rename(draft, path);
        }
    }
    free(draft);
    free(path);
    return log;
}

char *compile_source(const char *source, Compiled *compiled) {
    char *callers = NULL;
    size_t length = 0;
    Reader reader = {simulation_format("%s", source), open_memstream(&callers, &length), compiled,
                     NULL};
    blank_comments(reader.text);
    for (char *word = reader.text; (word = find_word(word, "kernel")); word = next_word(word)) {
        read_kernel(&reader, word);
    }
    fclose(reader.callers);
    mark_shared_arrays(reader.text);
    lose_barrier(reader.text);
    char *log = reader.fault ? reader.fault : check_as_opencl(reader.text);
    if (!log) {
        char *whole = simulation_format("%s\n#undef thread\n%s", reader.text, callers);
        compiled->code = simulation_compile(whole, (const char *[]){INCLUDE_FLAG, NULL}, &log);
        free(whole);
    }
    free(callers);
    free(reader.text);
    return log;
}

void discard_compiled(Compiled *compiled) {
    if (compiled->code) {
        simulation_unload(compiled->code);
    }
    while (compiled->signatures) {
        Signature *signature = compiled->signatures;
        compiled->signatures = signature->next;
        for (int i = 0; i < SLOT_COUNT; i++) {
            free(signature->slots[i].pointers);
        }
        free(signature->name);
        free(signature);
    }
}
