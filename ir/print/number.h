// Numbers as text that reads back to the same bits, whatever the locale.
#pragma once

#include "ir/type.h"
#include "support/text.h"

// A float has as few digits as will do, and always a point or an exponent; or is inf, -inf or nan.
void print_number(Text *text, Type type, Bits bits);
