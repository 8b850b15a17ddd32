/* A reference to the instructions, encodings, processors and features, read from the assembler's own tables. */
#ifndef GFXMC_ISA_H
#define GFXMC_ISA_H

#include "gfxmc/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What to write. */
typedef enum gfxmc_isa_topic {
    GFXMC_ISA_ANY,          /* whichever of the others the names call for */
    GFXMC_ISA_INSTRUCTIONS, /* each one's forms, operands, opcodes, features, processors and other names */
    GFXMC_ISA_LIST,         /* one line for each instruction */
    GFXMC_ISA_PROCESSORS,   /* each one's identity, features and limits */
    GFXMC_ISA_FEATURES      /* each one's meaning and processors */
} gfxmc_isa_topic;

/* A question for gfxmc_isa. All zero asks for every processor. */
typedef struct gfxmc_isa_query {
    gfxmc_isa_topic topic;
    const char *const *names; /* names, or shell patterns such as "v_mfma*"; with none, everything */
    size_t name_count;
    const gfxmc_target *target;  /* only what this target has; or NULL */
    const gfxmc_target *without; /* only what this target lacks; or NULL */
    bool json;
} gfxmc_isa_query;

/* Answers a question, which may be NULL. A name that matches nothing is an error. */
GFXMC_API gfxmc_status gfxmc_isa(const gfxmc_isa_query *query, const gfxmc_writer *writer,
                                 const gfxmc_reporter *reporter);

/* Whether the assembler accepts this mnemonic for the target. */
GFXMC_API bool gfxmc_isa_has(const gfxmc_target *target, const char *mnemonic);

/* Writes the bit fields of an instruction, with their values and meanings. The text is assembly, or else the bytes of
 * any number of instructions in hexadecimal, as GFXMC_HEX_PASTED. */
GFXMC_API gfxmc_status gfxmc_explain(const gfxmc_target *target, const char *text, bool json,
                                     const gfxmc_writer *writer, const gfxmc_reporter *reporter);

/* The same for machine code. */
GFXMC_API gfxmc_status gfxmc_explain_code(const gfxmc_target *target, const void *code, size_t size, bool json,
                                          const gfxmc_writer *writer, const gfxmc_reporter *reporter);

#ifdef __cplusplus
}
#endif

#endif
