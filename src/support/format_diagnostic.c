/* The text of a diagnostic. */
#include "core/emit.h"
#include "gfxmc/text.h"
#include "support/utf8.h"

/* Of a longer source line, only the part round the caret is shown. */
enum { SHOWN_FILE = 4096, SHOWN_MESSAGE = 3072, SHOWN_WIDTH = 240, PUNCTUATION = 192 };

_Static_assert(SHOWN_FILE + SHOWN_MESSAGE + 2 * SHOWN_WIDTH + PUNCTUATION + EMIT_SLACK <= GFXMC_MAX_DIAGNOSTIC,
               "every diagnostic fits");

/* Control characters from the input must not reach a terminal. */
static char *put_printable(char *out, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        unsigned char c = (unsigned char)text[i];
        *out++ = (char)((c < ' ' && c != '\t') || c == 127 ? '?' : c);
    }
    return out;
}

static char *put_at_most(char *out, const char *text, size_t limit) {
    size_t size = strnlen(text, limit);
    return stpcpy(put_printable(out, text, size), text[size] ? "..." : "");
}

static char *put_position(char *out, size_t number) {
    return number ? emit_unsigned(EMIT(out, ":"), number) : out;
}

static char *put_source_line(char *out, const gfxmc_diagnostic *diagnostic, bool colour) {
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
    out = put_printable(stpcpy(out, start ? "..." : ""), line + start, end - start);
    out = stpcpy(out, end < size ? "...\n" : "\n");
    if (!diagnostic->column)
        return out;
    out = stpcpy(out, start ? "   " : "");
    for (size_t i = start; i < caret; i++)
        if (!continues_character(line[i]))
            *out++ = line[i] == '\t' ? '\t' : ' ';
    return stpcpy(out, colour ? "\33[1;32m^\33[0m\n" : "^\n");
}

size_t gfxmc_format_diagnostic(const gfxmc_diagnostic *diagnostic, bool colour, char out[GFXMC_MAX_DIAGNOSTIC]) {
    static const char labels[][2][32] = {
        [GFXMC_ERROR] = {": error: ", ": \33[31merror: \33[0;1m"},
        [GFXMC_WARNING] = {": warning: ", ": \33[35mwarning: \33[0;1m"},
        [GFXMC_NOTE] = {": note: ", ": \33[36mnote: \33[0m"},
    };
    char *end = stpcpy(out, colour ? "\33[1m" : "");
    end = put_at_most(end, diagnostic->file ? diagnostic->file : "gfxmc", SHOWN_FILE);
    end = put_position(end, diagnostic->line);
    end = put_position(end, diagnostic->line ? diagnostic->column : 0);
    end = stpcpy(end, labels[diagnostic->severity][colour]);
    end = put_at_most(end, diagnostic->message, SHOWN_MESSAGE);
    end = stpcpy(end, colour ? "\33[0m\n" : "\n");
    return (size_t)((diagnostic->source_line ? put_source_line(end, diagnostic, colour) : end) - out);
}
