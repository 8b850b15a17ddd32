#include "core/exact.h"

#include "core/emit.h"
#include "core/names.h"
#include "core/parse.h"
#include "core/rules.h"

static bool register_may_be_inexact(const View *view, const Operand *operand, unsigned *scalars) {
    Register reg = read_register(view, operand);
    unsigned class = class_of(view, reg);
    *scalars += reg.code < CODE_VGPR && class != CLASS_INLINE && operand->flags & OPTION_READ;
    if (!reg.count)
        return read_field(operand, view->instruction->words);
    bool has_shorter_way = class == CLASS_VCC && operand->flags & OPTION_AS_WRITTEN; /* SDWA can also imply vcc */
    if (class == CLASS_INLINE)
        return operand->flags & OPTION_NO_INLINE;
    return class == CLASS_SYSTEM || has_shorter_way || reg.code != aligned_code(reg, class) ||
           is_misaligned(view->target, operand, reg) || (reg.code < CODE_VGPR && reg.count > 2 && class != CLASS_SGPR);
}

bool may_be_inexact(const View *halves, unsigned count) {
    const gfxmc_target *target = halves->target;
    unsigned scalars = 0;
    if ((halves->instruction->spelling & (SPELT_QUIRK | SPELT_IN_TEXT)) == SPELT_QUIRK)
        return true;
    for (const View *view = halves; view < halves + count; view++) {
        const Layout *layout = view->layout;
        Bits expected = blank_bits(view->form),
             unused = bits_or(isa_patterns[layout->checked], isa_patterns[layout->spare]);
        if (has_feature(target, FEATURE_FILL_UNUSED_SOURCES))
            expected = bits_or(expected, isa_patterns[layout->filler]);
        if (bits_differ(bits_in(view->instruction->words), expected, unused) ||
            !meets_condition(target, view->form->condition) || layout->flags & LAYOUT_SHADOWED)
            return true;
        for (unsigned i = 0; i < layout->positional_count; i++) {
            const Operand *operand = operand_at(view, i);
            scalars += operand->kind == OPERAND_LITERAL;
            if (operand->kind == OPERAND_REGISTER && register_may_be_inexact(view, operand, &scalars))
                return true;
        }
    }
    unsigned rules = rules_to_check(target, halves->layout, scalars);
    return rules && check_rules(halves, count, rules).kind;
}

static bool assembles(const gfxmc_target *target, const char *text, unsigned size, gfxmc_instruction *out) {
    return gfxmc_parse(target, text, out, NULL) && out->size == size;
}

static char *emit_words(char *out, const uint32_t *words, unsigned count, const char separator[2],
                        size_t separator_size) {
    for (unsigned i = 0; i < count; i++)
        out = emit_hex(i ? (char *)memcpy(out, separator, separator_size) + separator_size : out, words[i]);
    return out;
}

/* Appends to `text`, which ends at `end`, what it needs. False if nothing helps. */
static bool complete(const gfxmc_target *target, const gfxmc_instruction *instruction, char *text, char *end) {
    gfxmc_instruction again;
    *end = 0;
    if (!assembles(target, text, instruction->size, &again)) {
        end = EMIT(end, " unchecked");
        *end = 0;
        if (!assembles(target, text, instruction->size, &again))
            return false;
    }
    unsigned count = 0;
    for (unsigned i = 0; i < instruction->size / 4U; i++) {
        again.words[i] ^= instruction->words[i];
        count = again.words[i] ? i + 1 : count;
    }
    if (count)
        *EMIT(emit_words(EMIT(end, " flip_bits:["), again.words, count, ",", 1), "]") = 0;
    return !count || assembles(target, text, instruction->size, &again);
}

/* Puts the form's suffix after the mnemonic, and returns the new end. */
static char *insert_suffix(const Form *form, char *text, char *end) {
    const SuffixText *suffix = suffix_text((Suffix)(31 - __builtin_clz(isa_layouts[form->layout].suffixes)));
    char *after_name = text + text_size(isa_instructions[form->instruction].name);
    memmove(after_name + suffix->size, after_name, (size_t)(end - after_name));
    memcpy(after_name, suffix->text, suffix->size);
    return end + suffix->size;
}

char *make_exact(const gfxmc_target *target, const gfxmc_instruction *instruction, char *text, char *end) {
    const Form *form = &isa_forms[instruction->form];
    /* The symbol is left out, and so is the echo of how it was written. */
    gfxmc_instruction bare = *instruction;
    bare.spelling &= (uint8_t)~SPELT_IN_TEXT;
    char plain[GFXMC_MAX_TEXT];
    gfxmc_target sober = *target;
    set_put(sober.internal.features, FEATURE_LLVM_QUIRKS, false);
    char *plain_end = plain + gfxmc_print(&sober, &bare, NULL, plain);
    plain_end -= meets_condition(target, form->condition) ? 0 : sizeof " unchecked" - 1;
    bool works = complete(target, instruction, plain, plain_end);
    if (!works && isa_layouts[form->layout].flags & LAYOUT_SHADOWED) {
        plain_end = insert_suffix(form, plain, plain_end);
        end = insert_suffix(form, text, end);
        works = complete(target, instruction, plain, plain_end);
    }
    if (!works)
        return emit_words(EMIT(text, ".long "), instruction->words, instruction->size / 4U, ", ", 2);
    return (char *)memcpy(end, plain_end, strlen(plain_end)) + strlen(plain_end);
}
