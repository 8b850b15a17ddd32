/* Phrases about the ISA that messages and the reference share. */
#ifndef GFXMC_CORE_WORDING_H
#define GFXMC_CORE_WORDING_H

#include "core/message.h"
#include "core/view.h"

/* A bit for each of isa_processors. */
typedef uint64_t ProcessorSet;

/* The processors that meet a condition in some mode. */
ProcessorSet processors_meeting(unsigned generations, unsigned condition);
ProcessorSet processors_with(const Mnemonic *mnemonic);

/* "gfx908, gfx90a and gfx10 to gfx12" */
void say_processors(Message *message, ProcessorSet set);

/* "a VGPR, an SGPR or an inline constant", for an operand of `count` registers. */
void say_expectation(Message *message, const gfxmc_target *target, const Operand *operand);

/* "offset:-4096..4095", "glc" or "scope:SCOPE_CU or SCOPE_SE" */
void say_modifier(Message *message, const gfxmc_target *target, const Operand *modifier);

static inline const char *operand_name(const Operand *operand) {
    return isa_text + (operand->keyword ? isa_keywords[operand->keyword].name : isa_role_names[operand->role]);
}

static inline unsigned operation_of(const Form *form) {
    return isa_instructions[form->instruction].operation;
}

/* ", as dmask, d16 and tfe decide": what the number of an operand's registers follows from. */
const char *count_reason(const Operand *operand);

/* The mnemonic's first form that the target has, or NULL. */
const Form *first_available(const gfxmc_target *target, const Mnemonic *mnemonic);

/* The names or choices of a table that the target has, as far as `most` of them. */
void say_names(Message *message, const gfxmc_target *target, NameTable table, unsigned most);

#endif
