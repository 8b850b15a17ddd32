/* The command's heap. In a run of a millisecond or two, page faults take a large share of the time. */
#ifndef GFXMC_CLI_HEAP_H
#define GFXMC_CLI_HEAP_H

#include "support/large.h"

/* Leaves about `size` bytes of huge pages at the heap's top, from which all smaller allocations then come. */
void put_heap_in_huge_pages(Job *job, size_t size);

/* Huge pages for a short run. A long one only reuses what it frees: a virtual machine's host takes idle huge pages
 * back, and they then cost three times as much as small ones. */
void prepare_heap_for_source(Job *job, const char *path);

#endif
