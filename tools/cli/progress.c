// A progress bar on standard error, if that is a terminal.
//
// The cursor rests on the line below it, so that an error or an interrupt leaves the bar standing
// where the work stopped, and has a line of its own.
#include "tools/cli/progress.h"

#include "tools/cli/console.h"
#include "tools/cli/timing.h"

enum { REDRAW_MS = 100 }; // as fast as anyone reads

static const char FULL[] = "==============================";
static const char UP_AND_ERASE[] = "\033[A\033[2K";

Progress start_progress(Arena *arena) {
    return (Progress){arena_inside(arena), takes_escapes(stderr), .start_ms = now_ms()};
}

static const char *progress_text(Arena *arena, double share, double bytes, double elapsed_ms) {
    int width = (int)sizeof FULL - 1;
    const char *bar = arena_format(arena, "[%-*.*s] %3d%%", width, (int)(share * width), FULL,
                                   (int)(share * 100));
    if (share == 0 || elapsed_ms < REDRAW_MS) {
        return bar;
    }
    long left = (long)(elapsed_ms * (1 - share) / share / 1e3);
    return arena_format(arena, "%s  %s  %s/s  %ld:%02ld left", bar, bytes_text(arena, bytes),
                        bytes_text(arena, bytes / elapsed_ms * 1e3), left / 60, left % 60);
}

void show_progress(Progress *progress, int64_t done, int64_t count, double bytes) {
    if (!progress->is_wanted) {
        return;
    }
    double now = now_ms();
    if (progress->is_shown && now - progress->shown_ms < REDRAW_MS) {
        return;
    }
    const char *text = progress_text(progress->arena, (double)done / (double)count, bytes,
                                     now - progress->start_ms);
    // A line that wrapped could not be erased.
    fprintf(stderr, "%s%.*s\n", progress->is_shown ? UP_AND_ERASE : "", columns_of(stderr) - 1,
            text);
    arena_clear(progress->arena);
    progress->is_shown = true;
    progress->shown_ms = now;
}

void erase_progress(Progress *progress) {
    fputs(progress->is_shown ? UP_AND_ERASE : "", stderr);
    progress->is_shown = false;
}
