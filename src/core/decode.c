/* From bytes to an instruction: two look-ups give a few candidate forms, and the first that fits is taken. */
#include "core/image.h"
#include "core/names.h"

typedef enum Tolerance {
    STRICT,
    WITH_TRUE16, /* the bits name the high half of a register, which only the true16 syntax can say */
    LENIENT      /* that, and anything in unused bits */
} Tolerance;

static const uint16_t *candidates_for(const gfxmc_target *target, unsigned root_index, uint32_t word) {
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

static bool address_is_valid(const View *view, const Operand *operand, bool is_lenient) {
    AddressShape shape = address_shape(view, operand);
    for (unsigned i = 0; i < shape.length; i++)
        if (!tuple_is_whole(view, read_address(view, operand, i, shape.counts[i]), CLASS_VGPR))
            return false;
    /* LLVM ignores the places that a list leaves unused, but from GFX12 on not the last. */
    bool checks_last = !is_lenient && generation_of(view->target) >= GFX12 && shape.length < operand->count;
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
static int check_other_operand(const View *view, const Operand *operand, Tolerance tolerance) {
    if (operand->kind == OPERAND_LITERAL)
        return operand->flags & OPTION_LONG_LITERAL ? 8 : 4;
    return (operand->kind == OPERAND_ADDRESS ? address_is_valid(view, operand, tolerance == LENIENT)
                                             : value_is_named(view, operand)) -
           1;
}

/* The same for all of a form's operands. A literal of each size at once gives 12. */
ALWAYS_INLINE int check_operands(const View *view, Tolerance tolerance) {
    const Layout *layout = view->layout;
    int literal = 0;
    for (unsigned i = 0; i < layout->positional_count; i++) {
        const Operand *operand = operand_at(view, i);
        if (UNLIKELY(operand->kind != OPERAND_REGISTER)) {
            literal |= check_other_operand(view, operand, tolerance);
            continue;
        }
        Register reg = read_register(view, operand);
        unsigned class = class_of(view, reg) & operand->classes;
        if (UNLIKELY(!class || (reg.count > 2 && !tuple_is_whole(view, reg, class)) ||
                     (operand->flags & OPTION_LOW128 && reg.code >= CODE_VGPR + 128)))
            return -1;
        if (UNLIKELY(view->marked) && hides_high_half(view, operand, reg))
            return -1;
        literal |= (class == CLASS_LITERAL) * (reg.code == CODE_LITERAL ? 4 : 8);
    }
    if (layout->flags & LAYOUT_NAMED &&
        bits_differ(bits_in(view->instruction->words), isa_patterns[layout->value], isa_patterns[layout->modifiers]))
        for (unsigned i = layout->positional_count; i < layout->operand_count; i++)
            if (!value_is_named(view, operand_at(view, i)))
                return -1;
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
           (tolerance == STRICT ? meets_condition(target, form->condition) : allowed_with_true16(target, form));
}

static const Form *find_second_half(const gfxmc_target *target, const gfxmc_instruction *instruction, unsigned size,
                                    Tolerance tolerance) {
    const uint16_t *candidate = candidates_for(target, second_half_root(size), instruction->words[0]);
    while (*candidate && !form_fits(target, &isa_forms[*candidate], bits_in(instruction->words), tolerance))
        candidate++;
    return *candidate ? &isa_forms[*candidate] : NULL;
}

unsigned view_halves(const gfxmc_target *target, const gfxmc_instruction *instruction, View halves[2]) {
    halves[0] = view_as(target, instruction, &isa_forms[instruction->form]);
    if (LIKELY(!(halves[0].layout->flags & LAYOUT_FIRST)))
        return 1;
    const Form *second = find_second_half(target, instruction, halves[0].layout->size, LENIENT);
    if (second)
        halves[1] = view_as(target, instruction, second);
    return second ? 2 : 1;
}

static int check_second_half(const View *first, Tolerance tolerance) {
    const Form *form = find_second_half(first->target, first->instruction, first->layout->size, tolerance);
    if (!form)
        return -1;
    View second = view_as(first->target, first->instruction, form);
    return check_operands(&second, tolerance);
}

/* `out->words` holds the bytes, and zeros after them. */
ALWAYS_INLINE int decode_words(const gfxmc_target *target, size_t available, gfxmc_instruction *out,
                               Tolerance tolerance) {
    Bits bits = bits_in(out->words);
    int failure = GFXMC_INVALID;
    for (const uint16_t *candidate = candidates_for(target, out->words[0] >> ROOT_SHIFT, out->words[0]); *candidate;
         candidate++) {
        const Form *form = &isa_forms[*candidate];
        unsigned size = isa_layouts[form->layout].size;
        if (UNLIKELY(size > available)) {
            Bits present = {{available < 8 ? UINT32_MAX : UINT64_MAX, available < 12 ? 0 : UINT32_MAX}};
            if (!bits_differ(bits, blank_bits(form),
                             bits_and(present, isa_patterns[isa_layouts[form->layout].fixed])) &&
                meets_condition(target, form->condition))
                failure = GFXMC_TRUNCATED;
            continue;
        }
        if (!form_fits(target, form, bits, tolerance))
            continue;
        View view = view_as(target, out, form);
        int literal = check_operands(&view, tolerance);
        if (UNLIKELY(view.layout->flags & LAYOUT_FIRST))
            literal |= check_second_half(&view, tolerance);
        if (UNLIKELY((unsigned)literal > 8 || size + (unsigned)literal > GFXMC_MAX_SIZE))
            continue;
        size += (unsigned)literal;
        if (UNLIKELY(size > available))
            return GFXMC_TRUNCATED;
        static const uint32_t keep[10] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
        for (unsigned i = 1; i < GFXMC_MAX_SIZE / 4; i++)
            out->words[i] &= keep[5 - size / 4 + i];
        out->form = *candidate;
        out->size = (uint8_t)size;
        return (int)size;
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

static __attribute__((noinline)) int decode_again(const gfxmc_target *target, size_t available, gfxmc_instruction *out,
                                                  Tolerance most, int size) {
    for (unsigned tolerance = WITH_TRUE16; tolerance <= most && size < 0; tolerance++)
        if (most == LENIENT || opcode_is_known(target, out))
            size = decode_words(target, available, out, (Tolerance)tolerance);
    return size;
}

static int decode(const gfxmc_target *target, const void *bytes, size_t available, gfxmc_instruction *out,
                  Tolerance most) {
    *out = (gfxmc_instruction){0};
    if (LIKELY(available >= GFXMC_MAX_SIZE))
        memcpy(out->words, bytes, GFXMC_MAX_SIZE);
    else if (available >= 4)
        memcpy(out->words, bytes, available);
    else
        return GFXMC_TRUNCATED;
    int size = decode_words(target, available, out, STRICT);
    return LIKELY(size > 0) ? size : decode_again(target, available, out, most, size);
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
