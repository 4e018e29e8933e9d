// Nearness is the number of letters added, dropped, changed or swapped.
#include "frontend/names/spelling.h"

#include "support/array.h"

#include <stdbool.h>
#include <string.h>

enum {
    LONGEST_COMPARED_NAME = 40, // in letters; the work is its square
    LETTERS_FOR_EACH_SLIP = 3,  // with fewer, most short names are near each other
};

static bool same_letter(char a, char b) {
    return (a >= 'A' && a <= 'Z' ? a | ' ' : a) == (b >= 'A' && b <= 'Z' ? b | ' ' : b);
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int edits[LONGEST_COMPARED_NAME + 1][LONGEST_COMPARED_NAME + 1] = {0};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = smaller(1 + smaller(edits[i - 1][j], edits[i][j - 1]),
                                  edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                edits[i][j] = smaller(edits[i][j], edits[i - 2][j - 2] + 1);
            }
        }
    }
    return edits[a_length][b_length];
}

void guess_offer(Guess *guess, const char *candidate) {
    int written_length = (int)strlen(guess->written);
    int length = (int)strlen(candidate);
    if (written_length > LONGEST_COMPARED_NAME || length > LONGEST_COMPARED_NAME ||
        strcmp(guess->written, candidate) == 0) {
        return;
    }
    int distance = edit_distance(guess->written, written_length, candidate, length);
    if (distance <= written_length / LETTERS_FOR_EACH_SLIP &&
        (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}

const char *native_spelling(const char *foreign) {
    static const char *const PAIRS[][2] = {
        {"float", "f32"},   {"double", "f64"},   {"half", "f16"},      {"int", "i32"},
        {"long", "i64"},    {"uint", "u32"},     {"unsigned", "u32"},  {"char", "i8"},
        {"float16", "f16"}, {"float32", "f32"},  {"float64", "f64"},   {"bfloat16", "bf16"},
        {"int8", "i8"},     {"int16", "i16"},    {"int32", "i32"},     {"int64", "i64"},
        {"uint8", "u8"},    {"uint16", "u16"},   {"uint32", "u32"},    {"uint64", "u64"},
        {"maximum", "max"}, {"minimum", "min"},  {"fmax", "max"},      {"fmin", "min"},
        {"power", "pow"},   {"clip", "clamp"},   {"arctan2", "atan2"}, {"arctan", "atan"},
        {"arcsin", "asin"}, {"arccos", "acos"},  {"rint", "round"},    {"True", "true"},
        {"False", "false"}, {"INFINITY", "inf"}, {"M_PI", "pi"},
    };
    for (int i = 0; i < COUNT_OF(PAIRS); i++) {
        if (strcmp(PAIRS[i][0], foreign) == 0) {
            return PAIRS[i][1];
        }
    }
    return NULL;
}
