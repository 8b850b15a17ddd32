/* The words for what the parser found wrong: what was expected, why, and what to write instead. */
#include <inttypes.h>

#include "core/constants.h"
#include "core/cursor.h"
#include "core/emit.h"
#include "core/names.h"
#include "core/rules.h"
#include "core/wording.h"

typedef struct Telling {
    Message message;
    const gfxmc_target *target;
    const Problem *problem;
    const Mnemonic *mnemonic;
    const uint16_t *forms; /* the mnemonic's, in this generation */
    Span word;             /* at the place of the problem */
} Telling;

#define TELL(telling, ...) say(&(telling)->message, __VA_ARGS__)
#define WORD(telling) quoted_size((telling)->word.size), (telling)->word.at

static const char *mnemonic_name(const Telling *telling) {
    return isa_text + telling->mnemonic->name;
}

static Suggestions suggestions_for(const Telling *telling) {
    return (Suggestions){.word = telling->word.at, .size = telling->word.size};
}

/* ---- The instruction as a whole ---- */

static void tell_unknown_mnemonic(Telling *telling) {
    if (!telling->word.size) {
        TELL(telling, "expected an instruction");
        return;
    }
    TELL(telling, "unknown instruction '%.*s'", WORD(telling));
    Suggestions suggestions = suggestions_for(telling);
    Suffix suffix;
    look_up_mnemonic(telling->word.at, telling->word.size, &suffix);
    suggestions.size -= suggestions.size <= LONGEST_WORD ? suffix_text(suffix)->size : 0;
    for (const Mnemonic *known = isa_mnemonics; known < isa_mnemonics + MNEMONIC_SLOTS; known++)
        if (first_available(telling->target, known))
            consider_name(&suggestions, isa_text + known->name);
    say_suggestions(&telling->message, &suggestions);
}

static void tell_missing_features(Telling *telling, unsigned condition) {
    const Condition *wanted = &isa_conditions[condition];
    for (unsigned feature = 0, count = 0; feature < FEATURE_COUNT; feature++) {
        const FeatureInfo *info = &isa_features[feature];
        bool has = has_feature(telling->target, feature);
        if (set_has(has ? wanted->barred : wanted->needed, feature))
            TELL(telling, "%s%s%s (%s)", count++ ? " and " : "",
                 has             ? "a processor without "
                 : info->is_mode ? "-mattr=+"
                                 : "the feature ",
                 isa_text + info->name, isa_text + info->meaning);
    }
}

/* The name under which this target has the same operation. */
static const char *local_name(const Telling *telling) {
    for (unsigned generation = 0; generation < GENERATION_COUNT; generation++) {
        unsigned elsewhere = isa_candidates[telling->mnemonic->forms[generation]];
        for (const Mnemonic *other = isa_mnemonics; elsewhere && other < isa_mnemonics + MNEMONIC_SLOTS; other++) {
            const Form *form = first_available(telling->target, other);
            if (form && isa_instructions[form->instruction].operation ==
                            isa_instructions[isa_forms[elsewhere].instruction].operation)
                return name_of_form(form);
        }
    }
    return NULL;
}

static void tell_wrong_processor(Telling *telling) {
    ProcessorSet owners = processors_with(telling->mnemonic);
    const char *processor = isa_processors[telling->target->internal.index].identity.name,
               *instead = local_name(telling);
    unsigned form = *telling->forms;
    for (unsigned generation = 0; !form && generation < GENERATION_COUNT; generation++)
        form = isa_candidates[telling->mnemonic->forms[generation]];
    if (owners >> telling->target->internal.index & 1) {
        TELL(telling, "%s needs ", mnemonic_name(telling));
        tell_missing_features(telling, isa_forms[form].condition);
        return;
    }
    TELL(telling, "%s has no %s", processor, mnemonic_name(telling));
    if (instead)
        TELL(telling, ": write %s", instead);
    if (!instead && !meets_condition(telling->target, isa_forms[form].condition) &&
        !(processors_meeting(UINT16_MAX, isa_forms[form].condition) >> telling->target->internal.index & 1)) {
        TELL(telling, ", which needs ");
        tell_missing_features(telling, isa_forms[form].condition);
    }
    TELL(telling, "; %s is on ", instead ? "that name" : "it");
    say_processors(&telling->message, owners);
}

static void tell_feature(Telling *telling) {
    unsigned condition = telling->problem->form->condition;
    TELL(telling, "with these operands, %s needs ", mnemonic_name(telling));
    tell_missing_features(telling, condition);
    ProcessorSet owners = processors_meeting(UINT16_MAX, condition) & processors_with(telling->mnemonic);
    if (!(owners >> telling->target->internal.index & 1)) {
        TELL(telling, ", which is on ");
        say_processors(&telling->message, owners);
    }
}

static void tell_suffix(Telling *telling) {
    unsigned suffixes = 0, flags = 0, count = 0;
    for (const uint16_t *form = telling->forms; *form; form++) {
        suffixes |= isa_layouts[isa_forms[*form].layout].suffixes;
        flags |= isa_layouts[isa_forms[*form].layout].flags;
    }
    bool is_half = flags & (LAYOUT_FIRST | LAYOUT_SECOND);
    if (telling->problem->least == 2) {
        TELL(telling,
             !is_half               ? "%s cannot be half of a dual instruction; those begin with v_dual_"
             : flags & LAYOUT_FIRST ? "no dual instruction pairs %s with this second half"
                                    : "%s can only be the second half of a dual instruction",
             mnemonic_name(telling));
    } else if (is_half) {
        TELL(telling, "%s is half of a dual instruction: write X :: Y", mnemonic_name(telling));
    } else {
        TELL(telling, "%s has no such form on this processor; write it with no suffix", mnemonic_name(telling));
        for (unsigned suffix = SUFFIX_E32; suffix < SUFFIX_COUNT; suffix++)
            if (suffixes >> suffix & 1)
                TELL(telling, "%s%s", count++ ? (suffixes >> suffix > 1 ? ", " : " or ") : ", or with ",
                     suffix_text(suffix)->text);
    }
}

/* ---- Words that mean nothing here ---- */

static bool form_takes(const Form *form, Keyword slot) {
    const Layout *layout = &isa_layouts[form->layout];
    for (unsigned i = layout->positional_count; i < layout->operand_count; i++)
        if (operand_of(form, i)->keyword == slot)
            return true;
    return false;
}

static const Form *form_taking(const Telling *telling, Keyword slot) {
    for (const uint16_t *form = telling->forms; *form; form++)
        if (meets_condition(telling->target, isa_forms[*form].condition) && form_takes(&isa_forms[*form], slot))
            return &isa_forms[*form];
    return NULL;
}

static void tell_modifiers_taken(Telling *telling) {
    Keyword taken[KEYWORD_COUNT];
    unsigned count = 0;
    for (unsigned keyword = 1; keyword < KEYWORD_COUNT; keyword++)
        if (isa_keywords[keyword].slot == keyword && form_taking(telling, keyword))
            taken[count++] = keyword;
    TELL(telling, count ? "; it takes " : "; it takes no modifiers");
    for (unsigned i = 0; i < count; i++)
        TELL(telling, "%s%s", list_separator(i, count, " and "),
             taken[i] == KEYWORD_QUAD_PERM ? "the DPP controls" : isa_text + isa_keywords[taken[i]].name);
}

/* Registers that the target has, and modifiers that the instruction takes. */
static Suggestions near_words(const Telling *telling, bool with_registers) {
    Suggestions suggestions = suggestions_for(telling);
    for (const Word *word = isa_words; word < isa_words + WORD_SLOTS; word++)
        if (word->keyword ? form_taking(telling, isa_keywords[word->keyword].slot) != NULL
                          : with_registers && word->named_register)
            consider_name(&suggestions, isa_text + word->name);
    if (with_registers)
        consider_name(&suggestions, "off");
    bool is_right = suggestions.count && !suggestions.distance &&
                    memcmp(suggestions.names[0], suggestions.word, suggestions.size) == 0;
    suggestions.count = is_right || suggestions.size < 3 ? 0 : suggestions.count;
    return suggestions;
}

static Keyword keyword_at(const Telling *telling) {
    Span word = telling->word;
    const Word *found = word.size - 1 < LONGEST_WORD ? find_word(word.at, word.size) : NULL;
    if (!found && word.size > 2 && word.size < LONGEST_WORD && memcmp(word.at, "no", 2) == 0)
        found = find_word(word.at + 2, word.size - 2);
    return found ? found->keyword : KEYWORD_NONE;
}

static void tell_unknown_modifier(Telling *telling) {
    Keyword keyword = keyword_at(telling);
    Suggestions suggestions = near_words(telling, false);
    if (keyword) {
        const char *name = isa_text + isa_keywords[keyword].name;
        TELL(telling,
             isa_keywords[keyword].argument == ARGUMENT_FLAG ? "%s is a flag, and takes no value"
                                                             : "%s needs a value, as in %s:1",
             name, name);
    } else if (*skip_blanks(telling->word.at + telling->word.size) != ':' && !suggestions.count) {
        TELL(telling, "expected a modifier here: the operands come before all modifiers");
    } else {
        TELL(telling, "%s has no modifier '%.*s'", mnemonic_name(telling), WORD(telling));
        say_suggestions(&telling->message, &suggestions);
        if (!suggestions.count)
            tell_modifiers_taken(telling);
    }
}

static void tell_unwanted_modifier(Telling *telling) {
    const Form *other = form_taking(telling, isa_keywords[keyword_at(telling)].slot);
    if (!other) {
        TELL(telling, "%s takes no %.*s on this processor", mnemonic_name(telling), WORD(telling));
        tell_modifiers_taken(telling);
        return;
    }
    Suffix suffix = (Suffix)(31 - __builtin_clz(isa_layouts[other->layout].suffixes));
    TELL(telling, "%.*s does not go with these operands and modifiers", WORD(telling));
    if (isa_layouts[telling->problem->form->layout].suffixes != isa_layouts[other->layout].suffixes)
        TELL(telling, ": it belongs to the %s form of %s", suffix_text(suffix)->text, mnemonic_name(telling));
}

static void tell_unknown_name(Telling *telling, NameTable table) {
    Span word = telling->word;
    if (find_name(NULL, table, word.at, word.size) >= 0) {
        TELL(telling, "this processor has no %.*s; it has ", WORD(telling));
    } else {
        Suggestions suggestions = suggestions_for(telling);
        EACH_NAME (name, table)
            if (name_holds(telling->target, name) && !name->count)
                consider_name(&suggestions, isa_text + name->text);
        if (suggestions.count) {
            TELL(telling, "unknown name '%.*s'", WORD(telling));
            say_suggestions(&telling->message, &suggestions);
            return;
        }
        TELL(telling, "expected ");
    }
    say_names(&telling->message, telling->target, table, 16);
}

static void tell_choice(Telling *telling) {
    const Operand *operand = telling->problem->operand;
    const char *name = isa_text + isa_keywords[operand->keyword].name;
    bool is_policy = operand->flags & OPTION_UNORDERED && has_trait(telling->problem->form, TRAIT_ATOMIC);
    bool has_result = operand->flags & OPTION_REQUIRED;
    if (telling->problem->least && is_policy) {
        TELL(telling, has_result ? "with a destination, an atomic must ask for the old value: write glc, sc0 or "
                                   "th:TH_ATOMIC_RETURN, as the processor has it"
                                 : "this asks for the old value, but there is no destination for it, or this processor "
                                   "cannot return it");
    } else if (telling->problem->least) {
        TELL(telling,
             operand->keyword == KEYWORD_OP_SEL
                 ? "%s disagrees with the .l and .h of the operands, or sets a bit that must be 0"
                 : "%s sets a bit that must be 0 for this instruction",
             name);
    } else {
        TELL(telling, "expected ");
        say_names(&telling->message, telling->target, operand->names, 16);
    }
}

/* ---- Operands ---- */

static void tell_no_such_register(Telling *telling) {
    const gfxmc_target *target = telling->target;
    const char *at = telling->word.at;
    bool is_numbered = char_is(at[1], CHAR_DIGIT) || telling->word.size == 1 || memcmp(at, "acc", 3) == 0;
    if (memcmp(at, "ttmp", 4) == 0)
        TELL(telling, "this processor has ttmp0 to ttmp%u", 123 - target_property(target, PROPERTY_FIRST_TTMP));
    else if (!is_numbered)
        TELL(telling, "this processor has no register %.*s", WORD(telling));
    else if (*at == 's')
        TELL(telling, "this processor has s0 to s%u", target_property(target, PROPERTY_ADDRESSABLE_SGPRS) - 1);
    else if (*at == 'a' && !has_feature(target, FEATURE_MAI_INSTS))
        TELL(telling, "this processor has no AGPRs; gfx908, gfx90a and gfx94x have them");
    else
        TELL(telling, "an instruction can name %c0 to %c255", *at, *at);
}

static void tell_operand_count(Telling *telling) {
    const Form *form = telling->problem->form;
    const Layout *layout = &isa_layouts[form->layout];
    Suggestions suggestions = near_words(telling, false);
    Keyword keyword = keyword_at(telling);
    if (keyword && isa_keywords[keyword].argument != ARGUMENT_FLAG) {
        tell_unknown_modifier(telling);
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
    say_suggestions(&telling->message, &suggestions);
}

static void tell_operand(Telling *telling) {
    const Operand *operand = telling->problem->operand;
    const Layout *layout = &isa_layouts[telling->problem->form->layout];
    Suggestions suggestions = near_words(telling, true);
    TELL(telling, "expected ");
    say_expectation(&telling->message, telling->target, operand);
    TELL(telling, " as %s", operand_name(operand));
    if (layout->suffix && layout->suffix != SUFFIX_E64)
        TELL(telling, " of the %s form", suffix_text(layout->suffix)->text);
    say_suggestions(&telling->message, &suggestions);
}

static void tell_register_count(Telling *telling) {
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

static void tell_mark(Telling *telling) {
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

static void tell_constant(Telling *telling) {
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

static void tell_missing_modifier(Telling *telling) {
    const Operand *operand = telling->problem->operand;
    if (operand->keyword == KEYWORD_TH)
        TELL(telling, "with a destination, an atomic needs th:TH_ATOMIC_RETURN");
    else if (operand->names) {
        TELL(telling, "this form of %s needs %s", mnemonic_name(telling),
             operand->keyword == KEYWORD_DIM ? "dim:" : "");
        say_names(&telling->message, telling->target, operand->names, operand->keyword == KEYWORD_DIM ? 8 : 16);
    } else
        TELL(telling, "with these operands, %s needs %s", mnemonic_name(telling), operand_name(operand));
}

static void tell_form_problem(Telling *telling) {
    const Problem *problem = telling->problem;
    const Operand *operand = problem->operand;
    switch (problem->kind) {
    case PROBLEM_OPERAND_COUNT:
        tell_operand_count(telling);
        break;
    case PROBLEM_MISSING_MODIFIER:
        tell_missing_modifier(telling);
        break;
    case PROBLEM_UNWANTED_MODIFIER:
        tell_unwanted_modifier(telling);
        break;
    case PROBLEM_OPERAND:
        tell_operand(telling);
        break;
    case PROBLEM_MARK:
        tell_mark(telling);
        break;
    case PROBLEM_REGISTER_COUNT:
        tell_register_count(telling);
        break;
    case PROBLEM_HALF:
        TELL(telling,
             operand->flags & OPTION_HALVES
                 ? "%s is 16 bits wide: in true16, write it with .l or .h, like the other 16-bit operands"
                 : "%s takes no .l or .h: either it is not a 16-bit VGPR, or the other 16-bit operands need one too",
             operand_name(operand));
        break;
    case PROBLEM_NO_LITERAL:
        TELL(telling,
             "this needs a literal, which %s of %s%s cannot be; use a register, or an inline constant: -16 to 64, or "
             "0.5, 1.0, 2.0, 4.0 or their negatives",
             operand_name(operand), mnemonic_name(telling),
             suffix_text(isa_layouts[problem->form->layout].suffix)->text);
        break;
    case PROBLEM_CONSTANT:
        tell_constant(telling);
        break;
    case PROBLEM_MODIFIER_ORDER:
        TELL(telling, "%.*s must come before %s", WORD(telling), isa_text + isa_keywords[problem->least].name);
        break;
    case PROBLEM_CHOICE:
        tell_choice(telling);
        break;
    case PROBLEM_CONSTANT_BUS:
        TELL(telling,
             "this is one scalar value too many for the constant bus: %s can read %u in all, of SGPRs, vcc, m0 and "
             "literals; move one to a VGPR",
             mnemonic_name(telling), constant_bus_limit(telling->target, problem->form));
        break;
    default:
        tell_feature(telling);
        break;
    }
}

void describe_problem(const Parser *parser, char text[GFXMC_MAX_MESSAGE]) {
    const Problem *problem = &parser->problem;
    Telling telling = {begin_message(text), parser->target, problem,
                       .word = {problem->at, (size_t)(skip_name(problem->at) - problem->at)}};
    Suffix suffix;
    if (problem->mnemonic)
        telling.mnemonic =
            look_up_mnemonic(problem->mnemonic, (size_t)(skip_name(problem->mnemonic) - problem->mnemonic), &suffix);
    telling.forms = isa_candidates + (telling.mnemonic ? telling.mnemonic->forms[generation_of(parser->target)] : 0);
    switch (problem->kind) {
    case PROBLEM_NONE:
    case PROBLEM_REPORTED:
        break;
    case PROBLEM_PLAIN:
        TELL(&telling, "%s", problem->detail);
        break;
    case PROBLEM_UNKNOWN_MNEMONIC:
        tell_unknown_mnemonic(&telling);
        break;
    case PROBLEM_WRONG_PROCESSOR:
        tell_wrong_processor(&telling);
        break;
    case PROBLEM_SUFFIX:
        tell_suffix(&telling);
        break;
    case PROBLEM_UNKNOWN_MODIFIER:
        tell_unknown_modifier(&telling);
        break;
    case PROBLEM_UNKNOWN_NAME:
        tell_unknown_name(&telling, (NameTable)problem->least);
        break;
    case PROBLEM_NO_SUCH_REGISTER:
        tell_no_such_register(&telling);
        break;
    case PROBLEM_RANGE:
        TELL(&telling,
             problem->least == problem->most ? "%s must be %" PRId64 " here"
                                             : "%s must be from %" PRId64 " to %" PRId64,
             problem->detail                      ? problem->detail
             : problem->operand->role == ROLE_IMM ? "the number"
                                                  : operand_name(problem->operand),
             problem->least, problem->most);
        break;
    case PROBLEM_ALIGNMENT:
        TELL(&telling,
             problem->operand
                 ? "on this processor, these registers must be aligned: the first one's number must be even"
                 : "an SGPR tuple of this size must be aligned: the first one's number must be a multiple of %" PRId64,
             problem->least);
        break;
    case PROBLEM_UNHEEDED_BITS:
        TELL(&telling, "the hardware reads only the bits %#" PRIx64 " of this count, so it acts as %" PRId64,
             (uint64_t)problem->most, problem->least);
        break;
    default:
        tell_form_problem(&telling);
    }
}
