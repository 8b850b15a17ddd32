/* Listing a binary as llvm-objdump does: its code, sections, symbols, relocations and bytes. */
#ifndef GFXMC_LISTING_H
#define GFXMC_LISTING_H

#include "gfxmc/binary.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Some names. */
typedef struct gfxmc_names {
    const char *const *items;
    size_t count;
} gfxmc_names;

/* What gfxmc_list shows, with llvm-objdump's flag for each; NULL means the code. */
typedef struct gfxmc_listing_options {
    bool code;                /* -d */
    bool all_sections;        /* -D: read every section as code */
    bool section_headers;     /* -h */
    bool symbols;             /* -t */
    bool dynamic_symbols;     /* -T */
    bool relocations;         /* -r */
    bool dynamic_relocations; /* -R */
    bool contents;            /* -s */

    bool demangle;           /* -C */
    bool label_branches;     /* --symbolize-operands */
    bool no_leading_address; /* --no-leading-addr */
    bool show_zeros;         /* -z */
    bool show_all_symbols;   /* --show-all-symbols */

    gfxmc_names only_sections, only_symbols; /* -j and --disassemble-symbols; none means all */
    uint64_t start_address, stop_address;    /* a stop of 0 means the end */
    gfxmc_names features;                    /* --mattr, each as "+wavefrontsize64" or "-real-true16" */

    /* A lone code object is read as `walk.processor`, whatever its header says; in other binaries that chooses. */
    gfxmc_walk_options walk;
} gfxmc_listing_options;

/* Writes the listing of each code object in the binary. */
GFXMC_API gfxmc_status gfxmc_list(const gfxmc_input *binary, const gfxmc_listing_options *options,
                                  const gfxmc_writer *writer, const gfxmc_reporter *reporter);

#ifdef __cplusplus
}
#endif

#endif
