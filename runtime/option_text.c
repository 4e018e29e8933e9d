// Reading and writing each kind of option's value.
#include "runtime/option_text.h"

#include "runtime/error.h"

#include <inttypes.h>
#include <string.h>

static const char BOOLEANS[] = "false,true,no,yes,off,on,0,1";

typedef struct {
    dcg_option_kind kind;
    char name[4];
    int32_t worth;
} Unit;

static const Unit UNITS[] = {
    {DCG_OPTION_COUNT, "", 1},
    {DCG_OPTION_DECIMAL, "", THOUSAND},
    {DCG_OPTION_SIZE, "", 1},
    {DCG_OPTION_SIZE, "B", 1},
    {DCG_OPTION_SIZE, "KiB", 1 << 10},
    {DCG_OPTION_SIZE, "MiB", 1 << 20},
    {DCG_OPTION_SIZE, "GiB", 1 << 30},
    {DCG_OPTION_DURATION, "", 1},
    {DCG_OPTION_DURATION, "ms", 1},
    {DCG_OPTION_DURATION, "s", 1000},
    {DCG_OPTION_DURATION, "min", 60000},
    {DCG_OPTION_DURATION, "h", 3600000},
};

// ---- Words

Word dcgrt_word_at(const char *list, int64_t place) {
    for (; list && place > 0; place--) {
        list = strchr(list, ',');
        list = list ? list + 1 : NULL;
    }
    return (Word){list, list ? strcspn(list, ",") : 0};
}

static Word after(Word word, size_t count) {
    return (Word){word.start + count, word.length - count};
}

static Word trimmed(Word word) {
    while (word.length > 0 && word.start[0] == ' ') {
        word = after(word, 1);
    }
    while (word.length > 0 && word.start[word.length - 1] == ' ') {
        word.length--;
    }
    return word;
}

// Gives -1 if the word is not in the list.
static int64_t place_in(const char *list, Word word) {
    word = trimmed(word);
    Word item;
    for (int64_t place = 0; (item = dcgrt_word_at(list, place)).start; place++) {
        if (item.length == word.length && memcmp(item.start, word.start, word.length) == 0) {
            return place;
        }
    }
    return -1;
}

// ---- Reading. Each function gives -1 for text that it does not accept.

// Takes the digits from the front, and makes them the last ones of `*number`.
static size_t take_digits(Word *text, int64_t *number) {
    size_t count = 0;
    for (; count < text->length && text->start[count] >= '0' && text->start[count] <= '9' &&
           *number <= MAX_OPTION_VALUE;
         count++) {
        *number = (*number * 10) + (text->start[count] - '0');
    }
    *text = after(*text, count);
    return count;
}

// There may be a fraction, as in 1.5MiB, if the value comes out whole.
static int64_t parse_number(dcg_option_kind kind, Word text) {
    int64_t digits = 0;
    size_t decimals = 0;
    if (take_digits(&text, &digits) == 0) {
        return -1;
    }
    if (text.length > 1 && text.start[0] == '.') {
        text = after(text, 1);
        decimals = take_digits(&text, &digits);
    }
    for (const Unit *unit = UNITS; unit < UNITS + (sizeof UNITS / sizeof *unit); unit++) {
        int64_t value = 0;
        if (unit->kind == kind && place_in(unit->name, text) == 0 &&
            !__builtin_mul_overflow(digits, unit->worth, &value)) {
            for (; decimals > 0 && value % 10 == 0; decimals--) {
                value /= 10;
            }
            return decimals == 0 ? value : -1;
        }
    }
    return -1;
}

static int64_t parse_set(const char *choices, Word text) {
    int64_t set = 0;
    if (place_in("all,none", text) >= 0) {
        for (int place = 0; dcgrt_word_at(choices, place).start; place++) {
            set |= INT64_C(1) << place;
        }
        return place_in("all", text) == 0 ? set : 0;
    }
    Word item;
    for (int i = 0; (item = dcgrt_word_at(text.start, i)).start; i++) {
        int64_t place = place_in(choices, item);
        if (place < 0) {
            return -1;
        }
        set |= INT64_C(1) << place;
    }
    return set;
}

static int64_t parse_device(const char *choices, Word text) {
    size_t length = strcspn(text.start, ":");
    int64_t place = place_in(choices, (Word){text.start, length});
    if (place < 0 || length == text.length) {
        return place;
    }
    int64_t index = parse_number(DCG_OPTION_COUNT, after(text, length + 1));
    return place == 0 || index < 0 || index > INT32_MAX ? -1 : place + (index * DEVICE_INDEX_STEP);
}

static int64_t most_of(const Option *option) {
    return option->most ? option->most : MAX_OPTION_VALUE;
}

bool dcgrt_parse_option(const Option *option, Word text, int64_t *value) {
    const char *choices = option->info.choices;
    switch (option->info.kind) {
    case DCG_OPTION_BOOLEAN:
        *value = place_in(BOOLEANS, text) % 2;
        break;
    case DCG_OPTION_CHOICE:
        *value = place_in(choices, text);
        break;
    case DCG_OPTION_SET:
        *value = parse_set(choices, text);
        break;
    case DCG_OPTION_DEVICE:
        *value = parse_device(choices, text);
        break;
    default:
        *value = parse_number(option->info.kind, trimmed(text));
    }
    return *value >= option->least && *value <= most_of(option);
}

// ---- Writing

static void append_word(dcg_error *message, const char *separator, Word word) {
    dcgrt_append(message, "%s%.*s", separator, (int)word.length, word.start);
}

static void append_members(dcg_error *message, const char *choices, int64_t set,
                           const char *separator) {
    Word item;
    for (int place = 0; (item = dcgrt_word_at(choices, place)).start; place++) {
        int64_t bit = INT64_C(1) << place;
        if (set & bit) {
            append_word(message, set & (bit - 1) ? separator : "", item);
        }
    }
}

static void append_decimal(dcg_error *message, int64_t thousandths) {
    dcgrt_append(message, "%" PRId64 "%s", thousandths / THOUSAND,
                 thousandths % THOUSAND ? "." : "");
    for (int rest = (int)(thousandths % THOUSAND); rest > 0; rest = rest * 10 % THOUSAND) {
        dcgrt_append(message, "%d", rest * 10 / THOUSAND);
    }
}

void dcgrt_append_option_value(dcg_error *message, const Option *option, int64_t value) {
    const char *choices = option->info.choices;
    switch (option->info.kind) {
    case DCG_OPTION_BOOLEAN:
        append_word(message, "", dcgrt_word_at(BOOLEANS, value));
        break;
    case DCG_OPTION_DECIMAL:
        append_decimal(message, value);
        break;
    case DCG_OPTION_SET:
        append_members(message, value ? choices : "none", value ? value : 1, ",");
        break;
    case DCG_OPTION_CHOICE:
    case DCG_OPTION_DEVICE:
        append_word(message, "", dcgrt_word_at(choices, value % DEVICE_INDEX_STEP));
        if (value >= DEVICE_INDEX_STEP) {
            dcgrt_append(message, ":%" PRId64, value / DEVICE_INDEX_STEP);
        }
        break;
    default:
        dcgrt_append(message, "%" PRId64, value);
    }
}

void dcgrt_append_option_form(dcg_error *message, const Option *option) {
    static const char *const forms[] = {
        [DCG_OPTION_BOOLEAN] = "true or false",
        [DCG_OPTION_COUNT] = "a whole number",
        [DCG_OPTION_DECIMAL] = "a number with up to three decimals",
        [DCG_OPTION_SIZE] = "a size in B, KiB, MiB or GiB that comes to whole bytes",
        [DCG_OPTION_DURATION] = "a duration in ms, s, min or h that comes to whole milliseconds",
        [DCG_OPTION_CHOICE] = "one of ",
        [DCG_OPTION_SET] = "all, none, or any of ",
        [DCG_OPTION_DEVICE] = "auto, or with an optional :index one of ",
    };
    dcg_option_kind kind = option->info.kind;
    dcgrt_append(message, "%s", forms[kind]);
    append_members(message, option->info.choices, kind == DCG_OPTION_DEVICE ? ~1 : ~0, ", ");
    if (option->least || option->most) {
        dcgrt_append(message, " from ");
        dcgrt_append_option_value(message, option, option->least);
    }
    if (option->most) {
        dcgrt_append(message, " to ");
        dcgrt_append_option_value(message, option, option->most);
    }
}
