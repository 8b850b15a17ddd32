/* A call's output and diagnostics as strings. */
#ifndef GFXMC_TEXT_H
#define GFXMC_TEXT_H

#include "gfxmc/common.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { GFXMC_MAX_DIAGNOSTIC = 8192 /* room that gfxmc_format_diagnostic needs */ };

/* Prints a diagnostic as the command does: "file:line:column: error: ...", the source line and a caret, each with
 * its line break. Control characters become '?', and very long parts are cut. Returns the length. */
GFXMC_API size_t gfxmc_format_diagnostic(const gfxmc_diagnostic *diagnostic, bool colour,
                                         char out[GFXMC_MAX_DIAGNOSTIC]);

/* A string that grows, for one thread at a time. Release it with gfxmc_text_free. */
typedef struct gfxmc_text {
    const char *data; /* terminated, and never NULL once a call has been given the text */
    size_t size;
    size_t capacity;    /* 0 while it holds no memory */
    bool out_of_memory; /* the end of the text is missing */
} gfxmc_text;

/* A writer that adds to `text`, which begins all zero. If memory runs out it stops the call, with GFXMC_STOPPED. */
GFXMC_API gfxmc_writer gfxmc_text_writer(gfxmc_text *text);

/* A reporter that adds each diagnostic to `text`, which begins all zero, as gfxmc_format_diagnostic prints it. */
GFXMC_API gfxmc_reporter gfxmc_text_reporter(gfxmc_text *text);

/* Releases the text's memory and leaves it empty, ready for more. */
GFXMC_API void gfxmc_text_free(gfxmc_text *text);

#ifdef __cplusplus
}
#endif

#endif
