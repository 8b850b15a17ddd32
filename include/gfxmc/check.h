/* The checker: missing waits, hazards and other faults that assemble cleanly and corrupt a kernel. */
#ifndef GFXMC_CHECK_H
#define GFXMC_CHECK_H

#include "gfxmc/assemble.h"
#include "gfxmc/binary.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One thing that the checker looks for. */
typedef struct gfxmc_rule {
    const char *name; /* such as "missing-wait" */
    const char *meaning;
    gfxmc_severity severity;
} gfxmc_rule;

/* Fills `out` with the rule at `index`. False past the last. */
GFXMC_API bool gfxmc_rule_at(size_t index, gfxmc_rule *out);

/* One fault. It lasts until the callback returns. */
typedef struct gfxmc_finding {
    const char *rule;
    const char *file;                    /* the source, or the code object */
    const char *kernel;                  /* or the function; for code outside any, its section */
    uint64_t offset;                     /* of the instruction, from the start of `kernel` */
    const char *fix;                     /* the instructions to insert before it, one on a line; or NULL */
    const gfxmc_diagnostic *diagnostics; /* the error or warning, and then its notes */
    size_t diagnostic_count;
} gfxmc_finding;

/* Takes one finding, and returns false to stop the check. */
typedef bool gfxmc_finding_visitor(void *context, const gfxmc_finding *finding);

/* Choices for gfxmc_check; NULL means all zero. */
typedef struct gfxmc_check_options {
    gfxmc_walk_options walk;              /* for a binary */
    const gfxmc_assemble_options *source; /* for source; may be NULL. Its `output` and `reporter` are not used */
    const char *kernel;                   /* only the functions that match this shell pattern; or NULL */
    const char *const *allowed;           /* names of rules to silence, or shell patterns; NULL ends the list */

    /* Findings go to these two, on the calling thread. If neither is given, they go to the reporter. */
    gfxmc_finding_visitor *visit;
    void *context;
    gfxmc_writer json; /* gets one document */
} gfxmc_check_options;

/* Checks source or any binary. Gives GFXMC_FAILED if a finding is an error, or if the input cannot be read. */
GFXMC_API gfxmc_status gfxmc_check(const gfxmc_input *input, const gfxmc_check_options *options,
                                   const gfxmc_reporter *reporter);

#ifdef __cplusplus
}
#endif

#endif
