// A strict stand-in for Metal. docs/gpus.md lists what it rejects, and its settings.
#pragma once

#include "objects.h"

enum { SLOT_COUNT = 31 };

// ---- devices.c

typedef struct {
    Object object;
    const char *name;
    int apple_family; // 0 for another vendor's GPU
    Word registry_id;
    Word has_unified_memory;
    Word is_low_power;
    Word is_removable;
    Word location;
    Word location_number;
    Word max_buffer_bytes;
    Word max_shared_bytes;
    Word memory_bytes;
    Size max_threads;
    size_t allocated_bytes;
} Device;

extern const Class DEVICE_CLASS;

Object *MTLCopyAllDevices(void);
Object *MTLCreateSystemDefaultDevice(void);

// ---- buffers.c

typedef struct {
    Object object;
    Device *device;
    char *bytes;
    Word length;
    Word address; // not that of `bytes`, so that the two cannot be confused
    Word hazard_tracking;
    bool is_private;
} Buffer;

extern const Class BUFFER_CLASS;

Buffer *new_buffer(Device *device, uint64_t length, uint64_t options); // null if there is no room

// ---- source.c

typedef struct {
    bool is_used;
    // Of an argument buffer: a letter for each of its pointers, `r` if it is const and else `w`.
    char *pointers;
} SlotUse;

// What a kernel's attributes say, which Clang does not understand.
typedef struct Signature {
    char *name;
    uint64_t max_threads; // 0 if it does not say
    SlotUse slots[SLOT_COUNT];
    struct Signature *next;
} Signature;

typedef struct {
    SimulatedLibrary *code; // each kernel takes an array with a pointer for each slot
    Signature *signatures;
} Compiled;

// Gives null, or the compiler's messages for `free`. Either way `compiled` is to be discarded.
char *compile_source(const char *source, Compiled *compiled);
void discard_compiled(Compiled *compiled);

// ---- libraries.c

typedef struct {
    Object object;
    Device *device;
    Object *library;
    const Signature *signature;
    SimulatedKernel *kernel;
    Word max_threads;
    Word subgroup_threads;
} Pipeline;

extern const Class OPTIONS_METACLASS;
extern const Class PIPELINE_CLASS;

// Two methods of a device.
Word new_library(void *device, va_list *arguments);
Word new_pipeline(void *device, va_list *arguments);

// ---- execution.c

typedef struct {
    Buffer *buffer; // retained; null for the bytes of setBytes, and for an empty slot
    char *bytes;
    size_t length;
} Binding;

// What useResource has been told, newest first.
typedef struct Resident {
    Buffer *buffer;
    uint64_t usage;
    struct Resident *next;
} Resident;

typedef struct {
    Pipeline *pipeline;
    Binding slots[SLOT_COUNT];
    Resident *residents;
    unsigned groups[3];
    unsigned threads;
    bool is_ordered; // after all those before it
} Dispatch;

void run_dispatches(Dispatch *dispatches, size_t count);

// ---- queues.c and encoders.c

// What a command buffer keeps until it is destroyed.
typedef struct Kept {
    Object *object;
    void *memory;
    struct Kept *next;
} Kept;

typedef struct CommandBuffer {
    Object object;
    struct Queue *queue;
    Device *device;
    Word status;
    Object *error;
    bool is_encoding;
    Dispatch *dispatches;
    size_t dispatch_count;
    Kept *kept;
    struct CommandBuffer *next; // to run
} CommandBuffer;

Object *new_queue(Device *device);
Object *new_encoder(CommandBuffer *commands, bool is_concurrent);

// Retains an object, or takes over memory. Either may be null.
void keep(CommandBuffer *commands, void *object, void *memory);

// Adds a line to the file that SIMULATION_LOG names, if it names one.
void log_command(const char *command, const char *subject);
