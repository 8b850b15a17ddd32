/* The caller's growing string. It outlives any job, so it uses the C library's memory. */
#include "gfxmc/text.h"

#include <stdlib.h>
#include <string.h>

static bool make_room(gfxmc_text *text, size_t more) {
    if (more < text->capacity - text->size)
        return true;
    if (more > SIZE_MAX / 4 - text->size)
        return false;
    size_t capacity = 2 * text->size + more + 1;
    char *data = realloc(text->capacity ? (char *)text->data : NULL, capacity);
    if (data) {
        text->data = data;
        text->capacity = capacity;
    }
    return data;
}

static bool add_piece(void *context, const void *data, size_t size) {
    gfxmc_text *text = context;
    text->out_of_memory = text->out_of_memory || !make_room(text, size);
    if (text->out_of_memory)
        return false;
    char *end = memcpy((char *)text->data + text->size, data, size);
    end[size] = '\0';
    text->size += size;
    return true;
}

static void add_diagnostic(void *context, const gfxmc_diagnostic *diagnostic) {
    char lines[GFXMC_MAX_DIAGNOSTIC];
    add_piece(context, lines, gfxmc_format_diagnostic(diagnostic, false, lines));
}

static gfxmc_text *ready(gfxmc_text *text) {
    if (!text->capacity)
        *text = (gfxmc_text){.data = "", .out_of_memory = text->out_of_memory};
    return text;
}

gfxmc_writer gfxmc_text_writer(gfxmc_text *text) {
    return (gfxmc_writer){add_piece, ready(text)};
}

gfxmc_reporter gfxmc_text_reporter(gfxmc_text *text) {
    return (gfxmc_reporter){add_diagnostic, ready(text)};
}

void gfxmc_text_free(gfxmc_text *text) {
    if (text->capacity)
        free((char *)text->data);
    *text = (gfxmc_text){.data = ""};
}
