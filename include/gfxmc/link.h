/* Linking relocatable objects and archives into a code object that the GPU's loader accepts. */
#ifndef GFXMC_LINK_H
#define GFXMC_LINK_H

#include "gfxmc/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How the note that identifies a build is filled. As in ld.lld, a digest's name gives only the size of the hash. */
typedef enum gfxmc_build_id {
    GFXMC_BUILD_ID_NONE,
    GFXMC_BUILD_ID_FAST, /* 8 bytes */
    GFXMC_BUILD_ID_MD5,  /* 16 bytes */
    GFXMC_BUILD_ID_SHA1, /* 20 bytes */
    GFXMC_BUILD_ID_GIVEN /* `build_id_bytes` */
} gfxmc_build_id;

/* Choices for gfxmc_link; NULL means all zero. */
typedef struct gfxmc_link_options {
    bool no_undefined;         /* a symbol that no input defines is an error, not left to the loader */
    bool symbolic;             /* references to a global symbol bind to its definition here */
    bool gc_sections;          /* drop the sections that no exported symbol reaches */
    bool strip_debug;          /* leave out debug sections */
    bool strip_all;            /* leave out the symbol table too */
    const bool *whole_archive; /* for each input: link every member, needed or not; or NULL */
    const char *soname;        /* or NULL */
    gfxmc_build_id build_id;
    const void *build_id_bytes;
    size_t build_id_size;
} gfxmc_link_options;

/* Links the inputs, in order. `out` stays empty on failure. */
GFXMC_API gfxmc_status gfxmc_link(const gfxmc_input *inputs, size_t count, const gfxmc_link_options *options,
                                  const gfxmc_reporter *reporter, gfxmc_bytes *out);

/* The same, piece by piece, which takes less time and memory. A failure may come after some pieces. */
GFXMC_API gfxmc_status gfxmc_link_to(const gfxmc_input *inputs, size_t count, const gfxmc_link_options *options,
                                     const gfxmc_reporter *reporter, const gfxmc_writer *out);

#ifdef __cplusplus
}
#endif

#endif
