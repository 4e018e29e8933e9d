// The element types that array files hold, and conversion between them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The language's element types, in the order of the IR's Type and of the API's dcg_type.
typedef enum {
    ELEMENT_BOOL,
    ELEMENT_I8,
    ELEMENT_I16,
    ELEMENT_I32,
    ELEMENT_I64,
    ELEMENT_U8,
    ELEMENT_U16,
    ELEMENT_U32,
    ELEMENT_U64,
    ELEMENT_F16,
    ELEMENT_BF16,
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_COUNT
} Element;

// Each value is NumPy's letter for the kind.
typedef enum {
    KIND_BOOL = 'b',
    KIND_SIGNED = 'i',
    KIND_UNSIGNED = 'u',
    KIND_FLOAT = 'f',
} ElementKind;

const char *element_name(Element element); // as the language spells it
size_t element_bytes(Element element);
ElementKind element_kind(Element element);
bool element_is_integer(Element element); // not bool

// Holds every value of bool and of the integer types, which on some systems a long double does not.
typedef __int128 Integer;

// Of any type. A 64-bit integer may be rounded.
double element_load(Element element, const void *elements, size_t position);
// Of a float type. It rounds once, to nearest even.
void element_store(Element element, void *elements, size_t position, long double value);

// Of bool or an integer type. What is stored must be a value that the type holds.
Integer element_load_integer(Element element, const void *elements, size_t position);
void element_store_integer(Element element, void *elements, size_t position, Integer value);
bool element_holds(Element element, Integer value);
