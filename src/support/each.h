/* Looping over an ARRAY, with a pointer to each item. The array must not grow meanwhile. */
#ifndef GFXMC_SUPPORT_EACH_H
#define GFXMC_SUPPORT_EACH_H

#define EACH(item, array) \
    for (__typeof__(*(array).items) *(item) = (array).items; (item) && (item) < (array).items + (array).count; (item)++)

#endif
