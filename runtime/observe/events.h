// Telling the application what has happened, as far as execution.profiling_level asks.
#pragma once

#include "runtime/context.h"

// The time, to start an event with; or 0, with no clock read, if its kind is not profiled.
int64_t dcgrt_begin_event(const dcg_context *context, dcg_event_kind kind);

// Ends the event now, and gives its duration. It does nothing, and gives 0, if the event's kind is
// not profiled. Any thread may call it.
int64_t dcgrt_end_event(const dcg_context *context, dcg_event_info *event);

// Counts bytes that have reached a GPU or come from it, and ends their event.
void dcgrt_end_transfer(dcg_context *context, int64_t start_ns, bool is_upload, uint64_t bytes);

// The same for a transfer that may still be on the queue. It waits only if transfers are profiled.
dcg_status dcgrt_end_queued_transfer(Queue *queue, int64_t start_ns, bool is_upload, uint64_t bytes,
                                     dcg_error *error);

// Queues a copy between a GPU's memory and the host's window on it, unless they are the same.
dcg_status dcgrt_queue_transfer(Queue *queue, Region to, Region from, bool is_upload,
                                dcg_error *error);

// These enclose the time for which a batch is with its device.
void dcgrt_note_submission(Queue *queue, const Batch *batch);
void dcgrt_note_completion(Queue *queue);
