// Changing stacks, in a few instructions. `swapcontext` makes a system call each time, and
// AddressSanitizer intercepts both it and `longjmp`.
#pragma once

#include <stddef.h>

// Saves this fiber's stack pointer in `from`, and goes on with the fiber that saved `to`.
void switch_fiber(void **from, void *to);

// The stack pointer of a new fiber, which will call `start`. That must not return.
void *prepare_fiber(char *stack, size_t bytes, void (*start)(void));
