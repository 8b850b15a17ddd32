/* The assembler's state, its cursor and its errors. */
#ifndef GFXMC_ASM_ASSEMBLER_H
#define GFXMC_ASM_ASSEMBLER_H

#include <elf.h>

#include "asm/expression.h"
#include "asm/section.h"
#include "asm/symbol.h"
#include "core/parse.h"
#include "gfxmc/assemble.h"

typedef enum System { SYSTEM_NONE, SYSTEM_AMDHSA, SYSTEM_AMDPAL, SYSTEM_MESA3D } System;

struct Assembler {
    const char *at;        /* the cursor. The text is padded as core/scan.h asks, and lasts for the statement */
    const char *statement; /* where the current statement's first word starts */
    Job *job;
    const gfxmc_assemble_options *options;
    Section *section;

    gfxmc_target target; /* `processor` is NULL until the options or the source name one */
    const char *triple;  /* always four parts: "amdgcn-amd-amdhsa-", "amdgcn-unknown-unknown-" */
    System system;
    unsigned code_object_version;
    struct {
        uint8_t os_abi, abi_version;
        uint32_t flags;
    } header;
    struct Amdgpu *amdgpu; /* the state of the target's directives */

    NameTable names;
    ARRAY(Symbol *) symbols;
    ARRAY(Section *) sections;
};

/* ---- Errors ---- */

/* Reports an error at `at`, in the current text, and abandons the statement: assembly goes on at the line after the
 * cursor. Once the source has ended, `at` is NULL and the whole job ends. */
_Noreturn PRINTF_LIKE(3) void fail_at(Assembler *as, const char *at, const char *format, ...);

/* These return. */
PRINTF_LIKE(4) void report_at(Assembler *as, gfxmc_severity severity, const char *at, const char *format, ...);
PRINTF_LIKE(4) void report(Assembler *as, gfxmc_severity severity, Place place, const char *format, ...);

Place place_of(Assembler *as, const char *at);

/* ---- Reading. The cursor never rests on a blank: each of these skips those after what it reads. ---- */

static inline void move_to(Assembler *as, const char *at) {
    as->at = skip_blanks(at);
}

static inline bool at_end(const Assembler *as) {
    return at_statement_end(as->at);
}

static inline bool accept(Assembler *as, char c) {
    if (*as->at != c)
        return false;
    move_to(as, as->at + 1);
    return true;
}

void expect(Assembler *as, char c);
void expect_end(Assembler *as);

/* A name, plain or in quotes. `what` words the error if there is none: "a symbol name". */
Span parse_name(Assembler *as, const char *what);

/* A string with its escapes replaced. It is terminated, and lasts until the next string is read. */
Span parse_string(Assembler *as);

/* For blocks: skips the rest of the line and any empty ones, up to the next word. False at the end of the text. */
bool next_statement(Assembler *as);

/* ---- The target ---- */

/* Fails unless a processor has been named. */
const gfxmc_target *require_target(Assembler *as);

/* For .amdgcn_target where the options name no processor. The options' features are applied on top. */
void adopt_target(Assembler *as, const gfxmc_target *target, Span triple);

/* Starts .kernel.sgpr_count and its like again from zero. */
void begin_kernel_scope(Assembler *as);

typedef struct RegisterUse {
    uint16_t ends[3]; /* one past the highest register, by gfxmc_operand_kind */
    Place places[3];  /* an instruction that names it */
} RegisterUse;

/* After layout: the registers named from the label `entry` up to the end of its .size, or else up to the next
 * function or global symbol. */
RegisterUse registers_used(Assembler *as, const Symbol *entry);

#endif
