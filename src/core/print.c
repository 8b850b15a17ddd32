/* From an instruction to its text, as LLVM spells it. */
#include "core/constants.h"
#include "core/emit.h"
#include "core/exact.h"
#include "core/image.h"
#include "core/names.h"
#include "core/notation.h"
#include "core/quirks.h"
#include "core/rules.h"

static char *emit_symbol(const Printer *printer, char *out) {
    return (char *)memcpy(out, printer->options->symbol, printer->options->symbol_size) + printer->options->symbol_size;
}

static bool has_symbol(const Printer *printer) {
    return printer->options->symbol;
}

/* Whether this repeats text that was just assembled, where LLVM's spelling need not give the bits again. */
/* LLVM echoes a negative number of 16 bits with 32, which does not assemble again. */
static bool shows_sign(const Printer *printer, unsigned spelling) {
    return spelling & SPELT_NEGATIVE && !printer->options->exact;
}

static bool is_echo(const Printer *printer, const gfxmc_instruction *instruction) {
    return instruction->spelling & SPELT_IN_TEXT && !printer->options->exact;
}

static bool copies_quirks(const Printer *printer) {
    return has_quirks(printer->target) && !printer->options->exact;
}

/* The text of a code is at most 24 bytes. */
ALWAYS_INLINE char *emit_code(char *out, const Code *code) {
    memcpy(out, isa_text + code->text, 32);
    return out + text_size(code->text);
}

/* ---- Constants ---- */

static char *emit_forced(char *out, unsigned spelling, uint64_t value) {
    out = spelling & SPELT_LIT64 ? EMIT(out, "lit64(") : EMIT(out, "lit(");
    return EMIT(emit_hex(out, value), ")");
}

/* A literal that plain text would give as an inline constant, or in the other size, is wrapped in lit() or lit64(). */
static char *print_long_literal(Printer *printer, char *out, const View *view, const Operand *operand,
                                unsigned forced) {
    unsigned spelling = view->instruction->spelling;
    uint64_t literal = read_literal(view), value = literal_value(view, operand);
    bool is_double = operand->constants == CONSTANTS_F64, has_long = has_feature(view->target, FEATURE_64_BIT_LITERALS);
    printer->doubtful |= has_long;
    if (forced)
        return emit_forced(out, forced, literal);
    if (operand->flags & OPTION_LONG_LITERAL)
        return literal >> 32 == 0 && literal ? emit_forced(out, SPELT_LIT64, literal)
                                             : emit_hex(out, (uint32_t)literal ? literal : literal >> 32);
    if (literal_size(view) == 8) {
        bool is_implied = view->layout->size == 4 && !inline_code(view->target, operand->constants, literal) &&
                          (is_double ? literal >> 32 && (uint32_t)literal && (int64_t)literal >> 31 != -1
                                     : literal >> 32 || is_echo(printer, view->instruction));
        return is_implied ? emit_hex(out, literal) : emit_forced(out, SPELT_LIT64, literal);
    }
    if (inline_code(view->target, operand->constants, literal) || inline_code(view->target, operand->constants, value))
        return is_double && has_long && literal && literal <= 64 ? emit_hex(out, value)
                                                                 : emit_forced(out, SPELT_LIT, literal);
    return emit_hex(out, has_long && !is_double && spelling & SPELT_NEGATIVE ? (uint64_t)(int32_t)literal : literal);
}

static char *print_literal(Printer *printer, char *out, const View *view, const Operand *operand) {
    Constants type = operand->constants;
    unsigned spelling = view->instruction->spelling;
    bool is_later = printer->after_literal && spelling & SPELT_IN_TEXT;
    unsigned forced = spelling >> (is_later ? SPELT_LATER_SHIFT : 0) & (SPELT_LIT | SPELT_LIT64);
    printer->after_literal = true;
    if (has_symbol(printer)) {
        bool is_narrowed = is_64_bit(type) && literal_size(view) == 4 && !(spelling & SPELT_IN_TEXT) &&
                           has_feature(view->target, FEATURE_64_BIT_LITERALS);
        return is_narrowed ? EMIT(emit_symbol(printer, EMIT(out, "lit(")), ")") : emit_symbol(printer, out);
    }
    if (is_64_bit(type))
        return print_long_literal(printer, out, view, operand, forced);
    uint32_t literal = (uint32_t)read_literal(view), shown = is_16_bit(type) ? literal & UINT16_MAX : literal;
    int64_t extended = is_16_bit(type) ? (int16_t)shown : (int32_t)shown;
    printer->doubtful |= shown != literal || literal_size(view) == 8;
    if (forced && !(operand->flags & OPTION_AS_INTEGER))
        return emit_forced(out, forced, spelling & SPELT_NEGATIVE ? (uint64_t)extended : literal);
    unsigned code = inline_code(view->target, type, shown);
    if (UNLIKELY(shown != literal) && (code || operand->kind == OPERAND_LITERAL) && !(spelling & SPELT_IN_TEXT) &&
        copies_quirks(printer))
        shown = literal; /* with the half that the hardware does not read */
    if (code && operand->flags & OPTION_NO_INLINE)
        return code < CODE_HALF ? emit_code(out, code_in(view->codes, code, false)) : emit_hex(out, shown);
    if (code && operand->kind == OPERAND_REGISTER)
        return emit_forced(out, SPELT_LIT, shown);
    if (code && operand->flags & OPTION_AS_INTEGER)
        return emit_code(out, code_in(view->codes, code, false));
    return emit_hex(out, type == CONSTANTS_BF16 && shows_sign(printer, spelling) ? (uint32_t)extended : shown);
}

/* ---- Registers ---- */

static char *emit_range(char *out, unsigned first, unsigned count) {
    out = EMIT(emit_unsigned(EMIT(out, "["), first), ":");
    return EMIT(emit_unsigned(out, first + count - 1), "]");
}

static char *print_tuple(char *out, const View *view, Register reg, unsigned class) {
    unsigned first = aligned_code(reg, class);
    if (class == CLASS_SGPR && first > CODE_VCC) {
        first -= target_property(view->target, PROPERTY_FIRST_TTMP);
        out = EMIT(out, "ttmp");
    } else {
        *out++ = "sva"[first / 256];
    }
    return emit_range(out, first % 256, reg.count);
}

static char *print_unmarked(Printer *printer, char *out, const View *view, const Operand *operand, Register reg) {
    const Code *code = code_in(view->codes, reg.code, reg.count > 1);
    if (UNLIKELY(!code->class) && reg.count)
        return reg.code < CODE_VGPR ? emit_code(out, borrow_code(view, reg)) : print_tuple(out, view, reg, CLASS_VGPR);
    if (LIKELY(reg.count - 1U < 2 && reg.code - (unsigned)CODE_HALF >= CODE_VGPR - CODE_HALF))
        return emit_code(out, code);
    if (!reg.count)
        return EMIT(out, "off");
    if (code->class == CLASS_LITERAL)
        return print_literal(printer, out, view, operand);
    if (code->class & (CLASS_SGPR | VECTOR_REGISTERS))
        return print_tuple(out, view, reg, code->class);
    /* A real would assemble to a literal with an empty high half. */
    if (operand->constants == CONSTANTS_SPLAT && code->class == CLASS_INLINE && !is_echo(printer, view->instruction))
        return emit_hex(out, inline_value(CONSTANTS_SPLAT, reg.code));
    return emit_code(out, code_in(view->codes, reg.code, is_64_bit(operand->constants)));
}

ALWAYS_INLINE char *add_remark(const Printer *printer, char *out, const View *view, const Operand *operand,
                               Register reg) {
    bool is_odd = UNLIKELY(is_misaligned(printer->target, operand, reg)) && reg.count > 1;
    return is_odd && copies_quirks(printer) ? remark_on_alignment(out, view, operand, reg) : out;
}

static char *emit_half(char *out, Register reg) {
    return reg.marks & GFXMC_LOW_HALF ? EMIT(out, ".l") : reg.marks & GFXMC_HIGH_HALF ? EMIT(out, ".h") : out;
}

static char *print_full_number(char *out, const View *view, const Operand *operand, Register reg, unsigned vgpr_msb) {
    unsigned bank = vgpr_bank(view, operand->role, has_trait(view->form, TRAIT_MUL_K), vgpr_msb);
    if (!bank || class_of(view, reg) != CLASS_VGPR)
        return out;
    unsigned first = bank + reg.code - CODE_VGPR;
    out = EMIT(out, " /*v");
    return EMIT(emit_half(reg.count > 1 ? emit_range(out, first, reg.count) : emit_unsigned(out, first), reg), "*/");
}

/* A minus sign before a number would change the number, so a negated constant is written neg(...). */
static char *print_marked(Printer *printer, char *out, const View *view, const Operand *operand, Register reg) {
    bool is_abs = reg.marks & GFXMC_ABS, is_neg = reg.marks & GFXMC_NEG;
    printer->doubtful |= operand->constants == CONSTANTS_F64 && class_of(view, reg) == CLASS_LITERAL;
    bool is_call = is_neg && !is_abs && class_of(view, reg) & (CLASS_INLINE | CLASS_LITERAL);
    out = reg.marks & GFXMC_SEXT ? EMIT(out, "sext(") : is_call ? EMIT(out, "neg(") : is_neg ? EMIT(out, "-") : out;
    out = print_unmarked(printer, is_abs ? EMIT(out, "|") : out, view, operand, reg);
    out = emit_half(out, reg);
    out = add_remark(printer, out, view, operand, reg);
    out = printer->vgpr_msb ? print_full_number(out, view, operand, reg, printer->vgpr_msb) : out;
    return is_abs ? EMIT(out, "|") : is_call || reg.marks & GFXMC_SEXT ? EMIT(out, ")") : out;
}

static char *print_address(Printer *printer, char *out, const View *view, const Operand *operand) {
    AddressShape shape = address_shape(view, operand);
    out = shape.length > 1 ? EMIT(out, "[") : out;
    for (unsigned i = 0; i < shape.length; i++)
        out = print_unmarked(printer, i ? EMIT(out, ", ") : out, view, operand,
                             read_address(view, operand, i, shape.counts[i]));
    printer->doubtful = true; /* the list may leave bytes unused */
    return shape.length > 1 ? EMIT(out, "]") : out;
}

static char *print_export(Printer *printer, char *out, const View *view, unsigned index) {
    const Operand *operand = operand_at(view, index);
    printer->doubtful = true; /* `off` hides its field */
    return print_unmarked(printer, out, view, operand, read_export(view, index));
}

/* ---- Numbers ---- */

static char *print_number(Printer *printer, char *out, const View *view, const Operand *operand, int64_t value) {
    unsigned flags = operand->flags;
    printer->doubtful |=
        (flags & OPTION_POSITIVE && (uint64_t)value > operand->mask / 2) || (operand->most && value > operand->most);
    if (flags & OPTION_HEX)
        return value < 0 ? emit_hex(EMIT(out, "-"), (uint64_t)-value) : emit_hex(out, (uint64_t)value);
    if (flags & OPTION_EITHER && shows_sign(printer, view->instruction->spelling))
        value = (int16_t)value;
    bool is_small = flags & OPTION_HEX_ABOVE_TEN ? value <= 10 : operand->keyword || (value >= -16 && value <= 64);
    return is_small || flags & OPTION_DECIMAL ? emit_signed(out, value) : emit_hex(out, (uint32_t)value);
}

static char *print_immediate(Printer *printer, char *out, const View *view, unsigned index) {
    const Operand *operand = operand_at(view, index);
    int64_t number = read_number(operand, view->instruction->words);
    unsigned value = (unsigned)number;
    switch ((OperandKind)operand->kind) {
    case OPERAND_LITERAL:
        printer->doubtful |= operand->flags & OPTION_UNSIGNED;
        return print_literal(printer, out, view, operand);
    case OPERAND_ADDRESS:
        return print_address(printer, out, view, operand);
    case OPERAND_EXPORT:
        return print_export(printer, out, view, index);
    case OPERAND_NAME:
        return emit_name(out, name_for(view->target, operand->names, value), value);
    case OPERAND_ATTRIBUTE:
        return print_attribute(printer, out, value);
    case OPERAND_WAITCNT:
        return print_counters(printer, out, NAMES_WAITCNT, value);
    case OPERAND_DEPCTR:
        return print_counters(printer, out, NAMES_DEPCTR, value);
    case OPERAND_DELAY:
        return print_delay(printer, out, value);
    case OPERAND_HWREG:
        return print_hwreg(printer, out, value);
    case OPERAND_MESSAGE:
        return print_message(printer, out, value);
    case OPERAND_GPR_INDEX:
        return print_gpr_index(printer, out, value);
    case OPERAND_VERSION:
        return view->instruction->spelling & SPELT_IN_TEXT ? emit_hex(out, value) : print_version(printer, out, value);
    default:
        if (operand->kind == OPERAND_BRANCH && has_symbol(printer))
            return emit_symbol(printer, out);
        return print_number(printer, out, view, operand, number);
    }
}

/* ---- Modifiers ---- */

static char *emit_elements(char *out, unsigned value, unsigned width, unsigned count) {
    for (unsigned i = 0; i < count; i++, value >>= width) {
        *out++ = i ? ',' : '[';
        *out++ = (char)('0' + (value & ((1U << width) - 1)));
    }
    return EMIT(out, "]");
}

static char *print_named_value(Printer *printer, char *out, const View *view, const Operand *operand, unsigned value) {
    if (operand->names == NAMES_ATOMIC_HINT && value & CASCADE_HINT && copies_quirks(printer) &&
        modifier_value(view, KEYWORD_SCOPE) < DEVICE_SCOPE)
        return emit_hex(EMIT(out, "TH_ATOMIC_"), value);
    const Name *name = name_for(view->target, operand->names, value);
    if (!name && operand->kind == OPERAND_HINT) {
        bool is_system = modifier_value(view, KEYWORD_SCOPE) == SYSTEM_SCOPE;
        name = name_for(view->target, operand->names, value | (is_system ? NEEDS_SYSTEM_SCOPE : BARS_SYSTEM_SCOPE));
    }
    printer->doubtful |= !name;
    return name ? emit_name(out, name, name->value) : emit_hex(out, value);
}

static char *print_modifier(Printer *printer, char *out, const View *view, const Operand *operand, int64_t number) {
    Keyword keyword = operand->keyword;
    unsigned value = (unsigned)number;
    bool is_choice = operand->names && is_table_of_choices(operand->names);
    if (is_choice) {
        const Name *choice = name_for(view->target, operand->names, value);
        if (!choice) {
            printer->doubtful = true;
            return out;
        }
        keyword = choice->keyword;
        number = value = value - choice->value + choice->first;
    }
    out = emit_text(EMIT(out, " "), isa_keywords[keyword].name);
    ArgumentKind argument = isa_keywords[keyword].argument;
    if (argument == ARGUMENT_FLAG)
        return out;
    *out++ = ':';
    switch (argument) {
    case ARGUMENT_BITS:
        return emit_elements(out, value, 1, operand->count);
    case ARGUMENT_QUAD:
        return emit_elements(out, value, 2, 4);
    case ARGUMENT_OCTET:
        return emit_elements(out, value, 3, 8);
    case ARGUMENT_NAME:
        return print_named_value(printer, out, view, operand, value);
    case ARGUMENT_FORMAT:
        return print_buffer_format(printer, out, value);
    default:
        return operand->kind == OPERAND_SWIZZLE ? print_swizzle(printer, out, value)
                                                : print_number(printer, out, view, operand, number);
    }
}

/* ---- The whole instruction ---- */

/* The printer at one half of an instruction. The general code makes a View of it only when it is called for. */
typedef struct Progress {
    Printer printer;
    const gfxmc_instruction *instruction;
    const Form *form;
} Progress;

ALWAYS_INLINE View view_of(const Progress *progress) {
    return view_as(progress->printer.target, progress->instruction, progress->form);
}

/* `changed` is the folded bits of those that may have to be printed. */
static APART char *print_modifiers(Progress *progress, char *out, uint32_t changed) {
    View view = view_of(progress);
    const uint16_t *index = view.operands + view.layout->positional_count;
    for (const uint16_t *end = view.operands + view.layout->operand_count; index < end; index++) {
        const Operand *operand = &isa_operands[*index];
        if (!(changed & operand->glance.hindrances))
            continue;
        int64_t value = read_number(operand, view.instruction->words);
        if (UNLIKELY(operand->flags & OPTION_AS_GIVEN) && is_echo(&progress->printer, view.instruction))
            value = view.instruction->spelling & SPELT_GIVEN ? value | !operand->mask : 0;
        if (value != operand->fallback || operand->flags & (OPTION_ALWAYS | OPTION_REQUIRED))
            out = print_modifier(&progress->printer, out, &view, operand, value);
    }
    return out;
}

static bool is_shown(const View *view, const Operand *operand) {
    bool is_omitted_zero = operand->kind == OPERAND_NUMBER &&
                           (operand->flags & (OPTION_OPTIONAL | OPTION_ALWAYS)) == OPTION_OPTIONAL &&
                           !read_field(operand, view->instruction->words);
    return !(operand->flags & OPTION_UNWRITTEN) && !is_omitted_zero;
}

/* Any positional operand, with what separates it from the text before. */
static APART char *print_operand(Progress *progress, char *out, const uint16_t *place) {
    Printer *printer = &progress->printer;
    View view = view_of(progress);
    const Operand *operand = &isa_operands[*place];
    if (UNLIKELY(operand->flags & (OPTION_UNWRITTEN | OPTION_OPTIONAL)) && !is_shown(&view, operand))
        return out;
    out = place > view.operands && !(operand->flags & OPTION_NO_COMMA) ? EMIT(out, ", ") : EMIT(out, " ");
    if (operand->kind != OPERAND_REGISTER)
        return print_immediate(printer, out, &view, (unsigned)(place - view.operands));
    Register reg = read_register(&view, operand);
    if (reg.marks | printer->vgpr_msb)
        return print_marked(printer, out, &view, operand, reg);
    return add_remark(printer, print_unmarked(printer, out, &view, operand, reg), &view, operand, reg);
}

ALWAYS_INLINE char *print_mnemonic(const Progress *progress, char *out, const Form *form, const Layout *layout) {
    bool is_bare = UNLIKELY(layout->flags & LAYOUT_BARE) && is_echo(&progress->printer, progress->instruction);
    const SuffixText *suffix = suffix_text(is_bare ? SUFFIX_NONE : layout->suffix);
    out = emit_text(out, isa_instructions[form->instruction].name);
    memcpy(out, suffix->text, sizeof suffix->text);
    return out + suffix->size;
}

/* Most operands are only the text of their code. */
ALWAYS_INLINE char *print_half(Progress *progress, char *out, const Form *form, const Layout *layout) {
    const gfxmc_target *target = progress->printer.target;
    const gfxmc_instruction *instruction = progress->instruction;
    const uint32_t *words = instruction->words;
    uint32_t hindrances = fold_marks(bits_and(bits_in(words), isa_patterns[layout->marks])) | ANY_HINDRANCE;
    if (UNLIKELY(progress->printer.vgpr_msb |
                 (instruction->spelling & (SPELT_WIDE_RESULT | SPELT_WIDE_SOURCE | SPELT_QUIRK))))
        hindrances = UINT32_MAX;
    CodeTable codes = codes_of(generation_of(target));
    size_t is_wave64 = target->wave_size / 64;
    const uint16_t *place = operand_list_of(form), *end = place + layout->positional_count;
    out = print_mnemonic(progress, out, form, layout);
    *out = ' ';
    for (char *next = out + 1; place < end; place++, next = EMIT(out, ", ")) {
        const Operand *operand = &isa_operands[*place];
        const Code *code = code_at_entry(codes, entry_at_a_glance(&operand->glance, words[operand->word], is_wave64));
        out = UNLIKELY((code->class | hindrances) & operand->glance.hindrances) ? print_operand(progress, out, place)
                                                                                : emit_code(next, code);
    }
    uint32_t changed = UNLIKELY(layout->flags & LAYOUT_INSISTS) ? UINT32_MAX : changed_modifiers(layout, words);
    return changed ? print_modifiers(progress, out, changed) : out;
}

static APART char *print_second_half(Progress *progress, char *out) {
    const Form *form = second_half_of(progress->printer.target, progress->instruction);
    progress->form = form;
    return form ? print_half(progress, EMIT(out, " :: "), form, &isa_layouts[form->layout]) : out;
}

static APART char *keep_every_bit(const Progress *progress, char *text, char *end) {
    const gfxmc_target *target = progress->printer.target;
    View halves[2];
    bool is_exact =
        !progress->printer.doubtful && !may_be_inexact(halves, view_halves(target, progress->instruction, halves));
    return is_exact ? end : make_exact(target, progress->instruction, text, end);
}

size_t gfxmc_print(const gfxmc_target *target, const gfxmc_instruction *instruction, const gfxmc_print_options *options,
                   char *out) {
    static const gfxmc_print_options plain = {0};
    options = options ? options : &plain;
    const Form *form = &isa_forms[instruction->form];
    const Layout *layout = &isa_layouts[form->layout];
    Progress progress = {{target, options, false, options->vgpr_msb, false}, instruction, form};
    char *end = print_half(&progress, out, form, layout);
    if (UNLIKELY(layout->flags & LAYOUT_FIRST))
        end = print_second_half(&progress, end);
    end -= end[-1] == ' '; /* a gap with nothing after it */
    if (options->exact)
        end = keep_every_bit(&progress, out, end);
    else if (UNLIKELY(!meets_condition(target, form->condition)))
        end = EMIT(end, " unchecked");
    *end = 0;
    return (size_t)(end - out);
}
