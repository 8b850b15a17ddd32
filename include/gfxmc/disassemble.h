/* The disassembler: a binary or raw code to source that the assembler turns back into the same thing. */
#ifndef GFXMC_DISASSEMBLE_H
#define GFXMC_DISASSEMBLE_H

#include "gfxmc/binary.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the input is. */
typedef enum gfxmc_input_kind {
    GFXMC_INPUT_ANY, /* a binary if it begins as one; else hexadecimal if it is text; else raw code */
    GFXMC_INPUT_RAW,
    GFXMC_INPUT_HEX /* bytes and 32-bit words, as in "0x00,0x00,0x81,0xbf" or "BF810000" */
} gfxmc_input_kind;

/* Choices for gfxmc_disassemble; NULL means all zero. */
typedef struct gfxmc_disassemble_options {
    gfxmc_input_kind input;
    gfxmc_walk_options walk;     /* raw code and hexadecimal need its `processor` */
    const char *const *features; /* "+name" or "-name", applied to the target; NULL ends the list */
    const char *kernel;          /* only the functions that match this shell pattern, and what they use; or NULL */
    size_t object;               /* only this one of the chosen code objects, counting from 1; or 0 */
    bool portable;               /* use nothing that LLVM's assembler lacks */
    bool addresses, bytes;       /* show these in a comment after each instruction */
    bool live;                   /* and the VGPRs, AGPRs and SGPRs that are live before it */
    bool graph;                  /* write no source, but each function's control-flow graph in Graphviz DOT */
    bool colour;                 /* for a terminal */
} gfxmc_disassemble_options;

/* Writes the source of each code object, one after another. */
GFXMC_API gfxmc_status gfxmc_disassemble(const gfxmc_input *input, const gfxmc_disassemble_options *options,
                                         const gfxmc_writer *out, const gfxmc_reporter *reporter);

#ifdef __cplusplus
}
#endif

#endif
