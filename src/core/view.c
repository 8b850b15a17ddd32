#include "core/view.h"

#include "core/image.h"

uint32_t read_scattered(const Operand *operand, const uint32_t *words) {
    uint32_t value = 0;
    for (unsigned i = 0; operand->mask >> i; i++)
        if (operand->bits[i] < BIT_MUST_BE_ZERO)
            value |= bit_at(words, operand->bits[i]) << i;
    return value;
}

unsigned view_halves(const gfxmc_target *target, const gfxmc_instruction *instruction, View halves[2]) {
    halves[0] = view_as(target, instruction, &isa_forms[instruction->form]);
    const Form *second = halves[0].layout->flags & LAYOUT_FIRST ? second_half_of(target, instruction) : NULL;
    if (second)
        halves[1] = view_as(target, instruction, second);
    return second ? 2 : 1;
}

const Operand *find_operand(const View *view, OperandRole role) {
    for (unsigned i = 0; i < view->layout->positional_count; i++)
        if (operand_at(view, i)->role == role)
            return operand_at(view, i);
    return NULL;
}

const Operand *find_modifier(const View *view, Keyword keyword) {
    for (unsigned i = view->layout->positional_count; i < view->layout->operand_count; i++)
        if (operand_at(view, i)->keyword == keyword)
            return operand_at(view, i);
    return NULL;
}

uint32_t modifier_value(const View *view, Keyword keyword) {
    const Operand *modifier = find_modifier(view, keyword);
    return modifier ? read_field(modifier, view->instruction->words) : 0;
}

static unsigned mark_at(const View *view, const Operand *operand, unsigned mark) {
    return bit_at(view->instruction->words, operand->bits[mark]) & (operand->bits[mark] != 0);
}

/* Formats 0 and 1 have eight bits an element, 2 and 3 have six, and 4 has four. The type's count is for eight. */
static unsigned matrix_count(const View *view, const Operand *operand, Keyword mfma_format, Keyword wmma_format) {
    unsigned format = modifier_value(view, has_trait(view->form, TRAIT_WMMA) ? wmma_format : mfma_format);
    return operand->count * (format > 4 ? 8 : 8 - format / 2 * 2) / 8;
}

unsigned count_by_rule(const View *view, const Operand *operand) {
    unsigned count = operand->count;
    switch ((CountRule)operand->count_rule) {
    case COUNT_MASK:
        return view->target->wave_size == 64 || ((operand->mask || operand->flags & OPTION_AS_WRITTEN) &&
                                                 view->instruction->spelling & wide_spelling(operand))
                   ? 2
                   : 1;
    case COUNT_D16:
        count = has_feature(view->target, FEATURE_UNPACKED_D16_VMEM) ? count : (count + 1) / 2;
        return count + mark_at(view, operand, MARK_PLUS);
    case COUNT_PLUS:
        return count + mark_at(view, operand, MARK_PLUS) + mark_at(view, operand, MARK_PLUS + 1);
    case COUNT_TEXELS:
        return texel_registers(view, operand);
    case COUNT_FIRST_MATRIX:
        return matrix_count(view, operand, KEYWORD_CBSZ, KEYWORD_MATRIX_A_FMT);
    case COUNT_SECOND_MATRIX:
        return matrix_count(view, operand, KEYWORD_BLGP, KEYWORD_MATRIX_B_FMT);
    default:
        return count;
    }
}

Register refine_register(const View *view, const Operand *operand, unsigned code) {
    unsigned marks = 0;
    if (view->marked) {
        marks = mark_at(view, operand, MARK_NEG) * GFXMC_NEG | mark_at(view, operand, MARK_ABS) * GFXMC_ABS |
                mark_at(view, operand, MARK_SEXT) * GFXMC_SEXT;
        code -= mark_at(view, operand, MARK_SCALAR) * CODE_VGPR;
    }
    if (operand->flags & OPTION_ODD_ONE_OUT)
        code |= !mark_at(view, operand, MARK_OPPOSITE);
    if (code >= CODE_VGPR && operand->flags & OPTION_HALVES) {
        bool high = operand->bits[MARK_HALF] ? mark_at(view, operand, MARK_HALF) : code & 128;
        marks |= high ? GFXMC_HIGH_HALF : GFXMC_LOW_HALF;
        code &= operand->bits[MARK_HALF] ? ~0U : ~128U;
    }
    if (code >= CODE_VGPR && (operand->flags & OPTION_AGPRS || mark_at(view, operand, MARK_ACC)))
        code += CODE_AGPR - CODE_VGPR;
    unsigned count = operand->count_rule ? count_by_rule(view, operand) : operand->count;
    return (Register){(uint16_t)code, (uint8_t)count, (uint8_t)marks};
}

/* With compr, each register holds two components, and the first two fields serve all four. */
Register read_export(const View *view, unsigned index) {
    const Operand *field = operand_at(view, modifier_value(view, KEYWORD_COMPR) ? (index + 1) / 2 : index);
    unsigned code = field->base + read_field(field, view->instruction->words);
    return (Register){(uint16_t)code,
                      (uint8_t)bit_at(view->instruction->words, operand_at(view, index)->bits[MARK_PLUS]), 0};
}

/* Which two bits of s_set_vgpr_msb extend an operand. */
static unsigned msb_slot(const View *view, unsigned role, bool after_factor) {
    switch (role) {
    case ROLE_SRC0:
    case ROLE_VADDR:
    case ROLE_ADDR:
        return 0;
    case ROLE_SRC1:
        return after_factor ? 2 : 1;
    case ROLE_DATA0:
        return 1;
    case ROLE_SRC2:
    case ROLE_DATA1:
        return 2;
    case ROLE_DATA:
        return effects_of(view->form)->table == TABLE_MUBUF ? 3 : 1;
    case ROLE_SCALE0:
    case ROLE_SCALE1:
        return 4;
    default:
        return 3;
    }
}

unsigned vgpr_bank(const View *view, unsigned role, bool after_factor, unsigned vgpr_msb) {
    return (vgpr_msb >> 2 * msb_slot(view, role, after_factor) & 3) << 8;
}
