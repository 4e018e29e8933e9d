// Number literals.
#include "frontend/syntax/lexer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Further from 0 than any exponent that leaves a literal of the largest source finite and not 0.
enum { EXPONENT_CEILING = 1000000000 };

static const char DECIMAL_DIGITS[] = "0123456789";
static const char HEXADECIMAL_DIGITS[] = "0123456789abcdefABCDEF";

static void set_integer(Token *token, const char *digits, int count, int base) {
    const Wide largest = (Wide)(~(UnsignedWide)0 >> 1);
    token->kind = TOKEN_INTEGER;
    for (int i = 0; i < count; i++) {
        int digit = is_digit(digits[i]) ? digits[i] - '0' : (digits[i] | ' ') - 'a' + 10;
        if (token->integer > (largest - digit) / base) {
            token->kind = TOKEN_INVALID;
            token->text = "this integer does not fit in 128 bits";
            return;
        }
        token->integer = token->integer * base + digit;
    }
}

// Gives the length of an exponent such as `e-5`, or 0.
static int scan_exponent(const char *text, long long *exponent) {
    if (text[0] != 'e' && text[0] != 'E') {
        return 0;
    }
    int start = text[1] == '+' || text[1] == '-' ? 2 : 1;
    int end = start;
    for (; is_digit(text[end]); end++) {
        *exponent = *exponent < EXPONENT_CEILING ? *exponent * 10 + (text[end] - '0') : *exponent;
    }
    *exponent = text[1] == '-' ? -*exponent : *exponent;
    return end > start ? end : 0;
}

static int scan_decimal(Arena *arena, const char *text, Token *token) {
    int whole = (int)strspn(text, DECIMAL_DIGITS);
    bool has_point = text[whole] == '.' && text[whole + 1] != '.';
    const char *fraction = text + whole + has_point;
    int places = (int)strspn(fraction, DECIMAL_DIGITS);
    long long exponent = 0;
    int exponent_length = scan_exponent(fraction + places, &exponent);
    if (!has_point && exponent_length == 0) {
        set_integer(token, text, whole, 10);
        return whole;
    }
    // The point is the only part that strtod reads by the locale, so it goes into the exponent.
    token->kind = TOKEN_REAL;
    token->real = strtod(
        arena_format(arena, "%.*s%.*se%lld", whole, text, places, fraction, exponent - places),
        NULL);
    if (isinf(token->real)) {
        token->kind = TOKEN_INVALID;
        token->text = "this number is too large for f64";
        token->hint = "infinity is written 'inf'";
    }
    int length = whole + has_point + places + exponent_length;
    return length + (text[length] == 'f');
}

int scan_number(Arena *arena, const char *text, Token *token) {
    bool has_prefix = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    int length = has_prefix ? (int)strspn(text + 2, HEXADECIMAL_DIGITS) : 0;
    if (length > 0) {
        set_integer(token, text + 2, length, 16);
        length += 2;
    } else {
        length = scan_decimal(arena, text, token);
    }
    for (; is_word_byte(text[length]); length++) {
        token->kind = TOKEN_INVALID;
        token->text = "this is not a number";
        token->hint = "numbers look like 7, 0xFF, 1.5 or 1e-5; give one a type with a conversion, "
                      "as in u32(7)";
    }
    return length;
}
