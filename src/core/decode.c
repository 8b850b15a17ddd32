/* From bytes to an instruction: two look-ups give a few candidate forms, and the first that fits is taken.
 * A glance at its operands mostly shows that they are valid. Where it does not, their rules decide. */
#include "core/image.h"
#include "core/names.h"
#include "core/quirks.h"

typedef enum Tolerance {
    STRICT,
    WITH_TRUE16, /* the bits name the high half of a register, which only the true16 syntax can say */
    WITH_QUIRKS, /* in place of that, the registers of core/quirks.h */
    LENIENT      /* true16, and anything in unused bits */
} Tolerance;

ALWAYS_INLINE const uint16_t *candidates_for(const gfxmc_target *target, unsigned root_index, uint32_t word) {
    uint32_t root = isa_decode_roots[generation_of(target)][root_index];
    unsigned key = word >> (root >> KEY_BITS & 31) & root & ((1U << KEY_BITS) - 1);
    return isa_candidates + isa_buckets[(root >> 16) + key];
}

static bool tuple_is_whole(const View *view, Register reg, unsigned class) {
    if (class & VECTOR_REGISTERS)
        return reg.code % 256 + reg.count <= 256 || has_feature(view->target, FEATURE_1024_ADDRESSABLE_VGPRS);
    if (class != CLASS_SGPR)
        return class & (CLASS_NULL | CLASS_INLINE);
    unsigned first = aligned_code(reg, class), last = first + reg.count - 1;
    return code_in(view->codes, last, false)->class == CLASS_SGPR &&
           (first < CODE_VCC ? last < CODE_VCC : !(reg.count & (reg.count - 1)));
}

static bool address_is_valid(const View *view, const Operand *operand, Tolerance tolerance) {
    AddressShape shape = address_shape(view, operand);
    for (unsigned i = 0; i < shape.length && tolerance != WITH_QUIRKS; i++)
        if (!tuple_is_whole(view, read_address(view, operand, i, shape.counts[i]), CLASS_VGPR))
            return false;
    if (tolerance != LENIENT && operand->count > 1 && has_too_many_coordinates(view))
        return false;
    /* LLVM ignores the places that a list leaves unused, but from GFX12 on not the last. */
    bool checks_last = tolerance != LENIENT && generation_of(view->target) >= GFX12 && shape.length < operand->count;
    return shape.length && !(checks_last && read_address(view, operand, operand->count - 1U, 1).code != CODE_VGPR);
}

/* Only op_sel can say that a scalar's high half is meant, and not every form takes it. */
static bool hides_high_half(const View *view, const Operand *operand, Register reg) {
    return operand->bits[MARK_HALF] && reg.code < CODE_VGPR &&
           bit_at(view->instruction->words, operand->bits[MARK_HALF]) && !find_modifier(view, KEYWORD_OP_SEL);
}

static bool value_is_named(const View *view, const Operand *operand) {
    unsigned value = read_field(operand, view->instruction->words);
    return !operand->names || operand->kind == OPERAND_HINT || (operand->keyword && value == operand->fallback) ||
           name_for(view->target, operand->names, value);
}

/* The size of the literal that this operand calls for, or -1 if its bits mean nothing. */
static int check_operand(const View *view, const Operand *operand, Tolerance tolerance) {
    if (operand->kind == OPERAND_LITERAL)
        return operand->flags & OPTION_LONG_LITERAL ? 8 : 4;
    if (operand->kind == OPERAND_ADDRESS)
        return address_is_valid(view, operand, tolerance) - 1;
    if (operand->kind != OPERAND_REGISTER)
        return value_is_named(view, operand) - 1;
    Register reg = read_register(view, operand);
    unsigned class = class_of(view, reg) & operand->classes;
    if ((operand->flags & OPTION_LOW128 && reg.code >= CODE_VGPR + 128) || hides_high_half(view, operand, reg))
        return -1;
    if (!class || (reg.count > (reg.code < CODE_VGPR ? 2 : 1) && !tuple_is_whole(view, reg, class)))
        return (tolerance == WITH_QUIRKS && is_tolerated(view, operand, reg)) - 1;
    return class != CLASS_LITERAL ? 0 : reg.code == CODE_LITERAL ? 4 : 8;
}

/* The same for all of a form's operands, or -1 if a glance does not tell. */
ALWAYS_INLINE int glance_at_operands(const gfxmc_target *target, const uint32_t *words, const Form *form) {
    const Layout *layout = &isa_layouts[form->layout];
    if (UNLIKELY(bits_differ(bits_in(words), isa_patterns[layout->value], isa_patterns[layout->named])))
        return -1;
    CodeTable codes = codes_of(generation_of(target));
    size_t is_wave64 = target->wave_size / 64;
    unsigned classes = 0;
    for (const uint16_t *index = operand_list_of(form), *end = index + layout->positional_count; index < end; index++) {
        const Operand *operand = &isa_operands[*index];
        size_t entry = entry_at_a_glance(&operand->glance, words[operand->word], is_wave64);
        unsigned class = entry <= operand->glance.last_entry ? code_at_entry(codes, entry)->class : 0;
        if (UNLIKELY(!(class & operand->glance.valid_classes)))
            return -1;
        classes |= class;
    }
    return classes & CLASS_LITERAL ? has_feature(target, FEATURE_64_BIT_LITERALS) ? -1 : 4 : 0;
}

/* As check_operand, for all of a form's operands. A literal of each size at once gives 12. */
static int check_operands(const gfxmc_target *target, const gfxmc_instruction *instruction, const Form *form,
                          Tolerance tolerance) {
    int literal = glance_at_operands(target, instruction->words, form);
    if (literal >= 0)
        return literal;
    View view = view_as(target, instruction, form);
    literal = 0;
    for (unsigned i = 0; i < view.layout->operand_count; i++)
        literal |= check_operand(&view, operand_at(&view, i), tolerance);
    return literal;
}

bool allowed_with_true16(const gfxmc_target *target, const Form *form) {
    uint64_t features[FEATURE_WORDS];
    memcpy(features, target->internal.features, sizeof features);
    set_put(features, FEATURE_REAL_TRUE16, true);
    return features_meet(features, &isa_conditions[form->condition]);
}

ALWAYS_INLINE bool form_fits(const gfxmc_target *target, const Form *form, Bits bits, Tolerance tolerance) {
    const Layout *layout = &isa_layouts[form->layout];
    return !bits_differ(bits, blank_bits(form), isa_patterns[tolerance == LENIENT ? layout->fixed : layout->checked]) &&
           (tolerance == STRICT || tolerance == WITH_QUIRKS ? meets_condition(target, form->condition)
                                                            : allowed_with_true16(target, form));
}

bool is_settled_by(const gfxmc_target *target, const gfxmc_instruction *instruction, Bits known) {
    uint32_t word = instruction->words[0];
    for (const uint16_t *candidate = candidates_for(target, word >> ROOT_SHIFT, word); *candidate; candidate++) {
        const Form *form = &isa_forms[*candidate];
        Bits checked = bits_and(known, isa_patterns[isa_layouts[form->layout].checked]);
        if (!bits_differ(bits_in(instruction->words), blank_bits(form), checked) &&
            meets_condition(target, form->condition))
            return *candidate == instruction->form;
    }
    return false;
}

static const Form *find_second_half(const gfxmc_target *target, const gfxmc_instruction *instruction, unsigned size,
                                    Tolerance tolerance) {
    const uint16_t *candidate = candidates_for(target, second_half_root(size), instruction->words[0]);
    while (*candidate && !form_fits(target, &isa_forms[*candidate], bits_in(instruction->words), tolerance))
        candidate++;
    return *candidate ? &isa_forms[*candidate] : NULL;
}

const Form *second_half_of(const gfxmc_target *target, const gfxmc_instruction *instruction) {
    const Layout *layout = &isa_layouts[isa_forms[instruction->form].layout];
    return layout->flags & LAYOUT_FIRST ? find_second_half(target, instruction, layout->size, LENIENT) : NULL;
}

static int check_second_half(const gfxmc_target *target, const gfxmc_instruction *instruction, unsigned size,
                             Tolerance tolerance) {
    const Form *form = find_second_half(target, instruction, size, tolerance);
    return form ? check_operands(target, instruction, form, tolerance) : -1;
}

/* Clears the words past the instruction, and returns its size. */
ALWAYS_INLINE int take_form(gfxmc_instruction *out, const void *bytes, unsigned form, unsigned size) {
    Vector rest = vector_at((const char *)bytes + 4) & vector_at(mask_for_text(size) + 4);
    memcpy(out->words + 1, &rest, sizeof rest);
    out->form = (uint16_t)form;
    out->size = (uint8_t)size;
    out->spelling = 0;
    return (int)size;
}

/* `out->words` holds the bytes, and zeros after them. */
static int decode_words(const gfxmc_target *target, const uint16_t *candidate, size_t available, gfxmc_instruction *out,
                        Tolerance tolerance) {
    Bits bits = bits_in(out->words);
    int failure = GFXMC_INVALID;
    for (; *candidate; candidate++) {
        const Form *form = &isa_forms[*candidate];
        const Layout *layout = &isa_layouts[form->layout];
        if (layout->size > available) {
            Bits present = {{available < 8 ? UINT32_MAX : UINT64_MAX, available < 12 ? 0 : UINT32_MAX}};
            if (!bits_differ(bits, blank_bits(form), bits_and(present, isa_patterns[layout->fixed])) &&
                meets_condition(target, form->condition))
                failure = GFXMC_TRUNCATED;
            continue;
        }
        if (!form_fits(target, form, bits, tolerance))
            continue;
        int literal = check_operands(target, out, form, tolerance);
        if (layout->flags & LAYOUT_FIRST)
            literal |= check_second_half(target, out, layout->size, tolerance);
        unsigned size = layout->size + (unsigned)literal;
        if ((unsigned)literal <= 8 && size <= GFXMC_MAX_SIZE)
            return size > available ? GFXMC_TRUNCATED : take_form(out, out->words, *candidate, size);
    }
    return failure;
}

/* Whether the target has the instruction at all, in its own modes. */
static bool opcode_is_known(const gfxmc_target *target, const gfxmc_instruction *instruction) {
    uint32_t word = instruction->words[0];
    for (const uint16_t *candidate = candidates_for(target, word >> ROOT_SHIFT, word); *candidate; candidate++)
        if (meets_condition(target, isa_forms[*candidate].condition) &&
            form_fits(target, &isa_forms[*candidate], bits_in(instruction->words), LENIENT))
            return true;
    return false;
}

static bool names_high_half(const gfxmc_target *target, const gfxmc_instruction *instruction) {
    View view = view_as(target, instruction, &isa_forms[instruction->form]);
    for (unsigned i = 0; i < view.layout->positional_count; i++) {
        const Operand *operand = operand_at(&view, i);
        if (operand->flags & OPTION_HALVES &&
            (operand->bits[MARK_HALF] ? bit_at(instruction->words, operand->bits[MARK_HALF])
                                      : read_register(&view, operand).marks & GFXMC_HIGH_HALF))
            return true;
    }
    return false;
}

/* Tries each tolerance in turn. */
static APART int decode_by_rules(const gfxmc_target *target, const void *bytes, size_t available,
                                 gfxmc_instruction *out, Tolerance most) {
    *out = (gfxmc_instruction){0};
    if (available < 4)
        return GFXMC_TRUNCATED;
    if (available >= GFXMC_MAX_SIZE)
        memcpy(out->words, bytes, GFXMC_MAX_SIZE);
    else
        memcpy(out->words, bytes, available);
    const uint16_t *candidates = candidates_for(target, out->words[0] >> ROOT_SHIFT, out->words[0]);
    int size = decode_words(target, candidates, available, out, STRICT);
    if (size > 0 && has_quirks(target) && has_misaligned_pair(target, out))
        out->spelling = SPELT_QUIRK;
    if (size < 0 && (most == LENIENT || opcode_is_known(target, out))) {
        gfxmc_instruction halved = *out;
        int found = decode_words(target, candidates, available, &halved, WITH_TRUE16);
        if (found < 0 || names_high_half(target, &halved)) {
            *out = halved;
            size = found;
        }
    }
    if (size < 0 && most == LENIENT)
        return decode_words(target, candidates, available, out, LENIENT);
    if (size == GFXMC_INVALID && has_quirks(target)) {
        size = decode_words(target, candidates, available, out, WITH_QUIRKS);
        out->spelling = SPELT_QUIRK;
    }
    return size;
}

ALWAYS_INLINE int decode(const gfxmc_target *target, const void *bytes, size_t available, gfxmc_instruction *out,
                         Tolerance most) {
    if (UNLIKELY(available < GFXMC_MAX_SIZE))
        return decode_by_rules(target, bytes, available, out, most);
    Bits bits = bits_in(bytes);
    memcpy(out->words, bytes, GFXMC_MAX_SIZE);
    uint32_t word = (uint32_t)bits.half[0];
    const uint16_t *candidate = candidates_for(target, word >> ROOT_SHIFT, word);
    while (*candidate && UNLIKELY(!form_fits(target, &isa_forms[*candidate], bits, STRICT)))
        candidate++;
    const Form *form = &isa_forms[*candidate];
    const Layout *layout = &isa_layouts[form->layout];
    int literal = *candidate && !(layout->flags & LAYOUT_FIRST) ? glance_at_operands(target, out->words, form) : -1;
    if (UNLIKELY(literal < 0))
        return decode_by_rules(target, bytes, GFXMC_MAX_SIZE, out, most);
    return take_form(out, bytes, *candidate, layout->size + (unsigned)literal);
}

int gfxmc_decode(const gfxmc_target *target, const void *bytes, size_t size, gfxmc_instruction *out) {
    return decode(target, bytes, size, out, WITH_TRUE16);
}

int gfxmc_decode_lenient(const gfxmc_target *target, const void *bytes, size_t size, gfxmc_instruction *out) {
    return decode(target, bytes, size, out, LENIENT);
}

size_t gfxmc_encode(const gfxmc_instruction *instruction, void *out) {
    memcpy(out, instruction->words, GFXMC_MAX_SIZE);
    return instruction->size;
}
