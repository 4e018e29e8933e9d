// What the files of the CPU driver share.
#pragma once

#include "runtime/drivers/cpu/machine.h"
#include "runtime/drivers/cpu/pool.h"
#include "runtime/drivers/driver.h"

typedef struct {
    Device device;
    Device *listed; // the platform's one
    Platform platform;
    Processor processor;
    Pool *pool;
    int64_t most_side_by_side; // launches
} Cpu;

// The hooks in launches.c.
dcg_status dcgrt_cpu_submit(Stream *stream, const Batch *batch, Recording *recording,
                            dcg_error *error);
int64_t dcgrt_cpu_scratch_bytes(const Device *device, const Launch *launch);
