// Uploading a run's arguments in pieces, so that the GPU takes one while the host stages the next.
//
// Only what a run has been given is uploaded. Memory that it is merely predicted to be given may
// yet be changed or unmapped, so a copy of that could be wrong.
#pragma once

#include "runtime/context.h"

typedef struct {
    Queue *queue;
    const Memory *staging;
    const Memory *home; // at the same offsets; if it is `staging`, nothing is sent
    uint64_t bytes;
    uint64_t sent; // start from 0
} Upload;

// Puts some of the bytes in staging memory, after all those before. Whole pieces are started.
dcg_status dcgrt_stage(Upload *upload, uint64_t offset, const char *source, uint64_t bytes,
                       dcg_error *error);

// Queues the rest, to go with the run's first batch.
dcg_status dcgrt_end_upload(Upload *upload, dcg_error *error);
