/* Reading an instruction's bits through its form. Decoding, printing and the rules all look at it this way. */
#ifndef GFXMC_CORE_VIEW_H
#define GFXMC_CORE_VIEW_H

#include <string.h>

#include "core/hints.h"
#include "core/isa.h"

/* gfxmc_instruction.spelling. An image has neither literal nor mask, and keeps its address's size in their bits. */
enum {
    SPELT_LIT = 1,
    SPELT_LIT64 = 2,
    SPELT_NEGATIVE = 4,
    SPELT_WIDE_RESULT = 8, /* a lane mask has two registers, although wave32 is on too */
    SPELT_WIDE_SOURCE = 16,
    SPELT_ADDRESS_SIZE = 31,
    SPELT_LATER_SHIFT =
        5, /* so far up, SPELT_LIT and SPELT_LIT64 are for the operands that share an earlier one's literal */
    SPELT_GIVEN = 64,   /* it had the modifier with OPTION_AS_GIVEN, and so no literal */
    SPELT_QUIRK = 64,   /* it was decoded, and only thanks to core/quirks.h */
    SPELT_IN_TEXT = 128 /* it was parsed, not decoded */
};

typedef struct View {
    const gfxmc_target *target;
    const gfxmc_instruction *instruction;
    const Form *form;
    const Layout *layout;
    const uint16_t *operands;
    CodeTable codes;
    bool marked; /* some mark bit is set */
} View;

/* An operand that has a code. */
typedef struct Register {
    uint16_t code;
    uint8_t count; /* 0 for `off` */
    uint8_t marks; /* GFXMC_NEG and the like */
} Register;

static inline unsigned wide_spelling(const Operand *mask) {
    return mask->flags & OPTION_WRITE ? SPELT_WIDE_RESULT : SPELT_WIDE_SOURCE;
}

static inline Bits bits_in(const void *words) {
    Bits bits;
    memcpy(&bits, words, sizeof bits);
    return bits;
}

/* The form with every operand 0 and every modifier at its default. */
static inline Bits blank_bits(const Form *form) {
    Bits bits = isa_patterns[isa_layouts[form->layout].value];
    bits.half[0] |= opcode_bits(form);
    return bits;
}

/* The bits in which modifiers differ from their defaults, folded. */
static inline uint32_t changed_modifiers(const Layout *layout, const uint32_t *words) {
    Bits bits = bits_in(words), blank = isa_patterns[layout->value];
    Bits changed = {{bits.half[0] ^ blank.half[0], bits.half[1] ^ blank.half[1]}};
    return fold_bits(bits_and(changed, isa_patterns[layout->modifiers]));
}

ALWAYS_INLINE View view_as(const gfxmc_target *target, const gfxmc_instruction *instruction, const Form *form) {
    const Layout *layout = &isa_layouts[form->layout];
    bool marked = bits_any(bits_and(bits_in(instruction->words), isa_patterns[layout->marks]));
    return (View){target, instruction, form, layout, operand_list_of(form), codes_of(generation_of(target)), marked};
}

/* Whether the target would have the form if it used the true16 syntax. */
bool allowed_with_true16(const gfxmc_target *target, const Form *form);

/* Whether the decoder tries the instruction's form first for all words that agree with it in the `known` bits. */
bool is_settled_by(const gfxmc_target *target, const gfxmc_instruction *instruction, Bits known);

/* NULL unless the instruction is dual. */
const Form *second_half_of(const gfxmc_target *target, const gfxmc_instruction *instruction);

/* The instruction's form, then that of its second half if it is dual. Returns how many there are. */
unsigned view_halves(const gfxmc_target *target, const gfxmc_instruction *instruction, View halves[2]);

static inline const Operand *operand_at(const View *view, unsigned index) {
    return &isa_operands[view->operands[index]];
}

static inline const Effects *effects_of(const Form *form) {
    return &isa_effects[isa_instructions[form->instruction].effects];
}

static inline bool has_trait(const Form *form, Trait trait) {
    return effects_of(form)->traits >> trait & 1;
}

static inline bool is_branch(const gfxmc_instruction *instruction) {
    return isa_layouts[isa_forms[instruction->form].layout].flags & LAYOUT_BRANCHES;
}

static inline const char *name_of_form(const Form *form) {
    return isa_text + isa_instructions[form->instruction].name;
}

static inline unsigned bit_at(const uint32_t *words, unsigned at) {
    return words[at / 32] >> at % 32 & 1;
}

uint32_t read_scattered(const Operand *operand, const uint32_t *words);

ALWAYS_INLINE uint32_t read_field(const Operand *operand, const uint32_t *words) {
    if (UNLIKELY(operand->flags & OPTION_SCATTERED))
        return read_scattered(operand, words);
    return words[operand->word] >> operand->at & operand->mask;
}

/* The field as a number, with its sign if it has one. */
static inline int64_t read_number(const Operand *operand, const uint32_t *words) {
    uint32_t value = read_field(operand, words);
    return operand->flags & OPTION_SIGNED && value > operand->mask / 2 ? (int64_t)value - operand->mask - 1 : value;
}

/* The positional operand with this role, or the modifier with this keyword; NULL if there is none. */
const Operand *find_operand(const View *view, OperandRole role);
const Operand *find_modifier(const View *view, Keyword keyword);

/* 0 if the form has no such modifier. */
uint32_t modifier_value(const View *view, Keyword keyword);

unsigned count_by_rule(const View *view, const Operand *operand);
Register refine_register(const View *view, const Operand *operand, unsigned code);

ALWAYS_INLINE Register read_register(const View *view, const Operand *operand) {
    unsigned field = view->instruction->words[operand->word] >> operand->at & operand->mask;
    unsigned code = operand->base + (field << operand->shift);
    if (view->marked | operand->count_rule | (operand->flags & (OPTION_HALVES | OPTION_AGPRS | OPTION_ODD_ONE_OUT)))
        return refine_register(view, operand, code);
    return (Register){(uint16_t)code, operand->count, 0};
}

/* An export's source, by its place among the operands. */
Register read_export(const View *view, unsigned index);

/* What s_set_vgpr_msb adds to the number of a VGPR in this role. `after_factor` if a literal factor precedes it. */
unsigned vgpr_bank(const View *view, unsigned role, bool after_factor, unsigned vgpr_msb);

static inline unsigned class_of(const View *view, Register reg) {
    return reg.count ? code_in(view->codes, reg.code, reg.count > 1 && reg.code < CODE_VGPR)->class : CLASS_OFF;
}

/* The first register that the hardware uses: it ignores the low bits of an SGPR tuple's number. */
static inline unsigned aligned_code(Register reg, unsigned class) {
    return class != CLASS_SGPR ? reg.code : reg.code & ~(reg.count > 2 ? 3U : reg.count - 1U);
}

static inline unsigned literal_size(const View *view) {
    return view->instruction->size - view->layout->size;
}

static inline uint64_t read_literal(const View *view) {
    const uint32_t *words = view->instruction->words + view->layout->size / 4;
    return literal_size(view) == 8 ? words[0] | (uint64_t)words[1] << 32 : words[0];
}

#endif
