// Keeping the runtime's events: one by one for --trace, and added up for a profile.
#include "tools/cli/recorder.h"

#include "tools/cli/console.h"
#include "tools/cli/settings.h"

#include <string.h>

const char *event_kind_name(dcg_event_kind kind) {
    static const char *const NAMES[] = {
        [DCG_EVENT_RUN] = "run",
        [DCG_EVENT_DISPATCH] = "dispatch",
        [DCG_EVENT_HOST_CALL] = "host_call",
        [DCG_EVENT_TRANSFER] = "transfer",
        [DCG_EVENT_PREFETCH] = "prefetch",
    };
    return NAMES[kind];
}

static Activity *find_activity(Recorder *recorder, const dcg_event_info *event) {
    Arena *arena = &recorder->arena;
    Text *key = &recorder->key;
    key->size = 0;
    text_format(key, "%d %s\n%s", event->kind, event->name, event->source ? event->source : "");
    Activity *activity = table_get(&recorder->activities_by_text, key->bytes, key->size);
    if (!activity) {
        activity = NEW(arena, Activity);
        activity->kind = event->kind;
        activity->name = arena_format(arena, "%s", event->name);
        activity->source = event->source ? arena_format(arena, "%s", event->source) : NULL;
        table_put(arena, &recorder->activities_by_text, key->bytes, key->size, activity);
        PUSH(arena, recorder->activities, activity);
    }
    return activity;
}

static int find_thread(Recorder *recorder) {
    for (int i = 0; i < recorder->threads.count; i++) {
        if (pthread_equal(recorder->threads.items[i], pthread_self())) {
            return i;
        }
    }
    PUSH(&recorder->arena, recorder->threads, pthread_self());
    return recorder->threads.count - 1;
}

static void add_event(Recorder *recorder, const dcg_event_info *event) {
    Activity *activity = find_activity(recorder, event);
    activity->count++;
    activity->total_ns += event->duration_ns;
    if (recorder->keeps_spans) {
        Span span = {activity, event->start_ns, event->duration_ns, event->bytes,
                     find_thread(recorder)};
        PUSH(&recorder->arena, recorder->spans, span);
    }
}

static void record_event(void *user_data, const dcg_event_info *event) {
    Recorder *recorder = user_data;
    jmp_buf on_exhaustion;
    if (setjmp(on_exhaustion)) {
        fail("out of memory for the profile");
    }
    pthread_mutex_lock(&recorder->lock);
    recorder->arena.on_exhaustion = &on_exhaustion;
    add_event(recorder, event);
    recorder->arena.on_exhaustion = NULL;
    pthread_mutex_unlock(&recorder->lock);
}

static void print_message(void *user_data, dcg_log_level level, const char *message) {
    (void)user_data;
    fprintf(stderr, "%s: %s\n", level == DCG_LOG_WARNING ? "warning" : "log", message);
}

static void release_recorder(void *resource) {
    Recorder *recorder = resource;
    arena_release(&recorder->arena);
    pthread_mutex_destroy(&recorder->lock);
}

static bool has_level(const Invocation *invocation, const char *level) {
    return strcmp(setting_text(invocation, LEVEL_KEY), level) == 0;
}

bool profiles_dispatches(const Invocation *invocation) {
    return !has_level(invocation, "none") && !has_level(invocation, "basic");
}

Recorder *start_recorder(const Invocation *invocation) {
    Recorder *recorder = NEW(invocation->arena, Recorder);
    recorder->key.arena = &recorder->arena;
    recorder->keeps_spans = flag_given(invocation, FLAG_TRACE);
    pthread_mutex_init(&recorder->lock, NULL);
    arena_defer(invocation->arena, release_recorder, recorder);
    dcg_error error;
    if (recorder->keeps_spans || profiles_dispatches(invocation)) {
        require_success(
            dcg_options_set_events(invocation->settings, record_event, recorder, &error), &error);
    }
    if (has_level(invocation, "debug")) {
        require_success(dcg_options_set_log(invocation->settings, print_message, NULL, &error),
                        &error);
    }
    return recorder;
}

void restart_recorder(Recorder *recorder) {
    pthread_mutex_lock(&recorder->lock);
    recorder->keeps_spans = false;
    FOR_EACH (activity, recorder->activities) {
        (*activity)->count = 0;
        (*activity)->total_ns = 0;
    }
    pthread_mutex_unlock(&recorder->lock);
}
