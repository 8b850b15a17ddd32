#define _GNU_SOURCE
#include "cli/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/emit.h"

/* Of a longer line, only the part round the caret is shown. */
enum { SHOWN_WIDTH = 240 };

bool wants_colour(bool is_terminal) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return is_terminal && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* A terminal gets each message at once; a file or a pipe gets them in large pieces. */
static bool prepare_stream(void) {
    static char buffer[64 << 10];
    static bool prepared, is_terminal;
    if (!prepared) {
        prepared = true;
        is_terminal = isatty(STDERR_FILENO);
        setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    }
    return is_terminal;
}

static void put(const char *text) {
    fputs_unlocked(text, stderr);
}

/* Control characters from the input must not reach the terminal. */
static void put_printable(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)text[i];
        putc_unlocked((c < ' ' && c != '\t') || c == 127 ? '?' : c, stderr);
    }
}

static void put_position(size_t number) {
    char text[24] = ":";
    *emit_unsigned(text + 1, number) = 0;
    put(number ? text : "");
}

static bool continues_character(char c) {
    return (c & 0xc0) == 0x80;
}

static void put_source_line(const gfxmc_diagnostic *diagnostic, bool colour) {
    const char *line = diagnostic->source_line;
    size_t size = diagnostic->source_line_size, caret = diagnostic->column ? diagnostic->column - 1 : 0;
    size -= size && line[size - 1] == '\r';
    caret = caret < size ? caret : size;
    size_t start = size > SHOWN_WIDTH && caret > SHOWN_WIDTH / 2 ? caret - SHOWN_WIDTH / 2 : 0;
    size_t end = size - start > SHOWN_WIDTH ? start + SHOWN_WIDTH : size;
    while (start < caret && continues_character(line[start]))
        start++;
    while (end < size && end > caret && continues_character(line[end]))
        end--;
    put(start ? "..." : "");
    put_printable(line + start, end - start);
    put(end < size ? "...\n" : "\n");
    if (!diagnostic->column)
        return;
    put(start ? "   " : "");
    for (size_t i = start; i < caret; i++)
        if (!continues_character(line[i]))
            putc_unlocked(line[i] == '\t' ? '\t' : ' ', stderr);
    put(colour ? "\33[1;32m^\33[0m\n" : "^\n");
}

void print_diagnostic(void *context, const gfxmc_diagnostic *diagnostic) {
    static const char labels[][2][32] = {
        [GFXMC_ERROR] = {": error: ", ": \33[31merror: \33[0;1m"},
        [GFXMC_WARNING] = {": warning: ", ": \33[35mwarning: \33[0;1m"},
        [GFXMC_NOTE] = {": note: ", ": \33[36mnote: \33[0m"},
    };
    (void)context;
    flockfile(stderr);
    bool is_terminal = prepare_stream(), colour = is_terminal && wants_colour(true);
    const char *file = diagnostic->file ? diagnostic->file : "gfxmc";
    put(colour ? "\33[1m" : "");
    put_printable(file, strlen(file));
    put_position(diagnostic->line);
    put_position(diagnostic->line ? diagnostic->column : 0);
    put(labels[diagnostic->severity][colour]);
    put_printable(diagnostic->message, strlen(diagnostic->message));
    put(colour ? "\33[0m\n" : "\n");
    if (diagnostic->source_line)
        put_source_line(diagnostic, colour);
    if (is_terminal)
        fflush(stderr);
    funlockfile(stderr);
}
