/* The cheapest correct instructions for a read or a write of a hardware register. */
#ifndef GFXMC_LOWER_H
#define GFXMC_LOWER_H

#include "gfxmc/common.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { GFXMC_MAX_LOWERED = 4 /* instructions for one access, with its wait states */ };

/* The selector for `width` bits of the hardware register `id`, from bit `offset` up. */
#define GFXMC_HWREG(id, offset, width) ((uint16_t)((id) | (offset) << 6 | ((width)-1) << 11))

/* What is done with the selected bits. */
typedef enum gfxmc_access_kind {
    GFXMC_SET_TO_CONSTANT, /* `operand` is the value */
    GFXMC_SET_TO_SGPR,     /* `operand` is the SGPR's number, as in gfxmc_operand */
    GFXMC_GET_INTO_SGPR
} gfxmc_access_kind;

/* One llvm.amdgcn.s.setreg or llvm.amdgcn.s.getreg. */
typedef struct gfxmc_access {
    gfxmc_access_kind kind;
    uint16_t selector;
    uint32_t operand;
} gfxmc_access;

/* Gives the instructions for an access, with the wait states that it needs after the `earlier_count` instructions that
 * run just before it, oldest first. Returns how many there are, or 0 after an error. `error` may be NULL. */
GFXMC_API size_t gfxmc_lower_access(const gfxmc_target *target, gfxmc_access access, const gfxmc_instruction *earlier,
                                    size_t earlier_count, gfxmc_instruction out[GFXMC_MAX_LOWERED], gfxmc_error *error);

/* Choices for gfxmc_lower; NULL means all zero. */
typedef struct gfxmc_lower_options {
    bool show_encoding;
    bool requests; /* the input is not IR, but lines such as `setreg hwreg(HW_REG_MODE, 0, 8), 0x55` */
} gfxmc_lower_options;

/* Writes assembly for LLVM IR whose functions only call the two intrinsics and inline asm. */
GFXMC_API gfxmc_status gfxmc_lower(const gfxmc_input *input, const gfxmc_target *target,
                                   const gfxmc_lower_options *options, const gfxmc_writer *writer,
                                   const gfxmc_reporter *reporter);

#ifdef __cplusplus
}
#endif

#endif
