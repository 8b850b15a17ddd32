/* Colour for a terminal. It is added to the finished lines, so that plain output pays nothing for it. */
#include "dis/source.h"

static const char label_colour[] = "\33[32m", directive_colour[] = "\33[35m", mnemonic_colour[] = "\33[1m",
                  comment_colour[] = "\33[2m", no_colour[] = "\33[0m";

typedef struct Painter {
    const gfxmc_writer *plain;
    bool is_sound;
    size_t count;
    char buffer[8 << 10];
} Painter;

static void flush(Painter *painter) {
    painter->is_sound =
        painter->is_sound && painter->plain->write(painter->plain->context, painter->buffer, painter->count);
    painter->count = 0;
}

static void put(Painter *painter, const char *text, const char *end) {
    for (; text < end; text++) {
        if (painter->count == sizeof painter->buffer)
            flush(painter);
        painter->buffer[painter->count++] = *text;
    }
}

static const char *paint(Painter *painter, const char *colour, const char *text, const char *end) {
    if (text < end) {
        put(painter, colour, colour + strlen(colour));
        put(painter, text, end);
        put(painter, no_colour, no_colour + sizeof no_colour - 1);
    }
    return end;
}

/* The first of `stops` outside quotes, or else `end`. */
static const char *find_unquoted(const char *at, const char *end, const char *stops) {
    for (bool quoted = false; at < end && (quoted || !strchr(stops, *at)); at++) {
        quoted ^= *at == '"';
        at += *at == '\\' && at + 1 < end;
    }
    return at;
}

/* Statements start with a tab and labels in the first column. The keys of metadata come out as labels. */
static void paint_line(Painter *painter, const char *at, const char *end) {
    const char *comment = find_unquoted(at, end, ";"), *word = find_unquoted(at, comment, ":\t");
    if (word < comment && *word == ':')
        at = paint(painter, label_colour, at, word + 1);
    if (at < comment && *at == '\t') {
        for (word = at; word < comment && *word == '\t';)
            word++;
        put(painter, at, word);
        at = paint(painter, word < comment && *word == '.' ? directive_colour : mnemonic_colour, word,
                   find_unquoted(word, comment, " "));
    }
    put(painter, at, comment);
    paint(painter, comment_colour, comment, end);
}

static bool write_in_colour(void *context, const void *data, size_t size) {
    Painter painter = {.plain = context, .is_sound = true};
    for (const char *at = data, *end = at + size, *line_end; at < end; at = line_end + (line_end < end)) {
        line_end = memchr(at, '\n', (size_t)(end - at));
        line_end = line_end ? line_end : end;
        paint_line(&painter, at, line_end);
        put(&painter, line_end, line_end + (line_end < end));
    }
    flush(&painter);
    return painter.is_sound;
}

gfxmc_writer colouring_writer(const gfxmc_writer *plain) {
    return (gfxmc_writer){write_in_colour, (void *)plain};
}
