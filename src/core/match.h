/* Putting the operands that were written into one form. */
#ifndef GFXMC_CORE_MATCH_H
#define GFXMC_CORE_MATCH_H

#include "core/tokens.h"

/* An instruction in the making. The two halves of a dual instruction share one. */
typedef struct Draft {
    const gfxmc_target *target;
    gfxmc_instruction *instruction;
    bool unchecked;
    Bits pinned; /* bits that have their value, so that another operand may not change them */
    uint64_t literal;
    unsigned literal_size, scalar_count;
    Fixup fixup;
    Problem problem; /* why the form does not fit, or else a warning */
} Draft;

static inline void begin_draft(Draft *draft) {
    *draft->instruction = (gfxmc_instruction){.spelling = SPELT_IN_TEXT};
    draft->pinned = (Bits){{0}};
    draft->literal_size = draft->scalar_count = 0;
    draft->fixup.kind = FIXUP_NONE;
    draft->problem.kind = PROBLEM_NONE;
}

static inline bool is_left_out(const Operand *operand, bool skips_optional) {
    return operand->flags & (skips_optional ? OPTION_UNWRITTEN | OPTION_OPTIONAL : OPTION_UNWRITTEN);
}

static inline bool skips_optional(const Layout *layout, const Operands *operands) {
    return operands->positional_count != layout->written_count;
}

/* With AGPRs among the operands, every vector register has a say in the bit that chooses the file. */
static inline uint32_t ticks_of_circumstances(const gfxmc_target *target, const Operands *operands) {
    return (target->wave_size == 32 ? ITEM_WAVE64 : ITEM_WAVE32) |
           (has_feature(target, FEATURE_VGPR_ALIGN2) ? 0 : ITEM_ALIGNED) | (operands->has_agprs ? 0 : ITEM_FILE);
}

/* The positional operands in the set `unplaced`, then the modifiers, then the operands that depend on them. */
bool place_rest(Draft *draft, const Form *form, const Operands *operands, unsigned unplaced, unsigned left_out);
bool refuse_count(Draft *draft, const Layout *layout, const Operands *operands);

ALWAYS_INLINE bool fit_form(Draft *draft, const Form *form, const Operands *operands) {
    const Layout *layout = &isa_layouts[form->layout];
    bool skips = skips_optional(layout, operands);
    if (UNLIKELY(skips) && operands->positional_count + layout->optional_count != layout->written_count)
        return refuse_count(draft, layout, operands);
    uint32_t *words = draft->instruction->words;
    Bits bits = bits_or(bits_in(words), blank_bits(form));
    memcpy(words, &bits, sizeof bits);

    /* The plain operands come first, in a loop whose branches go the same way whatever they are. */
    const uint16_t *list = operand_list_of(form), *end = list + layout->positional_count;
    const Token *token = operands->positional;
    uint32_t circumstances = ticks_of_circumstances(draft->target, operands);
    unsigned unplaced = 0, left_out = 0, scalar_count = draft->scalar_count;
    for (unsigned bit = 1; list < end; bit *= 2) {
        const Operand *operand = &isa_operands[*list++];
        if (UNLIKELY(is_left_out(operand, skips))) {
            scalar_count += operand->flags & OPTION_READ;
            left_out |= bit;
            continue;
        }
        unsigned field = ((unsigned)token->code - operand->base) >> operand->shift;
        if (LIKELY((token->ticks | operand->ticks | circumstances) == UINT32_MAX && field <= operand->mask)) {
            words[operand->word] |= field << operand->at;
            scalar_count += token->ticks >> SCALAR_TICK_SHIFT & operand->flags & OPTION_READ;
        } else {
            unplaced |= bit;
        }
        token++;
    }
    draft->scalar_count = scalar_count;
    return LIKELY(!(unplaced | operands->modifier_count | (layout->flags & LAYOUT_INSISTS))) ||
           place_rest(draft, form, operands, unplaced, left_out);
}

/* The token that gave an operand of the form, or NULL if the text left it out. */
const Token *token_for(const Form *form, const Operands *operands, const Operand *operand);

#endif
