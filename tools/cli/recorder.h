// Keeping the runtime's events: one by one for --trace, and added up for a profile.
#pragma once

#include "support/map.h"
#include "support/text.h"
#include "tools/cli/command.h"

#include <dcg/observe.h>
#include <pthread.h>

// The events that have the same kind, name and source.
typedef struct {
    dcg_event_kind kind;
    const char *name;
    const char *source; // or null
    int64_t count;
    int64_t total_ns;
} Activity;

typedef struct {
    const Activity *activity;
    int64_t start_ns;
    int64_t duration_ns;
    uint64_t bytes;
    int thread; // a place in `threads`
} Span;

// Any of the runtime's threads may add to it, so it has an arena of its own, and a lock for all.
typedef struct Recorder {
    pthread_mutex_t lock;
    Arena arena;
    Text key; // of the latest event, in the next
    Table activities_by_text;
    ARRAY(Activity *) activities; // in order of first appearance
    bool keeps_spans;
    ARRAY(Span) spans;
    ARRAY(pthread_t) threads;
} Recorder;

// Has contexts with the invocation's settings send it events, and print their log, if --trace or
// the profiling level asks for that.
Recorder *start_recorder(const Invocation *invocation);

// Before timed runs. It forgets the totals so far, and keeps no more spans.
void restart_recorder(Recorder *recorder);

// Whether the profiling level is `detailed` or more.
bool profiles_dispatches(const Invocation *invocation);

const char *event_kind_name(dcg_event_kind kind); // such as "host_call"
