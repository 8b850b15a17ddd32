#include "asm/recent_lines.h"

/* The first store is small, since a source of middling size would pay more for touching a large one than it gained. */
enum { SMALL_BITS = 12, LARGE_BITS = 15, STORE_PER_SLOT = 64 };

void renew_lines(Job *job, RecentLines **recent) {
    _Static_assert(((size_t)STORE_PER_SLOT << LARGE_BITS) / sizeof(RecentLine) <= UINT16_MAX + 1, "a place must fit");
    unsigned bits = *recent ? LARGE_BITS : SMALL_BITS;
    size_t head = sizeof(RecentLines) + (sizeof(LineSlot) << bits), capacity = (size_t)STORE_PER_SLOT << bits;
    if (!*recent || (*recent)->capacity != capacity) {
        job_free(job, *recent);
        *recent = job_resize(job, NULL, head + capacity);
    }
    RecentLines *fresh = memset(*recent, 0, head);
    fresh->store = (char *)fresh + head;
    fresh->capacity = capacity;
    fresh->used = sizeof(RecentLine);
    fresh->shift = 32 - bits;
}
