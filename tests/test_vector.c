/* The portable form of core/vector.h, which a build for x86 never uses, gives what the vector instruction gives. */
#include <stdio.h>
#include <stdlib.h>

#undef __SSE2__
#include "core/vector.h"

int main(void) {
    enum { CASES = 1 << sizeof(Vector) };
    unsigned failed = 0;
    for (unsigned bits = 0; bits < CASES; bits++) {
        Vector vector;
        for (size_t i = 0; i < sizeof vector; i++)
            vector[i] = bits >> i & 1 ? 'x' : 0;
        failed += match_bits(vector == 'x') != bits || is_zero(vector) != !bits;
    }
    printf("%u passed, %u failed\n", CASES - failed, failed);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
