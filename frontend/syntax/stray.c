// Characters that are no part of the language, each named by how it probably got there.
#include "frontend/syntax/lexer.h"

#include <string.h>

typedef struct {
    uint32_t first;
    uint32_t last;
    const char *what;
    const char *hint;
} Stray;

static const char USE_SPACE[] = "replace it with a plain space";
static const char USE_QUOTE[] = "strings take straight double quotes, as in \"file.npy\"";
static const char USE_MINUS[] = "a minus is written '-'";
static const char DELETE_IT[] = "delete it, or type the line again";

static const Stray STRAYS[] = {
    {'#', '#', "'#'", "a comment starts with '//'"},
    {'@', '@', "'@'", "a matrix product is matmul(a, b), or c[i, j] = sum[k](a[i, k] * b[k, j])"},
    {'\'', '\'', "single quote", USE_QUOTE},
    {'\\', '\\', "backslash", "a statement may go on over several lines without one"},
    {0xA0, 0xA0, "no-break space", USE_SPACE},
    {0xAD, 0xAD, "soft hyphen", DELETE_IT},
    {0xD7, 0xD7, "multiplication sign", "a product is written '*'"},
    {0x2000, 0x200A, "typographic space", USE_SPACE},
    {0x200B, 0x200F, "invisible character", DELETE_IT},
    {0x2010, 0x2015, "typographic dash", USE_MINUS},
    {0x2018, 0x201F, "curly quote", USE_QUOTE},
    {0x2026, 0x2026, "ellipsis character", "type three dots"},
    {0x202F, 0x202F, "no-break space", USE_SPACE},
    {0x2192, 0x2192, "arrow", "it is written '->'"},
    {0x2212, 0x2212, "typographic minus", USE_MINUS},
    {0x3000, 0x3000, "full-width space", USE_SPACE},
    {0xFEFF, 0xFEFF, "byte order mark", DELETE_IT},
    {0xFF01, 0xFF5E, "full-width character", "type it in its ASCII form"},
};

// Gives the character's length, or 0 if the bytes are not UTF-8.
static int decode(const unsigned char *bytes, uint32_t *code) {
    if (bytes[0] < 0x80) {
        *code = bytes[0];
        return 1;
    }
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4) {
        return 0;
    }
    int length = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    *code = bytes[0] & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    return length;
}

static Stray describe(Arena *arena, uint32_t code) {
    for (int i = 0; i < COUNT_OF(STRAYS); i++) {
        if (code >= STRAYS[i].first && code <= STRAYS[i].last) {
            return STRAYS[i];
        }
    }
    if (code >= 0x80) {
        return (Stray){.what = "character", .hint = "only comments and strings may leave ASCII"};
    }
    if (code < ' ' || code == 0x7F) {
        return (Stray){.what = arena_format(arena, "control character (U+%04X)", code),
                       .hint = DELETE_IT};
    }
    return (Stray){.what = arena_format(arena, "'%c'", (char)code)};
}

int scan_stray_character(Arena *arena, const char *text, Token *token) {
    token->kind = TOKEN_INVALID;
    uint32_t code = 0;
    int length = decode((const unsigned char *)text, &code);
    if (length == 0) {
        token->text = arena_format(arena, "the byte 0x%02X is not UTF-8", (unsigned char)text[0]);
        token->hint = "save the file as UTF-8";
        return 1;
    }
    Stray stray = describe(arena, code);
    token->text = code < 0x80 ? arena_format(arena, "unexpected %s", stray.what)
                              : arena_format(arena, "unexpected %s (U+%04X)", stray.what, code);
    token->hint = stray.hint;
    // What follows a '#' was meant as a comment, and would only give more errors.
    return code == '#' ? (int)strcspn(text, "\r\n") : length;
}
