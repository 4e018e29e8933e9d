// The files of frontend/std/, which the build embeds.
#pragma once

#include "support/source.h"

// Ended by an entry with no path.
extern const Source LIBRARY_SOURCES[];
