/* How much an input may ask for. docs/limits.md lists these, and those of single formats. */
#ifndef GFXMC_SUPPORT_LIMITS_H
#define GFXMC_SUPPORT_LIMITS_H

/* A fuzzer must reach each budget in a moment, so that a slow input shows work that no budget counts. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { IS_FUZZED = 1, BUDGET_SHIFT = 8 };
#else
enum { IS_FUZZED = 0, BUDGET_SHIFT = 0 };
#endif

/* Source */
enum {
    MAX_NESTING = 1000,                    /* of macros, repetitions and includes */
    MAX_BRACKETS = 500,                    /* with unary operators and steps to a tighter operator; each takes stack */
    MAX_EXPRESSION_DEPTH = 2000,           /* of the part of an expression that waits for symbols */
    MAX_WORK = 1000000000 >> BUDGET_SHIFT, /* about one unit for each byte that macros, repetitions and includes give */
    MAX_MEMORY = 512 << 20 >> BUDGET_SHIFT, /* for sections, symbols and expressions */
    ALLOWANCE_PER_BYTE = 64,                /* each byte of a source file adds this much to the last two */
    MAX_FILES = 20000,                      /* pairs of a name in .include or .incbin and the file that holds it */
    MAX_LAYOUT_PASSES = 1000,
    MAX_DWARF_FILE = 1 << 20 >> BUDGET_SHIFT
};

/* Binaries */
enum {
    MAX_WRAPPINGS = 4,                            /* archives and bundles within one another */
    MAX_DECOMPRESSED = 64 << 20 >> BUDGET_SHIFT,  /* in all */
    DECOMPRESSED_PER_BYTE = 1000 >> BUDGET_SHIFT, /* each byte of the input adds this much */
    MAX_NAME_BYTES = 16 << 20 >> BUDGET_SHIFT,    /* of a table's symbols or sections, which may share their letters */
    NAME_BYTES_PER_BYTE = 8,                      /* each byte of the file adds this much */
    MAX_PADDING = 256 << 20 >> BUDGET_SHIFT       /* in the linker's output */
};

/* One kernel or function in the checker */
enum {
    MAX_ROUTINE = 32 << 20 >> BUDGET_SHIFT,
    MAX_FINDINGS = 250000 >> BUDGET_SHIFT,
    MAX_FLIGHT_MEMORY = 512 << 20 >> BUDGET_SHIFT, /* for what is in flight where blocks begin */
    MAX_FLIGHT_WORK = 500000000 >> BUDGET_SHIFT /* one unit for each operand in flight, each time a block is entered */
};

/* The findings of one call, in bytes. */
enum { MAX_RECORDS = 256 << 20 >> BUDGET_SHIFT };

#endif
