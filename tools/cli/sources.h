// The commands that take source, and so use the compiler.
#pragma once

#include "tools/cli/command.h"

void check_command(const Invocation *invocation);
void compile_command(const Invocation *invocation);
void report_command(const Invocation *invocation);

// These two take a module as well.
void run_file_command(const Invocation *invocation);
void bench_command(const Invocation *invocation);
