// Finding, ranking and opening a context's devices.
#pragma once

#include "runtime/context.h"

// Sets the context's chosen device, from the queue if there is one and else from the options.
dcg_status dcgrt_choose_device(dcg_context *context, const dcg_native_queue *queue,
                               dcg_error *error);
void dcgrt_disconnect(Connection *connection);

// A walk over the devices, best first. Start from zeros, but for the first three fields.
typedef struct {
    dcg_context *context;
    // Whether a back end is worth loading its vendor's library for. With null, all are.
    bool (*is_wanted)(const void *subject, const char *backend);
    const void *subject;
    int rank;
    int connection;
    int device;
    bool is_out_of_memory;
} DeviceWalk;

// Gives null after the last, or if there is no memory to find out what comes next.
DeviceState *dcgrt_next_device(DeviceWalk *walk);

// Does nothing if it is open already.
dcg_status dcgrt_open_device(DeviceState *state, dcg_error *error);

// Opens the device that a public record describes.
dcg_status dcgrt_open_described_device(dcg_context *context, const dcg_device_info *info,
                                       DeviceState **state, dcg_error *error);
