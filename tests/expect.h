/* An assertion for the tests in C, which no build type turns off. */
#ifndef GFXMC_TESTS_EXPECT_H
#define GFXMC_TESTS_EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition), exit(1)))

#endif
