// Uploading a run's arguments in pieces, so that the GPU takes one while the host stages the next.
#include "runtime/prefetch/upload.h"

#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/prefetch/prefetcher.h"

#include <string.h>

static dcg_status queue_piece(Upload *upload, uint64_t bytes, dcg_error *error) {
    uint64_t start = upload->sent;
    upload->sent += bytes;
    return dcgrt_queue_copy(upload->queue, region_of(upload->home, start, bytes),
                            region_of(upload->staging, start, bytes), error);
}

// Each piece is a batch to record, so there are no more of them than there may be requests.
static uint64_t piece_bytes(const Upload *upload, const Prefetcher *prefetcher) {
    if (!prefetcher || upload->home == upload->staging) {
        return upload->bytes;
    }
    const PrefetchOptions *options = prefetcher->options;
    return aligned_bytes(greater(options->most_bytes, upload->bytes / options->concurrency));
}

dcg_status dcgrt_stage(Upload *upload, uint64_t offset, const char *source, uint64_t bytes,
                       dcg_error *error) {
    Prefetcher *prefetcher = upload->queue->device->context->prefetcher;
    uint64_t piece = piece_bytes(upload, prefetcher);
    for (uint64_t at = offset; at < offset + bytes;) {
        if (at >= upload->sent + piece) {
            TRY(queue_piece(upload, piece, error));
            TRY(dcgrt_flush(upload->queue, error));
            dcgrt_lock_prefetcher(prefetcher);
            prefetcher->statistics.requests++;
            prefetcher->statistics.planned_bytes += piece;
            pthread_mutex_unlock(&prefetcher->lock);
        }
        uint64_t end = lesser(offset + bytes, upload->sent + piece);
        memcpy(upload->staging->mapped + at, source + (at - offset), end - at);
        at = end;
    }
    return DCG_OK;
}

dcg_status dcgrt_end_upload(Upload *upload, dcg_error *error) {
    return queue_piece(upload, upload->bytes - upload->sent, error);
}
