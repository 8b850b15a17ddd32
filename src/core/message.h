/* Building a message in a fixed buffer, with the nearest names for a misspelt word. */
#ifndef GFXMC_CORE_MESSAGE_H
#define GFXMC_CORE_MESSAGE_H

#include "gfxmc/core.h"

typedef struct Message {
    char *text;
    size_t size;
} Message;

Message begin_message(char text[GFXMC_MAX_MESSAGE]);

/* Appends to the message, as far as it fits. */
__attribute__((format(printf, 2, 3))) void say(Message *message, const char *format, ...);

/* How much of the user's text a message repeats, for "%.*s". */
static inline int quoted_size(size_t size) {
    return size < 80 ? (int)size : 80;
}

/* What comes before item `index` of `count` in "a, b or c". */
const char *list_separator(size_t index, size_t count, const char *last);

enum { MAX_SUGGESTIONS = 3 };

/* Set `word` and `size`, zero the rest, and offer every known name to consider_name. */
typedef struct Suggestions {
    const char *word;
    size_t size;
    const char *names[MAX_SUGGESTIONS];
    unsigned count, distance; /* set `distance` for a limit of your own */
    uint64_t letters;         /* of the word, once they are needed */
} Suggestions;

/* A quick test that no near name fails. */
bool may_be_near(Suggestions *suggestions, const char *name, size_t size);

void consider_name(Suggestions *suggestions, const char *name);

/* Appends "; did you mean ...?" if any name was near. */
void say_suggestions(Message *message, const Suggestions *suggestions);

#endif
