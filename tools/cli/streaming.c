// Running a graph over successive windows of its input files, in bounded memory.
//
// A result, or an inout that is cut into windows, is passed on after each run. Any other inout is
// carried from one run to the next, and passed on after the last.
#include "tools/cli/streaming.h"

#include "tools/cli/console.h"
#include "tools/cli/mapped_inputs.h"
#include "tools/cli/progress.h"
#include "tools/cli/tensors.h"
#include "tools/cli/trace.h"

#include <dcg/prefetch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// An input's pages are dropped once this many bytes of them are passed: enough that the call costs
// nothing beside reading them.
enum { DROPPED_AT_ONCE = 8 << 20 };

// What becomes of one parameter's values.
typedef struct {
    const dcg_parameter_info *parameter;
    const dcg_tensor *tensor;
    bool is_carried;
    StoredArray whole; // with no data
    const char *path;  // null if it is summarised
    FILE *file;
    Summary summary;
} Sink;

typedef struct {
    Arena *arena;
    dcg_context *context;
    const dcg_graph *graph;
    const Arguments *arguments;
    const Windows *windows;
    size_t parameter_count;
    size_t *dropped_bytes; // by parameter
    double bytes_read;
    ARRAY(Sink) sinks;
} Stream;

static void require_window(const Stream *stream, int64_t number, dcg_status status,
                           dcg_error *error) {
    if (status == DCG_OK) {
        return;
    }
    int64_t start = number * stream->windows->step;
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used,
             "\nnote: in the window of %s from %" PRId64 " to %" PRId64, stream->windows->dimension,
             start, start + window_length(stream->windows, number));
    require_success(status, error);
}

// Gives every argument its shape for a window.
static void shape_window(const Stream *stream, int64_t number) {
    const Arguments *arguments = stream->arguments;
    int64_t length = window_length(stream->windows, number);
    for (size_t i = 0; i < stream->parameter_count; i++) {
        const dcg_parameter_info *parameter = arguments->signature->parameters[i];
        if (arguments->inputs[i].is_windowed) {
            arguments->tensors[i].shape[0] = length;
        } else if (parameter->kind == DCG_PARAMETER_DIM &&
                   follows_windows(stream->windows, parameter)) {
            arguments->tensors[i] = dcg_dim(length);
        }
    }
    dcg_error error;
    dcg_status status =
        dcg_infer_results(stream->graph, arguments->tensors, stream->parameter_count, &error);
    require_window(stream, number, status, &error);
}

// ---- Inputs

// Puts empty pages in place of the file's, from its start, so that their tables are freed as well.
static bool drop_pages(const StoredArray *array, size_t passed_bytes) {
    size_t page_bytes = (size_t)getpagesize();
    size_t lead = (uintptr_t)array->data % page_bytes;
    return mmap((char *)array->data - lead, (lead + passed_bytes) / page_bytes * page_bytes,
                PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

static void take_window(Stream *stream, size_t index, int64_t number) {
    const ArrayInput *input = &stream->arguments->inputs[index];
    dcg_tensor *tensor = &stream->arguments->tensors[index];
    StoredArray row = input->array;
    row.shape[0] = 1;
    size_t first_row = (size_t)(number * stream->windows->step);
    size_t offset = first_row * stored_array_bytes(&row);
    size_t bytes = (size_t)tensor->shape[0] * stored_array_bytes(&row);
    stream->bytes_read += (double)bytes;
    if (input->array.is_mapped && offset - stream->dropped_bytes[index] >= DROPPED_AT_ONCE &&
        drop_pages(&input->array, offset)) {
        stream->dropped_bytes[index] = offset;
        require_inputs_unchanged(); // now and then, so as not to work for hours in vain
    }
    if (is_usable_in_place(input)) {
        tensor->data = (char *)input->array.data + offset;
        return;
    }
    // The run sees only the copy, so it cannot tell the prefetcher of the file.
    dcg_tensor file = dcg_tensor_u8(input->array.data, (int64_t)stored_array_bytes(&input->array));
    dcg_prefetch_hint(stream->context, DCG_HINT_READING, &file, offset, bytes, NULL);
    copy_elements(stream->arena, input, first_row * stored_array_count(&row), tensor);
}

// ---- Results

// Gives it room for the larger of the first window and the last, which its tensor and `last` have
// the shapes of, and gives the shape of all of its windows together.
static StoredArray prepare_output(const Stream *stream, size_t index, const dcg_tensor *last) {
    const dcg_parameter_info *parameter = stream->arguments->signature->parameters[index];
    dcg_tensor *tensor = &stream->arguments->tensors[index];
    StoredArray whole = as_stored_array(tensor);
    bool is_joined = follows_windows(stream->windows, parameter);
    if (!is_joined && parameter->kind == DCG_PARAMETER_INOUT) {
        return whole;
    }
    dcg_tensor larger = is_joined && last->shape[0] > tensor->shape[0] ? *last : *tensor;
    allocate_tensor(stream->arena, parameter->name, &larger);
    tensor->data = larger.data;
    if (!is_joined) {
        memcpy(whole.shape + 1, tensor->shape, (size_t)whole.rank++ * sizeof *whole.shape);
        whole.shape[0] = stream->windows->count;
    } else if (__builtin_mul_overflow(whole.shape[0], stream->windows->count - 1, whole.shape) ||
               __builtin_add_overflow(whole.shape[0], last->shape[0], whole.shape)) {
        fail("result '%s' has too many rows to count", parameter->name);
    }
    return whole;
}

static void prepare_parameters(Stream *stream) {
    const Arguments *arguments = stream->arguments;
    shape_window(stream, stream->windows->count - 1);
    const dcg_tensor *last = arena_copy(stream->arena, arguments->tensors,
                                        stream->parameter_count * sizeof *arguments->tensors);
    shape_window(stream, 0);
    for (size_t i = 0; i < stream->parameter_count; i++) {
        const dcg_parameter_info *parameter = arguments->signature->parameters[i];
        const ArrayInput *input = &arguments->inputs[i];
        bool is_inout = parameter->kind == DCG_PARAMETER_INOUT;
        if (is_inout || parameter->kind == DCG_PARAMETER_RESULT) {
            const OutputFile *output = find_output(arguments, i);
            PUSH(stream->arena, stream->sinks,
                 (Sink){parameter, &arguments->tensors[i], is_inout && !input->is_windowed,
                        prepare_output(stream, i, &last[i]), .path = output ? output->path : NULL});
        } else if (input->is_windowed && !is_usable_in_place(input)) {
            allocate_tensor(stream->arena, parameter->name, &arguments->tensors[i]);
        }
    }
}

// Their windows would be mixed up in it.
static void refuse_shared_streams(const OutputFiles *outputs) {
    FOR_EACH (output, *outputs) {
        for (const OutputFile *earlier = outputs->items; earlier < output; earlier++) {
            if (is_same_output(earlier->path, output->path)) {
                fail_usage("with --window, '%s' can take only one output", output->path);
            }
        }
    }
}

static void open_sinks(const Stream *stream) {
    FOR_EACH (sink, stream->sinks) {
        if (sink->path) {
            sink->file = open_output(stream->arena, sink->path);
            require_written(write_npy_header(sink->file, &sink->whole), sink->path);
        }
    }
}

static void feed_sinks(const Stream *stream, bool is_last) {
    FOR_EACH (sink, stream->sinks) {
        StoredArray part = as_stored_array(sink->tensor);
        if (sink->is_carried && !is_last) {
            continue;
        }
        if (sink->path) {
            require_written(write_npy_elements(sink->file, &part), sink->path);
        } else {
            add_to_summary(&sink->summary, &part);
        }
    }
}

static void close_sinks(const Stream *stream) {
    FOR_EACH (sink, stream->sinks) {
        require_written(!sink->path || fclose(sink->file) == 0, sink->path);
    }
    FOR_EACH (output, stream->arguments->outputs) {
        if (output->write == write_trace) {
            write_output_files(stream->arena, &(OutputFiles){output, 1, 1});
        }
    }
    publish_outputs();
    FOR_EACH (sink, stream->sinks) {
        if (!sink->path) {
            print_summary(stream->arena, stream_for_text(stream->arguments), sink->parameter->name,
                          &sink->whole, &sink->summary);
        }
    }
}

// ---- The runs

static void run_window(Stream *stream, int64_t number) {
    bool is_last = number == stream->windows->count - 1;
    if (is_last) {
        shape_window(stream, number);
    }
    for (size_t i = 0; i < stream->parameter_count; i++) {
        if (stream->arguments->inputs[i].is_windowed) {
            take_window(stream, i, number);
        }
    }
    dcg_error error;
    dcg_status status =
        dcg_run(stream->graph, stream->arguments->tensors, stream->parameter_count, &error);
    require_window(stream, number, status, &error);
    feed_sinks(stream, is_last);
}

void run_in_windows(Arena *arena, dcg_context *context, const dcg_graph *graph,
                    const Arguments *arguments) {
    size_t count = arguments->signature->parameter_count;
    Stream stream = {arena,
                     context,
                     graph,
                     arguments,
                     &arguments->windows,
                     count,
                     .dropped_bytes = NEW_ARRAY(arena, size_t, count)};
    refuse_shared_streams(&arguments->outputs);
    prepare_parameters(&stream);
    open_sinks(&stream);
    Progress progress = start_progress(arena);
    for (int64_t number = 0; number < stream.windows->count; number++) {
        show_progress(&progress, number, stream.windows->count, stream.bytes_read);
        run_window(&stream, number);
    }
    erase_progress(&progress);
    require_inputs_unchanged();
    close_sinks(&stream);
}
