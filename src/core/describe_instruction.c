/* Messages about an instruction as a whole: its name, its suffix, and the processors that have it. */
#include "core/names.h"
#include "core/telling.h"

/* Among the names that the target has. `alike` keeps to close ones with the same unit and type, as v_ and f32 are. */
static Suggestions near_mnemonics(const gfxmc_target *target, const char *word, size_t size, bool alike) {
    Suggestions suggestions = {.word = word, .size = size, .distance = alike ? 2 : 0};
    for (const Mnemonic *known = isa_mnemonics; known < isa_mnemonics + MNEMONIC_SLOTS; known++) {
        const char *name = isa_text + known->name;
        size_t name_size = known->name ? text_size(known->name) : 0;
        if (!name_size || (alike && (*name != *word) | (memcmp(name + name_size - 2, word + size - 2, 2) != 0)))
            continue;
        if (may_be_near(&suggestions, name, name_size) && first_available(target, known))
            consider_name(&suggestions, name);
    }
    return suggestions;
}

void tell_unknown_mnemonic(Telling *telling) {
    Span word = telling->word;
    if (!word.size) {
        TELL(telling, "expected an instruction");
        return;
    }
    TELL(telling, "unknown instruction '%.*s'", WORD(telling));
    Suffix suffix = SUFFIX_NONE;
    look_up_mnemonic(word.at, word.size, &suffix);
    Suggestions suggestions = near_mnemonics(telling->target, word.at, word.size - suffix_text(suffix)->size, false);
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

/* The name under which this target has the operation that the mnemonic is in the nearest generation. */
static const char *local_name(const Telling *telling) {
    unsigned last = UINT32_MAX;
    for (unsigned step = 0; step < 2 * GENERATION_COUNT; step++) {
        unsigned here = generation_of(telling->target), generation = step % 2 ? here + step / 2 : here - step / 2;
        unsigned elsewhere = generation < GENERATION_COUNT ? *candidates_of(telling->mnemonic, generation) : 0;
        if (!elsewhere || operation_of(&isa_forms[elsewhere]) == last)
            continue;
        last = operation_of(&isa_forms[elsewhere]);
        for (const Mnemonic *other = isa_mnemonics; other < isa_mnemonics + MNEMONIC_SLOTS; other++) {
            if (operation_of(&isa_forms[*candidates_of(other, here)]) == last &&
                first_available(telling->target, other))
                return name_of_form(first_available(telling->target, other));
        }
    }
    return NULL;
}

void tell_wrong_processor(Telling *telling) {
    ProcessorSet owners = processors_with(telling->mnemonic);
    const char *processor = isa_processors[telling->target->internal.index].identity.name,
               *instead = local_name(telling);
    unsigned form = *telling->forms;
    for (unsigned generation = 0; !form && generation < GENERATION_COUNT; generation++)
        form = *candidates_of(telling->mnemonic, generation);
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
    Suggestions similar =
        instead ? (Suggestions){0}
                : near_mnemonics(telling->target, mnemonic_name(telling), strlen(mnemonic_name(telling)), true);
    for (unsigned i = 0; i < similar.count; i++)
        TELL(telling, "%s%s", i ? list_separator(i, similar.count, " and ") : "; similar here: ", similar.names[i]);
}

void tell_feature(Telling *telling) {
    unsigned condition = telling->problem->form->condition;
    TELL(telling, "with these operands, %s needs ", mnemonic_name(telling));
    tell_missing_features(telling, condition);
    ProcessorSet owners = processors_meeting(UINT16_MAX, condition) & processors_with(telling->mnemonic);
    if (!(owners >> telling->target->internal.index & 1)) {
        TELL(telling, ", which is on ");
        say_processors(&telling->message, owners);
    }
}

void tell_suffix(Telling *telling) {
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
        TELL(telling, "%s has no %.*s form on this processor; write it with no suffix", mnemonic_name(telling),
             (int)(telling->word.size - text_size(telling->mnemonic->name)),
             telling->word.at + text_size(telling->mnemonic->name));
        for (unsigned suffix = SUFFIX_E32; suffix < SUFFIX_COUNT; suffix++)
            if (suffixes >> suffix & 1)
                TELL(telling, "%s%s", count++ ? (suffixes >> suffix > 1 ? ", " : " or ") : ", or with ",
                     suffix_text(suffix)->text);
    }
}
