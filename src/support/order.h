/* Sorting. A comparison of several keys reads `COMPARE(a->x, b->x) ?: COMPARE(a->y, b->y)`. */
#ifndef GFXMC_SUPPORT_ORDER_H
#define GFXMC_SUPPORT_ORDER_H

#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Sorts an ARRAY. An empty one has no items, which qsort must not be given. */
#define SORT(array, compare) \
    ((array).count ? qsort((void *)(array).items, (array).count, sizeof *(array).items, compare) : (void)0)

#endif
