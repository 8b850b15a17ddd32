/* Places in the source, and messages about them. */
#include <stdarg.h>
#include <stdio.h>

#include "asm/directives.h"
#include "asm/input.h"
#include "asm/lex.h"

enum { MESSAGE_ROOM = 2 * GFXMC_MAX_MESSAGE, CALLS_SHOWN = 20, COLUMN_MASK = (1 << COLUMN_BITS) - 1 };

static Place place_in(Assembler *as, Frame *frame, const char *at);

static const Origin *origin_of(Assembler *as, Frame *frame) {
    Origin *origin = keep(as, sizeof(Origin));
    origin->kind = frame->kind;
    if (frame->kind == FRAME_FILE) {
        origin->file = frame->file;
    } else if (frame->kind == FRAME_MACRO) {
        origin->macro = frame->macro->name;
        origin->body = frame->macro->place;
    }
    if (frame->parent) {
        origin->call = place_in(as, frame->parent, frame->call);
        if (frame->kind == FRAME_REPETITION)
            origin->body = place_in(as, frame->parent, frame->repetition.body);
    }
    return frame->origin = origin;
}

static Place place_in(Assembler *as, Frame *frame, const char *at) {
    const Origin *origin = frame->origin ? frame->origin : origin_of(as, frame);
    if (frame->kind == FRAME_FILE)
        return (Place){origin, (size_t)(at - frame->text)};
    if (!frame->counted) {
        frame->counted = frame->line_start = frame->text;
        frame->line = 0;
    }
    while (at < frame->line_start) {
        for (frame->line_start--; frame->line_start > frame->text && frame->line_start[-1] != '\n';)
            frame->line_start--;
        frame->counted = frame->line_start;
        frame->line--;
    }
    for (const char *next = frame->counted; next < at; frame->counted = ++next) {
        ADVANCE_WHILE(next, 4, ~((c == '\n') | (c == 0)));
        if (next >= at) {
            frame->counted = next;
            break;
        }
        frame->line_start = next + 1;
        frame->line++;
    }
    size_t column = (size_t)(at - frame->line_start);
    return (Place){origin, frame->line << COLUMN_BITS | (column < COLUMN_MASK ? column : 0)};
}

static bool is_current(const Assembler *as, const char *at) {
    return as->reading && (uintptr_t)at >= (uintptr_t)as->frame->text && (uintptr_t)at <= (uintptr_t)as->frame->end;
}

Place place_of(Assembler *as, const char *at) {
    if (!as->reading)
        return (Place){0};
    return place_in(as, as->frame, is_current(as, at) ? at : as->statement);
}

static void follow_marker(const File *file, gfxmc_diagnostic *out) {
    const LineMarker *after = file->markers.items;
    for (size_t count = file->markers.count; count; count /= 2)
        if (after[count / 2].line < out->line) {
            after += count / 2 + 1;
            count--;
        }
    if (after != file->markers.items) {
        out->file = after[-1].name;
        out->line += after[-1].number - after[-1].line - 1;
    }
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
    out->source_line = file->text + start;
    out->source_line_size = (size_t)(end_of_line(out->source_line) - out->source_line);
    column = expanded ? column : (size_t)place.position - start;
    out->column = 1 + (column < out->source_line_size ? column : out->source_line_size);
    follow_marker(file, out);
}

static void report_calls(Assembler *as, const Origin *origin) {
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
        diagnostic.column = 1 + (size_t)(place.position & COLUMN_MASK);
        diagnostic.source_line = at - (diagnostic.column - 1);
        diagnostic.source_line_size = (size_t)(end_of_line(diagnostic.source_line) - diagnostic.source_line);
    }
    job_report(as->job, &diagnostic);
    report_calls(as, place.origin);
    if (place.origin->call.origin) {
        size_t depth = 0;
        for (const Origin *origin = place.origin; origin && depth < CALLS_SHOWN; origin = origin->call.origin)
            depth++;
        spend_work(as, depth * WORK_PER_MESSAGE);
    }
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

/* The code point at `at`, or the byte itself where the text is not UTF-8. */
static unsigned code_point(const char *at) {
    unsigned first = (uint8_t)*at, more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : first >= 0xc2;
    unsigned point = first & (0x3fU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if (((uint8_t)at[i] & 0xc0) != 0x80)
            return first;
        point = point << 6 | ((uint8_t)at[i] & 0x3fU);
    }
    return more ? point : first;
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
            report_at(as, GFXMC_ERROR, at, "U+%04X is %s", code_point(at), describe_character(code_point(at)));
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
