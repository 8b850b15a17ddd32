/* Places in the source, and messages about them. */
#include <stdarg.h>
#include <stdio.h>

#include "asm/directives.h"
#include "asm/input.h"
#include "asm/lex.h"
#include "support/utf8.h"

enum { MESSAGE_ROOM = 2 * GFXMC_MAX_MESSAGE, CALLS_SHOWN = 20, COLUMN_MASK = (1 << COLUMN_BITS) - 1 };

static bool begins_line(const char *at) {
    return at[-1] == '\n' || (at[-1] == '\r' && at[0] != '\n');
}

/* Moves the frame's count of lines to the line of `at`. Places are mostly asked for in order. */
static void count_lines(Frame *frame, const char *at) {
    if (!frame->counted) {
        frame->counted = frame->line_start = frame->text;
        frame->line = 0;
    }
    while (at < frame->line_start) {
        for (frame->line_start--; frame->line_start > frame->text && !begins_line(frame->line_start);)
            frame->line_start--;
        frame->counted = frame->line_start;
        frame->line--;
    }
    while (frame->counted < at && (frame->counted = end_of_line(frame->counted)) < at)
        if (begins_line(++frame->counted)) {
            frame->line_start = frame->counted;
            frame->line++;
        }
}

/* The frame has its origin. */
static Place place_in(Frame *frame, const char *at) {
    if (frame->kind == FRAME_FILE)
        return (Place){frame->origin, (size_t)(at - frame->text)};
    count_lines(frame, at);
    size_t column = (size_t)(at - frame->line_start);
    return (Place){frame->origin, frame->line << COLUMN_BITS | (column < COLUMN_MASK ? column : 0)};
}

static const Origin *new_origin(Assembler *as, const Frame *frame) {
    Origin *origin = keep(as, sizeof(Origin));
    origin->kind = frame->kind;
    if (frame->kind == FRAME_FILE) {
        origin->file = frame->file;
    } else if (frame->kind == FRAME_MACRO) {
        origin->macro = frame->macro->name;
        origin->body = frame->macro->place;
    }
    if (frame->parent) {
        origin->call = place_in(frame->parent, frame->call);
        if (frame->kind == FRAME_REPETITION)
            origin->body = place_in(frame->parent, frame->repetition.body);
    }
    return origin;
}

/* From the outermost frame that has none, to the current one. */
static void add_origins(Assembler *as) {
    Frame *frame = as->frame;
    while (frame->parent && !frame->parent->origin)
        frame = frame->parent;
    for (; !as->frame->origin; frame = frame->child)
        frame->origin = new_origin(as, frame);
}

static bool is_current(const Assembler *as, const char *at) {
    return as->reading && (uintptr_t)at >= (uintptr_t)as->frame->text && (uintptr_t)at <= (uintptr_t)as->frame->end;
}

Place place_of(Assembler *as, const char *at) {
    if (!as->reading)
        return (Place){0};
    if (!as->frame->origin)
        add_origins(as);
    return place_in(as->frame, is_current(as, at) ? at : as->statement);
}

static void follow_marker(const File *file, gfxmc_diagnostic *out) {
    size_t after;
    FIRST_WHERE(after, file->markers.count, file->markers.items[after].line >= out->line);
    if (after) {
        const LineMarker *marker = &file->markers.items[after - 1];
        out->file = marker->name;
        out->line += marker->number - marker->line - 1;
    }
}

/* From the start of the next line, so that many messages about one long line do not each search it. */
static const char *end_of_numbered_line(const File *file, size_t line) {
    if (line == file->line_starts.count)
        return file->text + file->size;
    const char *start = file->text + file->line_starts.items[line - 1];
    const char *end = file->text + file->line_starts.items[line] - 1;
    return end - (end > start && end[-1] == '\r');
}

static void show_line(gfxmc_diagnostic *out, const char *start, const char *end, size_t column) {
    out->source_line = start;
    out->source_line_size = (size_t)(end - start);
    out->column = 1 + (column < out->source_line_size ? column : out->source_line_size);
}

/* Fills in the file, line and column. A line of an expansion is given as the line of the body that made it. */
static void locate(Assembler *as, Place place, gfxmc_diagnostic *out) {
    size_t lines_down = 0, column = (size_t)(place.position & COLUMN_MASK);
    bool expanded = place.origin->kind != FRAME_FILE;
    for (; place.origin->kind != FRAME_FILE; place = place.origin->body)
        lines_down += (size_t)(place.position >> COLUMN_BITS);
    File *file = place.origin->file;
    size_t line = line_number(as, file, (size_t)place.position) + lines_down;
    out->file = file->input.name;
    out->line = line < file->line_starts.count ? line : file->line_starts.count;
    size_t start = file->line_starts.items[out->line - 1];
    show_line(out, file->text + start, end_of_numbered_line(file, out->line),
              expanded ? column : (size_t)place.position - start);
    follow_marker(file, out);
}

/* Returns how many there are. */
static size_t report_calls(Assembler *as, const Origin *origin) {
    size_t depth = 0;
    for (const Origin *outer = origin; outer->call.origin; outer = outer->call.origin)
        depth++;
    for (size_t level = 0; level < depth; level++, origin = origin->call.origin) {
        char message[MESSAGE_ROOM];
        bool hidden = depth > CALLS_SHOWN && level >= CALLS_SHOWN / 2 && level < depth - CALLS_SHOWN / 2;
        if (hidden && level != CALLS_SHOWN / 2)
            continue;
        if (hidden)
            snprintf(message, sizeof message, "and so on, through %zu levels", depth - CALLS_SHOWN);
        else if (origin->kind == FRAME_MACRO)
            snprintf(message, sizeof message, "in macro '%.*s', called here", QUOTED(name_span(origin->macro)));
        else
            snprintf(message, sizeof message,
                     origin->kind == FRAME_FILE ? "in the file included here" : "in this repetition");
        gfxmc_diagnostic note = {.severity = GFXMC_NOTE, .message = message};
        locate(as, origin->call, &note);
        job_report(as->job, &note);
    }
    return depth;
}

/* While an expansion is still at hand, `at` points into it, and the line is shown with the arguments put in. */
static void deliver(Assembler *as, gfxmc_severity severity, Place place, const char *at, const char *message) {
    if (severity == GFXMC_WARNING && as->options->no_warnings)
        return;
    if (severity == GFXMC_WARNING && as->options->fatal_warnings)
        severity = GFXMC_ERROR;
    gfxmc_diagnostic diagnostic = {.severity = severity, .message = message};
    if (!place.origin) {
        const Frame *frame = as->frame;
        while (frame && frame->parent)
            frame = frame->parent;
        diagnostic.file = frame ? frame->file->input.name : NULL;
        job_report(as->job, &diagnostic);
        return;
    }
    locate(as, place, &diagnostic);
    if (place.origin->kind != FRAME_FILE && is_current(as, at)) {
        Frame *frame = as->frame;
        count_lines(frame, at);
        show_line(&diagnostic, frame->line_start, end_of_line(frame->counted), (size_t)(at - frame->line_start));
    }
    job_report(as->job, &diagnostic);
    size_t calls = report_calls(as, place.origin);
    if (calls)
        spend_work(as, (uint64_t)(calls < CALLS_SHOWN ? calls + 1 : CALLS_SHOWN) * WORK_PER_MESSAGE);
}

#define FORMAT_MESSAGE(message, format)                  \
    char message[MESSAGE_ROOM];                          \
    va_list arguments;                                   \
    va_start(arguments, format);                         \
    vsnprintf(message, MESSAGE_ROOM, format, arguments); \
    va_end(arguments)

void report(Assembler *as, gfxmc_severity severity, Place place, const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    deliver(as, severity, place, NULL, message);
}

void report_at(Assembler *as, gfxmc_severity severity, const char *at, const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    deliver(as, severity, place_of(as, at), at, message);
}

void give_up(Assembler *as, const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    as->work_left = as->memory_left = INT64_MAX;
    deliver(as, GFXMC_ERROR, place_of(as, as->statement), as->statement, message);
    job_abandon(as->job, GFXMC_FAILED);
}

static const char *describe_character(unsigned point) {
    if (point == 0xa0 || point == 0x202f)
        return "a no-break space; write a plain space";
    if ((point >= 0x2000 && point <= 0x200a) || point == 0x3000)
        return "a typographic space; write a plain space";
    if (point == 0xfeff || (point >= 0x200b && point <= 0x200f))
        return "an invisible character; delete it";
    if (point == 0x2212 || (point >= 0x2010 && point <= 0x2015))
        return "a typographic dash; write a plain '-'";
    if (point >= 0x2018 && point <= 0x201f)
        return "a typographic quote; write a plain one";
    return "a character that only strings and comments may hold";
}

/* A character that the writer may not even see, or a comment that never ends, explains a failure better than what
 * the reader expected in its place. */
static bool report_hidden_cause(Assembler *as, const char *failure) {
    const char *at = failure < as->statement || end_of_statement(as->statement) < failure ? failure : as->statement;
    for (; !at_statement_end(at); at = skip_quoted(at)) {
        uint8_t c = (uint8_t)*at;
        if (c >= 0x7f || (c < ' ' && c != '\t')) {
            unsigned point = read_character(at, SIZE_MAX).code;
            report_at(as, GFXMC_ERROR, at, "U+%04X is %s", point, describe_character(point));
            return true;
        }
        if (c == '/' && at[1] == '*' && !strstr(at + 2, "*/")) {
            report_at(as, GFXMC_ERROR, at, "this comment has no closing */");
            return true;
        }
    }
    return false;
}

void fail_at(Assembler *as, const char *at, const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    if (!is_current(as, at) || !report_hidden_cause(as, at))
        deliver(as, GFXMC_ERROR, place_of(as, at), at, message);
    if (!as->reading)
        job_abandon(as->job, GFXMC_FAILED);
    longjmp(as->recovery, 1);
}
