#include "cli/heap.h"

#include <limits.h>
#include <malloc.h>
#include <sys/stat.h>

void put_heap_in_huge_pages(Job *job, size_t size) {
    enum { USUAL_MAPPINGS = 65536 };
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    char *stretch = job_large(job, size + HUGE_PAGE);
    job_resize(job, stretch, -(uintptr_t)stretch % HUGE_PAGE);
    mallopt(M_MMAP_THRESHOLD, (int)(size / 4));
    mallopt(M_MMAP_MAX, USUAL_MAPPINGS);
}

void prepare_heap_for_source(Job *job, const char *path) {
    enum { LARGE_SOURCE = 4 << 20, STRETCH = 16 << 20, LARGEST_REUSED = 5 << 19 };
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size < LARGE_SOURCE) {
        put_heap_in_huge_pages(job, STRETCH);
    } else {
        mallopt(M_TRIM_THRESHOLD, INT_MAX);
        mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED);
    }
}
