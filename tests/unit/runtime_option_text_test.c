// Each kind of option's value, from text and back.
#include "runtime/option_text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    dcg_option_kind kind;
    const char *text;
    const char *read_back; // null if it is refused
} Example;

static const Example EXAMPLES[] = {
    {DCG_OPTION_BOOLEAN, "true", "true"},
    {DCG_OPTION_BOOLEAN, "off", "false"},
    {DCG_OPTION_BOOLEAN, "1", "true"},
    {DCG_OPTION_BOOLEAN, "", NULL},
    {DCG_OPTION_COUNT, "016", "16"},
    {DCG_OPTION_COUNT, "1.5", NULL},
    {DCG_OPTION_COUNT, "-1", NULL},
    {DCG_OPTION_COUNT, "4KiB", NULL},
    {DCG_OPTION_COUNT, "18446744073709551617", NULL},
    {DCG_OPTION_DECIMAL, "1.050", "1.05"},
    {DCG_OPTION_DECIMAL, "2", "2"},
    {DCG_OPTION_DECIMAL, "1.0005", NULL},
    {DCG_OPTION_DECIMAL, "1,5", NULL},
    {DCG_OPTION_SIZE, "4 MiB", "4194304"},
    {DCG_OPTION_SIZE, "1.5KiB", "1536"},
    {DCG_OPTION_SIZE, "5min", NULL},
    {DCG_OPTION_SIZE, "17179869184GiB", NULL},
    {DCG_OPTION_DURATION, "5min", "300000"},
    {DCG_OPTION_DURATION, "0.25s", "250"},
    {DCG_OPTION_DURATION, "7", "7"},
    {DCG_OPTION_DURATION, "0.5ms", NULL},
    {DCG_OPTION_DURATION, "s", NULL},
    {DCG_OPTION_CHOICE, "green", "green"},
    {DCG_OPTION_CHOICE, "gree", NULL},
    {DCG_OPTION_CHOICE, "red,green", NULL},
    {DCG_OPTION_SET, "blue, red", "red,blue"},
    {DCG_OPTION_SET, "all", "red,green,blue"},
    {DCG_OPTION_SET, "none", "none"},
    {DCG_OPTION_SET, "red,", NULL},
    {DCG_OPTION_DEVICE, "blue:12", "blue:12"},
    {DCG_OPTION_DEVICE, "blue:0", "blue"},
    {DCG_OPTION_DEVICE, "blue:", NULL},
    {DCG_OPTION_DEVICE, "red:0", NULL},
};

static void values_are_read_back_in_one_form(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof EXAMPLES / sizeof EXAMPLES[0]; i++) {
        Example example = EXAMPLES[i];
        Option option = {.info = {.kind = example.kind, .choices = "red,green,blue"}};
        int64_t value = 0;
        dcg_error text = {0};
        if (dcgrt_parse_option(&option, (Word){example.text, strlen(example.text)}, &value)) {
            dcgrt_append_option_value(&text, &option, value);
        }
        assert_string_equal(text.message, example.read_back ? example.read_back : "");
    }
}

static void every_option_starts_at_its_default(void **state) {
    (void)state;
    const dcg_option_info *option = NULL;
    for (size_t i = 0; (option = dcg_option_at(i)); i++) {
        dcg_options options = dcgrt_default_options();
        char before[DCG_OPTION_VALUE_SIZE];
        char after[DCG_OPTION_VALUE_SIZE];
        assert_int_equal(dcg_options_get(&options, option->key, before, sizeof before, NULL), 0);
        assert_int_equal(dcg_options_set(&options, option->key, option->default_value, NULL), 0);
        assert_int_equal(dcg_options_set(&options, option->key, before, NULL), 0);
        assert_int_equal(dcg_options_get(&options, option->key, after, sizeof after, NULL), 0);
        assert_string_equal(before, after);
        assert_int_equal(dcg_options_get(&options, option->key, after, strlen(before), NULL),
                         DCG_ERROR_ARGUMENT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_are_read_back_in_one_form),
                                       cmocka_unit_test(every_option_starts_at_its_default)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
