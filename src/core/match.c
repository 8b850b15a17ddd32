#include "core/match.h"

#include "core/constants.h"
#include "core/names.h"
#include "core/rules.h"

enum { VALUE_MARKS = GFXMC_NEG | GFXMC_ABS | GFXMC_SEXT, HALF_MARKS = GFXMC_LOW_HALF | GFXMC_HIGH_HALF };

static bool refuse(Draft *draft, ProblemKind kind, const Operand *operand, const Token *token) {
    draft->problem = (Problem){.kind = kind, .at = token->at, .operand = operand};
    return false;
}

static bool refuse_with(Draft *draft, const Token *token, const char *message) {
    draft->problem = (Problem){.kind = PROBLEM_PLAIN, .at = token->at, .detail = message};
    return false;
}

static bool refuse_range(Draft *draft, ProblemKind kind, const Operand *operand, const Token *token, int64_t least,
                         int64_t most) {
    draft->problem = (Problem){.kind = kind, .at = token->at, .operand = operand, .least = least, .most = most};
    return false;
}

static void set_bit(Draft *draft, unsigned at, unsigned value) {
    uint32_t *word = &draft->instruction->words[at / 32];
    *word = (*word & ~(1U << at % 32)) | value << at % 32;
}

/* False if the bit already has the other value. */
static bool pin_bit(Draft *draft, unsigned at, unsigned value) {
    if (set_has(draft->pinned.half, at))
        return bit_at(draft->instruction->words, at) == value;
    set_put(draft->pinned.half, at, true);
    set_bit(draft, at, value);
    return true;
}

static bool write_field(Draft *draft, const Operand *operand, uint32_t value) {
    if (UNLIKELY(operand->flags & OPTION_SCATTERED)) {
        for (unsigned i = 0; operand->mask >> i; i++) {
            unsigned at = operand->bits[i], bit = value >> i & 1;
            if (at == BIT_MUST_BE_ZERO ? bit : at != BIT_DROPPED && !pin_bit(draft, at, bit))
                return false;
        }
        return true;
    }
    uint32_t *word = &draft->instruction->words[operand->word], mask = operand->mask << operand->at;
    uint32_t pinned = (uint32_t)(draft->pinned.half[operand->word / 2] >> operand->word % 2 * 32);
    uint32_t changed = (*word ^ value << operand->at) & mask;
    *word ^= changed;
    return !(changed & pinned);
}

/* ---- Registers and constants ---- */

static bool place_marks(Draft *draft, const Operand *operand, const Token *token, unsigned marks) {
    static const uint8_t flags[] = {[MARK_NEG] = GFXMC_NEG, [MARK_ABS] = GFXMC_ABS, [MARK_SEXT] = GFXMC_SEXT};
    for (unsigned mark = MARK_NEG; mark <= MARK_SEXT; mark++) {
        if (marks & flags[mark] && !operand->bits[mark])
            return refuse_range(draft, PROBLEM_MARK, operand, token, flags[mark], 0);
        if (marks & flags[mark])
            set_bit(draft, operand->bits[mark], 1);
    }
    return true;
}

/* Takes out of a vector register's code what other bits say: its file, and its half. */
static bool place_vector_details(Draft *draft, const Operand *operand, const Token *token, unsigned *code) {
    bool is_agpr = token->class == CLASS_AGPR, is_high = token->marks & GFXMC_HIGH_HALF;
    *code -= is_agpr ? CODE_AGPR - CODE_VGPR : 0;
    if (operand->bits[MARK_ACC] && !pin_bit(draft, operand->bits[MARK_ACC], is_agpr))
        return refuse_with(draft, token, "the data and the result must all be VGPRs, or all AGPRs");
    if (!(operand->flags & OPTION_HALVES) != !(token->marks & HALF_MARKS))
        return refuse(draft, PROBLEM_HALF, operand, token);
    if (operand->flags & OPTION_LOW128 && *code >= CODE_VGPR + 128)
        return refuse_with(
            draft, token,
            "a short form reaches only v0 to v127 with a 16-bit operand; use the VOP3 form (_e64 or _e64_dpp)");
    if (operand->flags & OPTION_ODD_ONE_OUT &&
        *code % 2 == bit_at(draft->instruction->words, operand->bits[MARK_OPPOSITE]))
        return refuse_with(draft, token, "of the two halves' destinations, one must be even and the other odd");
    if (operand->bits[MARK_HALF])
        pin_bit(draft, operand->bits[MARK_HALF], is_high);
    else
        *code += is_high ? 128 : 0;
    return true;
}

static bool place_code(Draft *draft, const Operand *operand, const Token *token, unsigned code) {
    if (UNLIKELY(operand->bits[MARK_SCALAR]) && code < CODE_VGPR) {
        set_bit(draft, operand->bits[MARK_SCALAR], 1);
        code += CODE_VGPR;
    }
    unsigned field = (code - operand->base) >> operand->shift;
    if (UNLIKELY(field > operand->mask))
        return refuse(draft, PROBLEM_OPERAND, operand, token);
    draft->instruction->words[operand->word] |= field << operand->at;
    return true;
}

static bool count_fits(Draft *draft, const Operand *operand, const Token *token, unsigned needed) {
    bool serves_for_any = token->class == CLASS_NULL || (token->class & CLASS_STATUS && !token->count && needed <= 2);
    return token->count == needed || (serves_for_any && needed) ||
           refuse_range(draft, PROBLEM_REGISTER_COUNT, operand, token, needed, needed);
}

static bool mask_fits(Draft *draft, const Operand *operand, const Token *token) {
    bool is_wide = token->count == 2 && has_feature(draft->target, FEATURE_WAVEFRONTSIZE64);
    draft->instruction->spelling |= is_wide ? wide_spelling(operand) : 0;
    return is_wide || count_fits(draft, operand, token, draft->target->wave_size / 32U);
}

static bool place_register(Draft *draft, const Operand *operand, const Token *token) {
    unsigned code = token->code;
    if (UNLIKELY(!(token->class & operand->classes)))
        return refuse(draft, PROBLEM_OPERAND, operand, token);
    if (UNLIKELY(operand->count_rule == COUNT_MASK)) {
        if (!mask_fits(draft, operand, token))
            return false;
    } else if (UNLIKELY(token->count != operand->count) && !operand->count_rule &&
               !count_fits(draft, operand, token, operand->count)) {
        return false;
    }
    if (UNLIKELY(token->marks & VALUE_MARKS) && !place_marks(draft, operand, token, token->marks))
        return false;
    if (!(token->class & VECTOR_REGISTERS)) {
        draft->scalar_count += operand->flags & OPTION_READ;
        if (UNLIKELY(token->marks & HALF_MARKS))
            return refuse(draft, PROBLEM_HALF, operand, token);
        return token->class == CLASS_OFF || place_code(draft, operand, token, code);
    }
    if (UNLIKELY(is_misaligned(draft->target, operand, (Register){(uint16_t)code, token->count, 0})) &&
        !draft->unchecked)
        return refuse_range(draft, PROBLEM_ALIGNMENT, operand, token, 2, 0);
    bool has_details = (operand->flags & (OPTION_HALVES | OPTION_LOW128 | OPTION_ODD_ONE_OUT | OPTION_AGPRS)) |
                       operand->bits[MARK_ACC] | (token->marks & HALF_MARKS);
    return (!has_details || place_vector_details(draft, operand, token, &code)) &&
           place_code(draft, operand, token, code);
}

static bool place_literal(Draft *draft, const Token *token, uint64_t literal, unsigned size, FixupKind fixup) {
    if (draft->literal_size && (draft->literal_size != size || draft->literal != literal || fixup || draft->fixup.kind))
        return refuse_with(draft, token, "an instruction has room for one literal, and this is a second value");
    if (fixup)
        draft->fixup = (Fixup){fixup, 0, token->symbolic, token->at, token->end};
    draft->literal = literal;
    draft->literal_size = size;
    draft->scalar_count++;
    draft->instruction->spelling |= (token->kind == TOKEN_INTEGER && token->value < 0 ? SPELT_NEGATIVE : 0);
    return true;
}

static bool takes_neg(const Operand *operand) {
    return operand->flags & OPTION_FLOAT || operand->bits[MARK_NEG];
}

static bool place_symbol(Draft *draft, const Operand *operand, const Token *token) {
    bool is_long = is_64_bit(operand->constants) && token->spelling != SPELT_LIT;
    Span name = {token->at, (size_t)(skip_name(token->at) - token->at)};
    if (takes_neg(operand) && (SPAN_IS(name, "neg") || SPAN_IS(name, "abs")))
        return refuse_with(draft, token, "neg and abs need their operand in parentheses");
    if (!(operand->classes & CLASS_LITERAL))
        return refuse(draft, operand->classes ? PROBLEM_NO_LITERAL : PROBLEM_OPERAND, operand, token);
    if (!(operand->flags & OPTION_SYMBOL) || (token->spelling == SPELT_LIT64 && !is_long) || operand->bits[MARK_NEG])
        return refuse_with(
            draft, token,
            "only a 32-bit operand with no room for neg and abs can wait for a symbol; define it before this line");
    return place_literal(draft, token, 0, is_long ? 8 : 4, is_long ? FIXUP_LITERAL64 : FIXUP_LITERAL32) &&
           place_code(draft, operand, token, is_long ? CODE_LITERAL64 : CODE_LITERAL);
}

static bool accept_constant(Draft *draft, const Operand *operand, const Token *token, ConstantStatus status) {
    if (status == CONSTANT_TRUNCATED)
        refuse_with(draft, token, "a literal holds only the high 32 bits of a double; the low bits become 0");
    else
        return refuse_range(draft, PROBLEM_CONSTANT, operand, token, status == CONSTANT_NOT_INTEGER, 0);
    return true;
}

static bool place_constant(Draft *draft, const Layout *layout, const Operand *operand, const Token *token) {
    unsigned classes = operand->kind == OPERAND_LITERAL ? CLASS_LITERAL : operand->classes, marks = token->marks;
    if (token->kind > TOKEN_SYMBOLIC || !(classes & (CLASS_INLINE | CLASS_LITERAL)))
        return refuse(draft, PROBLEM_OPERAND, operand, token);
    if (UNLIKELY(token->at[0] == '-' && token->at[1] == '-') && takes_neg(operand))
        return refuse_with(draft, token,
                           "two minus signs could be a number or a negation; write neg(-x) or the number");
    if (UNLIKELY(token->kind == TOKEN_SYMBOLIC))
        return marks ? refuse_range(draft, PROBLEM_MARK, operand, token, GFXMC_SEXT, 0)
                     : place_symbol(draft, operand, token);
    if (UNLIKELY(token->spelling == SPELT_LIT64 && takes_neg(operand)) &&
        !has_feature(draft->target, FEATURE_64_BIT_LITERALS))
        return refuse_with(draft, token, "this processor has no 64-bit literals");
    Written written = {(uint64_t)token->value, token->kind == TOKEN_REAL, 0, token->spelling, token->is_bits};
    if (UNLIKELY(marks)) {
        bool applies_marks = operand->flags & OPTION_FLOAT && classes & CLASS_LITERAL && !operand->bits[MARK_NEG] &&
                             !(marks & GFXMC_SEXT) && (written.is_real || !is_64_bit(operand->constants));
        if (!applies_marks && !place_marks(draft, operand, token, marks))
            return false;
        written.marks = applies_marks ? (uint8_t)marks : 0;
    }
    Constant constant =
        encode_constant(draft->target, operand, written, layout->size == 4 || (draft->unchecked && token->spelling));
    draft->instruction->spelling |= token->spelling << (draft->literal_size ? SPELT_LATER_SHIFT : 0);
    bool is_literal = !constant.code || constant.code >= CODE_LITERAL64;
    if (UNLIKELY(is_literal && marks && operand->constants == CONSTANTS_F64 && !written.is_real) && !draft->unchecked)
        return refuse_with(draft, token, "neg and abs of a double need a real, not the bits of its high word");
    if (is_literal && !(classes & CLASS_LITERAL))
        return refuse(draft, PROBLEM_NO_LITERAL, operand, token);
    if (UNLIKELY(constant.status) && !accept_constant(draft, operand, token, constant.status))
        return false;
    if (is_literal && !place_literal(draft, token, constant.literal, constant.code == CODE_LITERAL ? 4 : 8, FIXUP_NONE))
        return false;
    return operand->kind == OPERAND_LITERAL || place_code(draft, operand, token, constant.code);
}

/* ---- Numbers ---- */

static bool place_number(Draft *draft, const Operand *operand, const Token *token, int64_t value) {
    Range range = number_range(operand, draft->unchecked);
    if (UNLIKELY(value < range.least || value > range.most))
        return refuse_range(draft, PROBLEM_RANGE, operand, token, range.least, range.most);
    if (operand->kind == OPERAND_LITERAL)
        return place_literal(draft, token, (uint64_t)value, 4, FIXUP_NONE);
    return write_field(draft, operand, (uint32_t)(value & operand->mask)) ||
           refuse_range(draft, PROBLEM_CHOICE, operand, token, true, 0);
}

static bool place_immediate(Draft *draft, const Operand *operand, const Token *token) {
    if (token->kind == TOKEN_SYMBOLIC && operand->kind == OPERAND_BRANCH) {
        for (const char *at = skip_name(token->at); *token->at != '"' && at < token->end; at++)
            if (char_is(*at, CHAR_OPERATOR) && !at_statement_end(at) && at == skip_blanks(at))
                return refuse_with(draft, token,
                                   "a branch takes a label or a known number; give this expression a name with .set");
        draft->fixup = (Fixup){FIXUP_BRANCH, 0, token->symbolic, token->at, token->end};
        return true;
    }
    if (token->kind != TOKEN_INTEGER || token->marks || (token->spelling && operand->flags & OPTION_DECIMAL))
        return refuse(draft, PROBLEM_OPERAND, operand, token);
    draft->instruction->spelling |= token->value < 0 ? SPELT_NEGATIVE : 0;
    if (UNLIKELY(operand->fallback && token->value & ~(int64_t)operand->fallback))
        refuse_range(draft, PROBLEM_UNHEEDED_BITS, operand, token, token->value & operand->fallback, operand->fallback);
    return place_number(draft, operand, token, token->value);
}

/* ---- Modifiers ---- */

static bool place_modifier(Draft *draft, const Operand *operand, const Token *token, unsigned *hint_flags) {
    int64_t value = token->value;
    if (token->kind == TOKEN_PATTERN && operand->kind != OPERAND_SWIZZLE)
        return refuse_with(draft, token, "only ds_swizzle_b32 takes a swizzle pattern");
    if (UNLIKELY(operand->flags & OPTION_AS_GIVEN) && value) {
        draft->instruction->spelling |= SPELT_GIVEN;
        if (!operand->mask)
            return !refuse_with(draft, token, "this instruction has no bit for this flag, which is left out");
    }
    if (UNLIKELY(token->is_bits)) {
        if (operand->names && operand->kind != OPERAND_HINT &&
            !name_for(draft->target, operand->names, (unsigned)value))
            return refuse(draft, PROBLEM_CHOICE, operand, token);
    } else if (operand->names) {
        const char *name = token->end - (token->kind == TOKEN_NAME ? value : 0);
        if (is_table_of_choices(operand->names))
            value = find_choice(draft->target, operand->names, token->keyword, value);
        else if (token->kind == TOKEN_NAME)
            value = find_name(draft->target, operand->names, name, (size_t)value);
        else if (!draft->unchecked && (operand->flags & OPTION_NAMED_ONLY || value > UINT8_MAX ||
                                       !name_for(draft->target, operand->names, (unsigned)value)))
            value = -1;
        if (operand->kind == OPERAND_HINT && value > 0) {
            *hint_flags = (unsigned)value & (NEEDS_SYSTEM_SCOPE | BARS_SYSTEM_SCOPE);
            value -= *hint_flags;
        }
        if (value < 0 || value > operand->mask)
            return refuse(draft, PROBLEM_CHOICE, operand, token);
    }
    /* LLVM lets a list of bits run on past the operands that it is for. */
    if (isa_keywords[token->keyword].argument == ARGUMENT_BITS)
        value &= operand->mask;
    return place_number(draft, operand, token, value);
}

static bool check_hint(Draft *draft, const View *view, const Operands *operands, unsigned hint_flags) {
    bool is_system = modifier_value(view, KEYWORD_SCOPE) == SYSTEM_SCOPE;
    const Token *hint = token_for(view->form, operands, find_modifier(view, KEYWORD_TH));
    return is_system == (hint_flags == NEEDS_SYSTEM_SCOPE) ||
           refuse_with(draft, hint,
                       is_system ? "with SCOPE_SYS this hint means BYPASS, and is written so"
                                 : "a BYPASS hint needs scope:SCOPE_SYS");
}

static bool place_modifiers(Draft *draft, const View *view, const Operands *operands) {
    const Layout *layout = view->layout;
    unsigned given = 0, last = layout->positional_count, hint_flags = 0;
    for (const Token *token = operands->modifiers; token < operands->modifiers + operands->modifier_count; token++) {
        unsigned index = layout->positional_count, slot = isa_keywords[token->keyword].slot;
        while (index < layout->operand_count && operand_at(view, index)->keyword != slot)
            index++;
        if (index == layout->operand_count)
            return refuse(draft, PROBLEM_UNWANTED_MODIFIER, NULL, token);
        const Operand *operand = operand_at(view, index);
        if (given >> index & 1)
            return refuse_with(draft, token, "this modifier is given twice");
        if (index < last && !(operand->flags & operand_at(view, last)->flags & OPTION_UNORDERED))
            return refuse_range(draft, PROBLEM_MODIFIER_ORDER, operand, token, token[-1].keyword, 0);
        if (!place_modifier(draft, operand, token, &hint_flags))
            return false;
        given |= 1U << index;
        last = index;
    }
    for (unsigned i = layout->positional_count; layout->flags & LAYOUT_INSISTS && i < layout->operand_count; i++)
        if (operand_at(view, i)->flags & OPTION_REQUIRED && !(given >> i & 1))
            return refuse(draft, PROBLEM_MISSING_MODIFIER, operand_at(view, i), &(Token){.at = operands->end});
    return !hint_flags || check_hint(draft, view, operands, hint_flags);
}

/* ---- Operands whose shape depends on the modifiers ---- */

static bool place_address(Draft *draft, const View *view, const Operand *operand, const Operands *operands,
                          const Token *token) {
    bool is_list = token->kind == TOKEN_LIST;
    const Token *parts = is_list ? operands->list : token;
    unsigned length = is_list ? token->count : 1;
    if (length > operand->count || length < operand->fallback)
        return refuse(draft, PROBLEM_OPERAND, operand, token);
    if (operand->count == 1 && address_may_take(view, token->count))
        draft->instruction->spelling |= token->count;
    AddressShape shape = address_shape(view, operand);
    for (unsigned i = 0; i < length; i++) {
        const Token *part = &parts[i];
        if (part->kind != TOKEN_REGISTER || part->class != CLASS_VGPR || part->marks)
            return refuse(draft, PROBLEM_OPERAND, operand, part);
        if (length != shape.length || part->count != shape.counts[i])
            return refuse_range(draft, PROBLEM_REGISTER_COUNT, operand, token, address_registers(view),
                                most_address_registers(view));
        if (is_misaligned(draft->target, operand, (Register){part->code, part->count, 0}) && !draft->unchecked)
            return refuse_range(draft, PROBLEM_ALIGNMENT, operand, part, 2, 0);
        unsigned at = address_position(operand, i);
        draft->instruction->words[at / 32] |= (uint32_t)(part->code - CODE_VGPR) << at % 32;
    }
    return true;
}

/* With compr, each register holds two components: the first and third sources count, in the first two fields. */
static bool place_export(Draft *draft, const View *view, unsigned index, const Token *token) {
    unsigned component = index - 1;
    bool is_packed = modifier_value(view, KEYWORD_COMPR);
    const Operand *operand = operand_at(view, index);
    if (token->kind != TOKEN_REGISTER || !(token->class & operand->classes) || token->count > 1 || token->marks)
        return refuse(draft, PROBLEM_OPERAND, operand, token);
    const Token *source = is_packed ? token - component % 2 : token;
    if (source->class == CLASS_OFF)
        return true;
    set_bit(draft, operand->bits[MARK_PLUS], 1);
    return place_code(draft, is_packed ? operand_at(view, 1 + component / 2) : operand, source, source->code);
}

static bool place_late(Draft *draft, const View *view, unsigned index, const Operands *operands, const Token *token) {
    const Operand *operand = operand_at(view, index);
    if (operand->kind == OPERAND_ADDRESS)
        return place_address(draft, view, operand, operands, token);
    if (operand->kind == OPERAND_EXPORT)
        return place_export(draft, view, index, token);
    return count_fits(draft, operand, token, count_by_rule(view, operand));
}

/* ---- The whole form ---- */

static bool is_placed_late(const Operand *operand) {
    return operand->kind == OPERAND_ADDRESS || operand->kind == OPERAND_EXPORT ||
           (operand->count_rule && operand->count_rule != COUNT_MASK);
}

static bool place_operand(Draft *draft, const Layout *layout, const Operand *operand, const Token *token) {
    if (operand->kind == OPERAND_REGISTER && token->kind == TOKEN_REGISTER)
        return place_register(draft, operand, token);
    if (operand->kind <= OPERAND_LITERAL && !(operand->flags & OPTION_UNSIGNED))
        return place_constant(draft, layout, operand, token);
    return is_placed_late(operand) || place_immediate(draft, operand, token);
}

bool place_rest(Draft *draft, const Form *form, const Operands *operands, unsigned unplaced, unsigned left_out) {
    const Layout *layout = &isa_layouts[form->layout];
    const uint16_t *list = operand_list_of(form);
    unsigned late = 0;
    draft->pinned = bits_or(draft->pinned, isa_patterns[layout->fixed]);
    for (; unplaced; unplaced &= unplaced - 1) {
        unsigned index = (unsigned)__builtin_ctz(unplaced), position = index;
        for (unsigned before = left_out & ((1U << index) - 1); before; before &= before - 1)
            position--;
        const Operand *operand = &isa_operands[list[index]];
        if (!place_operand(draft, layout, operand, &operands->positional[position]))
            return false;
        late |= (unsigned)is_placed_late(operand) << index;
    }
    if (!(operands->modifier_count | (layout->flags & LAYOUT_INSISTS) | late))
        return true;
    View view = view_as(draft->target, draft->instruction, form);
    if (!place_modifiers(draft, &view, operands))
        return false;
    for (; late; late &= late - 1) {
        unsigned index = (unsigned)__builtin_ctz(late);
        if (!place_late(draft, &view, index, operands, token_for(form, operands, operand_at(&view, index))))
            return false;
    }
    return true;
}

bool refuse_count(Draft *draft, const Layout *layout, const Operands *operands) {
    bool is_surplus = operands->positional_count > layout->written_count;
    const Token *place = is_surplus ? &operands->positional[layout->written_count] : &(Token){.at = operands->end};
    return refuse(draft, PROBLEM_OPERAND_COUNT, NULL, place);
}

const Token *token_for(const Form *form, const Operands *operands, const Operand *operand) {
    for (unsigned i = 0; operand->keyword && i < operands->modifier_count; i++)
        if (isa_keywords[operands->modifiers[i].keyword].slot == operand->keyword)
            return &operands->modifiers[i];
    const Layout *layout = &isa_layouts[form->layout];
    const Token *token = operands->positional;
    for (unsigned i = 0; i < layout->positional_count; i++) {
        const Operand *each = operand_of(form, i);
        bool left_out = is_left_out(each, skips_optional(layout, operands));
        if (each == operand)
            return left_out ? NULL : token;
        token += !left_out;
    }
    return NULL;
}
