// Finds a float's digits by trying ever more of them.
#include "ir/print/number.h"

#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Some compilers read a float by way of a double, so both readings must give the value.
static bool reads_back(const char *digits, Type type, double value) {
    if (type == TYPE_F64) {
        return strtod(digits, NULL) == value;
    }
    return strtof(digits, NULL) == value && (float)strtod(digits, NULL) == value;
}

static void print_finite(Text *text, Type type, double value) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        arena_exhausted(text->arena);
    }
    locale_t callers = uselocale(plain);
    char digits[sizeof "-1.2345678901234567e-308"];
    int precision = FLT_DIG;
    do {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
    } while (!reads_back(digits, type, value) && ++precision <= DBL_DECIMAL_DIG);
    uselocale(callers);
    freelocale(plain);
    text_format(text, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}

void print_number(Text *text, Type type, Bits bits) {
    if (type == TYPE_BOOL) {
        text_append(text, bits ? "true" : "false");
    } else if (type_is_integer(type) && type_is_signed(type)) {
        text_format(text, "%" PRId64, (int64_t)bits);
    } else if (type_is_integer(type)) {
        text_format(text, "%" PRIu64, bits);
    } else {
        double value = bits_to_real(type, bits);
        if (isfinite(value)) {
            print_finite(text, type, value);
        } else if (isnan(value)) {
            text_append(text, "nan");
        } else {
            text_append(text, value < 0 ? "-inf" : "inf");
        }
    }
}
