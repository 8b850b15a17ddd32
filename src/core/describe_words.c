/* Messages about modifiers, and about names that mean nothing here. */
#include "core/names.h"
#include "core/telling.h"

bool form_takes(const Form *form, Keyword slot) {
    const Layout *layout = &isa_layouts[form->layout];
    for (unsigned i = layout->positional_count; i < layout->operand_count; i++)
        if (operand_of(form, i)->keyword == slot)
            return true;
    return false;
}

const Form *form_taking(const Telling *telling, Keyword slot) {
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
Suggestions near_words(const Telling *telling, bool with_registers) {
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

Keyword keyword_at(const Telling *telling) {
    Span word = telling->word;
    const Word *found = word.size - 1 < LONGEST_WORD ? find_word(word.at, word.size) : NULL;
    if (!found && word.size > 2 && word.size < LONGEST_WORD && memcmp(word.at, "no", 2) == 0)
        found = find_word(word.at + 2, word.size - 2);
    return found ? found->keyword : KEYWORD_NONE;
}

void tell_unknown_modifier(Telling *telling) {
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

/* The cache policy has had three sets of names. */
static void tell_cache_policy(Telling *telling, Keyword keyword) {
    if (form_taking(telling, KEYWORD_TH))
        TELL(telling, ", where th: and scope: set the cache policy%s",
             has_trait(&isa_forms[*telling->forms], TRAIT_ATOMIC) ? " and th:TH_ATOMIC_RETURN asks for the old value"
                                                                  : "");
    else if (form_taking(telling, KEYWORD_SC0) && keyword <= KEYWORD_SCC && keyword != KEYWORD_DLC)
        TELL(telling, ", where that bit is %s", keyword == KEYWORD_GLC ? "sc0" : keyword == KEYWORD_SLC ? "nt" : "sc1");
}

void tell_unwanted_modifier(Telling *telling) {
    const Form *other = form_taking(telling, isa_keywords[keyword_at(telling)].slot);
    if (!other) {
        Keyword keyword = keyword_at(telling);
        TELL(telling, "%s takes no %.*s on this processor", mnemonic_name(telling), WORD(telling));
        if (keyword >= KEYWORD_GLC && keyword <= KEYWORD_SCOPE)
            tell_cache_policy(telling, keyword);
        tell_modifiers_taken(telling);
        return;
    }
    Suffix suffix = (Suffix)(31 - __builtin_clz(isa_layouts[other->layout].suffixes));
    TELL(telling, "%.*s does not go with these operands and modifiers", WORD(telling));
    if (isa_layouts[telling->problem->form->layout].suffixes != isa_layouts[other->layout].suffixes)
        TELL(telling, ": it belongs to the %s form of %s", suffix_text(suffix)->text, mnemonic_name(telling));
}

void tell_unknown_name(Telling *telling, NameTable table) {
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

void tell_choice(Telling *telling) {
    const Operand *operand = telling->problem->operand;
    const char *name = isa_text + isa_keywords[operand->keyword].name;
    bool is_policy = operand->flags & OPTION_UNORDERED && has_trait(telling->problem->form, TRAIT_ATOMIC);
    bool has_result = operand->flags & OPTION_REQUIRED;
    if (telling->problem->least && is_policy) {
        TELL(telling, has_result ? "with a destination, an atomic must ask for the old value: write glc, sc0 or "
                                   "th:TH_ATOMIC_RETURN, as the processor has it"
                                 : "this asks for the old value, but there is no destination for it, or this processor "
                                   "cannot return it");
    } else if (telling->problem->least && isa_keywords[operand->keyword].argument == ARGUMENT_FLAG) {
        TELL(telling, "this form of %s fixes %s the other way; leave out %.*s", mnemonic_name(telling), name,
             WORD(telling));
    } else if (telling->problem->least) {
        TELL(telling,
             operand->keyword == KEYWORD_OP_SEL
                 ? "%s disagrees with the .l and .h of the operands, or sets a bit that must be 0"
                 : "%s sets a bit that must be 0 for this instruction",
             name);
    } else {
        TELL(telling, "on this processor, %s takes %s%s", mnemonic_name(telling),
             is_table_of_choices(operand->names) ? "" : name, is_table_of_choices(operand->names) ? "" : ":");
        say_names(&telling->message, telling->target, operand->names, 16);
    }
}

void tell_missing_modifier(Telling *telling) {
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
