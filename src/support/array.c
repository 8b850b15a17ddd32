#include "support/array.h"

#include <stdarg.h>
#include <stdio.h>

void *array_grow(Job *job, void *items, size_t *capacity, size_t count, size_t more, size_t item_size) {
    if (more > SIZE_MAX / 4 / item_size - count)
        job_abandon(job, GFXMC_NO_MEMORY);
    size_t needed = count + more + 1, doubled = *capacity ? *capacity * 2 : 16;
    *capacity = needed > doubled ? needed : doubled;
    return job_resize(job, items, *capacity * item_size);
}

void buffer_format(Job *job, Buffer *buffer, const char *format, ...) {
    for (size_t room = 128;;) {
        char *end = ARRAY_ROOM(job, buffer, room);
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(end, room, format, arguments);
        va_end(arguments);
        if (length < 0)
            job_abandon(job, GFXMC_NO_MEMORY);
        if ((size_t)length < room) {
            buffer->count += (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

void buffer_flush(Job *job, Buffer *buffer, const gfxmc_writer *writer) {
    if (buffer->count && !writer->write(writer->context, buffer->items, buffer->count))
        job_abandon(job, GFXMC_STOPPED);
    buffer->count = 0;
}
