#include "support/large.h"

#include <sys/mman.h>

void *job_large(Job *job, size_t size) {
    char *memory = job_resize(job, NULL, size);
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise(memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}
