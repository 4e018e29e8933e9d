// Columns and quoted lines, worked out from a location's offset.
#include "support/source.h"

#include <string.h>

// Of a longer line, only this many bytes on each side of the location are quoted, so that an error
// in generated source does not fill the screen.
enum { QUOTE_REACH_BYTES = 120 };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static bool ends_line(char byte) {
    return byte == '\n' || byte == '\r' || byte == '\0';
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static const char *line_start(Location location) {
    const char *first = location.source->text;
    const char *start = first + location.offset;
    while (start > first && !ends_line(start[-1])) {
        start--;
    }
    size_t mark_size = sizeof BYTE_ORDER_MARK - 1;
    bool has_mark = start == first && (size_t)location.offset >= mark_size &&
                    strncmp(first, BYTE_ORDER_MARK, mark_size) == 0;
    return has_mark ? start + mark_size : start;
}

static int count_characters(const char *start, const char *end) {
    int count = 0;
    for (const char *byte = start; byte < end; byte++) {
        count += !continues_character(*byte);
    }
    return count;
}

int location_column(Location location) {
    return 1 + count_characters(line_start(location), location.source->text + location.offset);
}

// A control character could move the terminal's cursor, so it is shown as a question mark.
static void append_printable(Text *text, const char *start, const char *end) {
    for (const char *byte = start; byte < end; byte++) {
        bool is_control = ((unsigned char)*byte < ' ' && *byte != '\t') || *byte == '\x7F';
        text_append_bytes(text, is_control ? "?" : byte, 1);
    }
}

// Tabs are kept, so the caret lines up however wide they are shown.
static void append_blanks(Text *text, const char *start, const char *end) {
    for (const char *byte = start; byte < end; byte++) {
        if (!continues_character(*byte)) {
            text_append(text, *byte == '\t' ? "\t" : " ");
        }
    }
}

void location_quote(Text *text, Location location) {
    const char *place = location.source->text + location.offset;
    const char *start = line_start(location);
    bool is_cut = place - start > QUOTE_REACH_BYTES;
    if (is_cut) {
        start = place - QUOTE_REACH_BYTES;
        while (start < place && continues_character(*start)) {
            start++;
        }
    }
    const char *end = place;
    while (!ends_line(*end) && (end - place < QUOTE_REACH_BYTES || continues_character(*end))) {
        end++;
    }
    text_append(text, is_cut ? "    ..." : "    ");
    append_printable(text, start, end);
    text_append(text, ends_line(*end) ? "\n" : "...\n");

    text_append(text, is_cut ? "       " : "    ");
    append_blanks(text, start, place);
    int width =
        count_characters(place, location.length < end - place ? place + location.length : end);
    text_append(text, "^");
    text_repeat(text, '~', width > 1 ? (size_t)width - 1 : 0);
    text_append(text, "\n");
}

Location origin_user_location(Origin origin) {
    Location location = origin.location;
    for (const Call *call = origin.call; call && location.source && location.source->is_built_in;
         call = call->caller) {
        location = call->location;
    }
    return location;
}

const char *source_name(const Source *source) {
    const char *slash = strrchr(source->path, '/');
    return slash ? slash + 1 : source->path;
}
