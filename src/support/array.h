/* Arrays that grow inside a job. All start zeroed, and growing one moves its items. */
#ifndef GFXMC_SUPPORT_ARRAY_H
#define GFXMC_SUPPORT_ARRAY_H

#include <string.h>

#include "support/job.h"

#define ARRAY(Type)             \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

void *array_grow(Job *job, void *items, size_t *capacity, size_t count, size_t more, size_t item_size);

/* Makes room for `more` items, and gives the place after the last. `array` is evaluated several times.
 * The unreachable branch tells the static analyser that an array with room has items. */
#define ARRAY_ROOM(job, array, more)                                                                             \
    ((array)->capacity - (array)->count <= (more)                                                                \
         ? (array)->items =                                                                                      \
               array_grow(job, (array)->items, &(array)->capacity, (array)->count, more, sizeof *(array)->items) \
         : ((array)->items ? NULL : (__builtin_unreachable(), NULL)),                                            \
     (array)->items + (array)->count)

/* Adds an item, and gives its address for the caller to fill. */
#define ARRAY_ADD(job, array) ((void)ARRAY_ROOM(job, array, 1), (array)->items + (array)->count++)

typedef ARRAY(char) Buffer;

static inline void buffer_add(Job *job, Buffer *buffer, const void *data, size_t size) {
    if (size)
        memcpy(ARRAY_ROOM(job, buffer, size), data, size);
    buffer->count += size;
}

static inline void buffer_add_text(Job *job, Buffer *buffer, const char *text) {
    buffer_add(job, buffer, text, strlen(text));
}

static inline void buffer_fill(Job *job, Buffer *buffer, int byte, size_t size) {
    memset(ARRAY_ROOM(job, buffer, size), byte, size);
    buffer->count += size;
}

/* Leaves a terminator after the text, which `count` does not include. */
PRINTF_LIKE(3) void buffer_format(Job *job, Buffer *buffer, const char *format, ...);

/* Passes the contents on and empties the buffer. The job ends if the writer refuses. */
void buffer_flush(Job *job, Buffer *buffer, const gfxmc_writer *writer);

/* Sets `index` to the first of `count` for which `test`, an expression in `index`, is true from there on. */
#define FIRST_WHERE(index, count, test)                       \
    do {                                                      \
        size_t low_ = 0, high_ = (count);                     \
        while (((index) = low_ + (high_ - low_) / 2) < high_) \
            if (test)                                         \
                high_ = (index);                              \
            else                                              \
                low_ = (index) + 1;                           \
    } while (0)

/* A little-endian number of up to 8 bytes, at any alignment. */
static inline uint64_t load_little(const void *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

#endif
