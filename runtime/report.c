// Types, dimensions and places in the source, as text.
#include "runtime/report.h"

#include "runtime/sizes.h"

#include <inttypes.h>

void dcgrt_append_type(dcg_error *error, const dcg_tensor *tensor) {
    dcgrt_append(error, "%s", dcg_type_name(tensor->type));
    for (int axis = 0; axis < tensor->rank; axis++) {
        dcgrt_append(error, axis == 0 ? "[" : ", ");
        if (tensor->shape[axis] == SIZE_OVERFLOW) {
            dcgrt_append(error, "overflow");
        } else {
            dcgrt_append(error, "%" PRId64, tensor->shape[axis]);
        }
    }
    dcgrt_append(error, "%s", tensor->rank > 0 ? "]" : "");
}

void dcgrt_append_dimensions(dcg_error *error, const dcg_graph *graph, const int64_t *dimensions) {
    size_t count = graph->info.dimension_count;
    for (size_t i = 0; i < count; i++) {
        dcgrt_append(error, "%s%s = %" PRId64 "%s", i == 0 ? " (" : ", ",
                     graph->dimension_infos[i].name, dimensions[i], i + 1 == count ? ")" : "");
    }
}

void dcgrt_begin_report(dcg_error *error, dcg_status status, const Records *records,
                        PlaceRecord place) {
    dcgrt_set_error(error, status, "%s%s", string_at(records, place.position),
                    place.line ? ": error: " : "");
    if (error) {
        error->line = (int32_t)place.line;
    }
}

void dcgrt_end_report(dcg_error *error, const Records *records, PlaceRecord place) {
    if (place.line) {
        dcgrt_append(error, "\n%s", string_at(records, place.quote));
    }
}

dcg_status dcgrt_fail_for_size(dcg_error *error, const dcg_graph *graph, const TensorRecord *tensor,
                               const int64_t *sizes, const int64_t *dimensions) {
    dcg_tensor description = dcgrt_describe_tensor(tensor, sizes);
    bool is_negative = false;
    for (int axis = 0; axis < description.rank; axis++) {
        is_negative |= description.shape[axis] < 0 && description.shape[axis] != SIZE_OVERFLOW;
    }
    dcg_status status = is_negative ? DCG_ERROR_REQUIREMENT : DCG_ERROR_MEMORY;
    dcgrt_set_error(error, status, "'%s' would be ", string_at(&graph->plan, tensor->name));
    dcgrt_append_type(error, &description);
    dcgrt_append(error, ", which %s", is_negative ? "has a negative size" : "is too large");
    dcgrt_append_dimensions(error, graph, dimensions);
    return status;
}
