/* Messages about operands: their number, kind and size. */
#include <inttypes.h>

#include "core/constants.h"
#include "core/names.h"
#include "core/telling.h"

static void tell_no_named_register(Telling *telling) {
    const Word *word = telling->word.size - 1 < LONGEST_WORD ? find_word(telling->word.at, telling->word.size) : NULL;
    ProcessorSet owners = 0;
    for (unsigned i = word ? word->named_register : 0; i; i = isa_named_registers[i].next)
        owners |= processors_meeting(isa_named_registers[i].generations, isa_named_registers[i].condition);
    TELL(telling, "this processor has no register %.*s%s", WORD(telling), owners ? "; it is on " : "");
    say_processors(&telling->message, owners);
}

void tell_no_such_register(Telling *telling) {
    const gfxmc_target *target = telling->target;
    /* The problem points at the whole operand, with any marks. */
    const char *at = telling->word.at + strspn(telling->word.at, "-|[ \t");
    while (*skip_name(at) == '(')
        at = skip_name(at) + strspn(skip_name(at), "(-| \t");
    telling->word = (Span){at, (size_t)(skip_name(at) - at)};
    bool is_numbered = char_is(at[1], CHAR_DIGIT) || telling->word.size == 1 || memcmp(at, "acc", 3) == 0;
    if (memcmp(at, "ttmp", 4) == 0)
        TELL(telling, "this processor has ttmp0 to ttmp%u", 123 - target_property(target, PROPERTY_FIRST_TTMP));
    else if (!is_numbered)
        tell_no_named_register(telling);
    else if (*at == 's')
        TELL(telling, "this processor has s0 to s%u", target_property(target, PROPERTY_ADDRESSABLE_SGPRS) - 1);
    else if (*at == 'a' && !has_feature(target, FEATURE_MAI_INSTS))
        TELL(telling, "this processor has no AGPRs, which need the feature mai-insts");
    else
        TELL(telling, "an instruction can name %c0 to %c255", *at, *at);
}

void tell_operand_count(Telling *telling) {
    const Form *form = telling->problem->form;
    const Layout *layout = &isa_layouts[form->layout];
    Suggestions suggestions = near_words(telling, false);
    Keyword keyword = keyword_at(telling);
    if (suggestions.count || (keyword && isa_keywords[keyword].argument != ARGUMENT_FLAG)) {
        tell_unknown_modifier(telling);
        return;
    }
    if (layout->written_count == 1 && operand_of(form, 0)->kind >= OPERAND_NAME &&
        !at_statement_end(telling->word.at)) {
        TELL(telling, "unexpected text: %s takes only ", mnemonic_name(telling));
        say_expectation(&telling->message, telling->target, operand_of(form, 0));
        return;
    }
    TELL(telling, "too %s operands: %s takes %u",
         at_statement_end(telling->word.at) || *telling->word.at == ':' ? "few" : "many", mnemonic_name(telling),
         layout->written_count);
    for (unsigned i = 0; i < layout->written_count; i++) {
        TELL(telling, "%s%s: ", i ? "; " : " (", operand_name(operand_of(form, i)));
        say_expectation(&telling->message, telling->target, operand_of(form, i));
    }
    TELL(telling, "%s", layout->written_count ? ")" : "");
    const Operand *first = layout->written_count ? operand_of(form, 0) : NULL;
    if (first && first->role == ROLE_DATA && first->flags & OPTION_WRITE && has_trait(form, TRAIT_LOAD) &&
        effects_of(form)->table == TABLE_MUBUF && !form_taking(telling, KEYWORD_LDS))
        TELL(telling, "; on this processor it has no lds form, which would leave out the data");
}

void tell_operand(Telling *telling) {
    const Operand *operand = telling->problem->operand;
    const Layout *layout = &isa_layouts[telling->problem->form->layout];
    Suggestions suggestions = near_words(telling, true);
    TELL(telling, "expected ");
    say_expectation(&telling->message, telling->target, operand);
    TELL(telling, " as %s", operand_name(operand));
    if (layout->suffix && layout->suffix != SUFFIX_E64)
        TELL(telling, " of the %s form", suffix_text(layout->suffix)->text);
    const char *at = telling->word.at;
    bool is_nothing = SPAN_IS(telling->word, "null") || SPAN_IS(telling->word, "0");
    if (*at == 'a' && (at[1] == '[' || char_is(at[1], CHAR_DIGIT)) && operand->classes & CLASS_VGPR)
        TELL(telling, "; on this processor it cannot be in AGPRs");
    else if (is_nothing && operand->role == ROLE_SADDR)
        TELL(telling, "; for none, write off");
    else if (is_nothing && operand->classes & CLASS_NULL && generation_of(telling->target) >= GFX10)
        TELL(telling, "; for 0, write null");
    else
        say_suggestions(&telling->message, &suggestions);
}

void tell_register_count(Telling *telling) {
    const Problem *problem = telling->problem;
    const Operand *operand = problem->operand;
    if (operand->count_rule == COUNT_MASK) {
        bool is_wave32 = telling->target->wave_size == 32;
        TELL(telling, "in wave%u, %s is %s", telling->target->wave_size, operand_name(operand),
             is_wave32 ? "one register, such as vcc_lo or s0" : "two registers, such as vcc or s[0:1]");
        if (generation_of(telling->target) >= GFX10)
            TELL(telling, "; -mattr=+wavefrontsize%u selects the other size", is_wave32 ? 64 : 32);
    } else if (!problem->most) {
        TELL(telling, "without offen or idxen there is no address in VGPRs: write off");
    } else {
        TELL(telling, "%s must be %" PRId64, operand_name(operand), problem->least);
        if (problem->most > problem->least)
            TELL(telling, " to %" PRId64, problem->most);
        TELL(telling, " register%s%s", problem->most > 1 ? "s" : "",
             operand->kind == OPERAND_ADDRESS ? " in all, for this instruction with this dim and a16"
                                              : count_reason(operand));
    }
}

void tell_mark(Telling *telling) {
    const Problem *problem = telling->problem;
    const Layout *layout = &isa_layouts[problem->form->layout];
    TELL(telling, "%s of %s%s takes no %s", operand_name(problem->operand), mnemonic_name(telling),
         suffix_text(layout->suffix)->text,
         problem->least == GFXMC_NEG   ? "negation"
         : problem->least == GFXMC_ABS ? "absolute value"
                                       : "sext");
    if (problem->least == GFXMC_NEG && form_takes(problem->form, KEYWORD_NEG_LO))
        TELL(telling, "; use neg_lo and neg_hi");
    else if (layout->suffix == SUFFIX_E32 && problem->operand->flags & OPTION_FLOAT)
        TELL(telling, "; the _e64 form does");
}

void tell_constant(Telling *telling) {
    Constants type = telling->problem->operand->constants;
    if (telling->problem->least)
        TELL(telling, "a 64-bit integer operand takes a real only if it is an inline constant: 0.5, 1.0, 2.0, 4.0 or "
                      "their negatives");
    else if (is_64_bit(type))
        TELL(telling, "this does not fit in the 32-bit literal that the instruction has room for");
    else
        TELL(telling, "this does not fit in %s, which is %u bits wide", operand_name(telling->problem->operand),
             is_16_bit(type) ? 16 : 32);
}

/* A misspelt register reads as a symbol. */
void tell_near_registers(Telling *telling) {
    Span word = telling->word;
    if (!char_is(*word.at, CHAR_NAME_START) || char_is(word.at[1], CHAR_DIGIT) || keyword_at(telling))
        return;
    Suggestions suggestions = near_words(telling, true);
    say_suggestions(&telling->message, &suggestions);
}
