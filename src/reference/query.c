/* Which instructions, processors and features a question is about, and the entries for the last two. */
#include <fnmatch.h>

#include "core/names.h"
#include "core/parse.h"
#include "gfxmc/isa.h"
#include "reference/entries.h"
#include "reference/tables.h"
#include "support/each.h"
#include "support/order.h"

typedef struct Inquiry {
    gfxmc_isa_query query;
    const gfxmc_writer *writer;
    Page *page;
    const char **names; /* in lower case */
} Inquiry;

typedef struct Mnemonics {
    const Mnemonic **items;
    size_t count;
} Mnemonics;

static const Mnemonic *mnemonic_named(const char *name) {
    return mnemonic_of(gfxmc_find_opcode(name));
}

bool gfxmc_isa_has(const gfxmc_target *target, const char *mnemonic) {
    const Mnemonic *found = mnemonic_named(mnemonic);
    return found && first_available(target, found);
}

static bool is_pattern(const char *name) {
    return strpbrk(name, "*?[");
}

static bool is_asked_for(const Inquiry *inquiry, const char *name) {
    for (size_t i = 0; i < inquiry->query.name_count; i++)
        if (fnmatch(inquiry->names[i], name, 0) == 0)
            return true;
    return !inquiry->query.name_count;
}

/* ---- Instructions ---- */

static int compare_mnemonics(const void *a, const void *b) {
    return strcmp(isa_text + (*(const Mnemonic *const *)a)->name, isa_text + (*(const Mnemonic *const *)b)->name);
}

static Mnemonics all_mnemonics(Job *job) {
    Mnemonics all = {NEW(job, const Mnemonic *, MNEMONIC_SLOTS), 0};
    for (const Mnemonic *each = isa_mnemonics; each < isa_mnemonics + MNEMONIC_SLOTS; each++)
        if (each->name)
            all.items[all.count++] = each;
    SORT(all, compare_mnemonics);
    return all;
}

static bool is_on_targets(const gfxmc_isa_query *query, const Mnemonic *mnemonic) {
    return (!query->target || first_available(query->target, mnemonic)) &&
           !(query->without && first_available(query->without, mnemonic));
}

static void answer_instructions(Job *job, const Inquiry *inquiry, bool in_brief) {
    Phrases cells = {0};
    Mnemonics all = all_mnemonics(job);
    open_entries(inquiry->page, "instructions");
    EACH (each, all) {
        if (!is_asked_for(inquiry, isa_text + (*each)->name) || !is_on_targets(&inquiry->query, *each))
            continue;
        if (in_brief)
            summarise_mnemonic(inquiry->page, *each, inquiry->query.target, &cells);
        else
            describe_mnemonic(inquiry->page, *each, inquiry->query.target);
    }
    close_entries(inquiry->page);
    WRITE(inquiry->page, "%s", cells.count && inquiry->page->text.count ? "\n" : "");
    write_table(inquiry->page, 0, cells, SUMMARY_WIDTH);
}

/* ---- Processors ---- */

static void describe_processor(Page *page, const gfxmc_target *target, Phrases other_names) {
    Job *job = page->job;
    const gfxmc_processor *identity = &isa_processors[target->internal.index].identity;
    open_entry(page, identity->name);
    state_list(page, "other_names", other_names);
    state_text(page, "generation", isa_text + isa_generation_names[generation_of(target)]);
    state_text(page, "version", phrase(job, "%u.%u.%u", identity->major, identity->minor, identity->stepping));
    state_number(page, "elf_machine", identity->elf_machine);
    state_number(page, "wave_size", target->wave_size);
    Phrases features = {0}, limits = {0};
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
        if (has_feature(target, feature))
            *ARRAY_ADD(job, &features) = isa_text + isa_features[feature].name;
    state_list(page, "features", features);
    if (page->json)
        json_open(page->json, "properties", '{');
    for (unsigned i = 0; i < PROPERTY_COUNT; i++) {
        if (page->json)
            state_number(page, isa_properties[i].name, target_property(target, i));
        else
            ADD_ALL(job, &limits, phrase(job, "%s %u", isa_properties[i].name, target_property(target, i)));
    }
    if (page->json)
        json_close(page->json, '}');
    else
        state_list(page, "properties", limits);
    close_entry(page);
}

static void answer_processors(Job *job, const Inquiry *inquiry) {
    const gfxmc_target *only = inquiry->query.target;
    open_entries(inquiry->page, "processors");
    for (unsigned i = 0; i < PROCESSOR_COUNT; i++) {
        Phrases others = {0};
        bool is_wanted = false;
        for (const ProcessorName *each = isa_processor_names; each < isa_processor_names + PROCESSOR_NAME_COUNT;
             each++) {
            const char *name = isa_text + each->name;
            is_wanted |= each->processor == i && is_asked_for(inquiry, name);
            if (each->processor == i && strcmp(name, isa_processors[i].identity.name) != 0)
                *ARRAY_ADD(job, &others) = name;
        }
        gfxmc_target target;
        target_for_processor(&target, i);
        if (is_wanted && (!only || only->internal.index == i))
            describe_processor(inquiry->page, only ? only : &target, others);
    }
    close_entries(inquiry->page);
}

/* ---- Features ---- */

static void describe_feature(Page *page, Feature feature, Mnemonics mnemonics) {
    const FeatureInfo *info = &isa_features[feature];
    ProcessorSet processors = 0;
    for (unsigned i = 0; i < PROCESSOR_COUNT; i++)
        processors |= (ProcessorSet)set_has(isa_processors[i].features, feature) << i;
    Phrases users = {0};
    EACH (each, mnemonics)
        if (needs_feature(*each, feature))
            *ARRAY_ADD(page->job, &users) = isa_text + (*each)->name;
    open_entry(page, isa_text + info->name);
    state_text(page, "kind", info->is_mode ? "mode" : "feature");
    state_text(page, "meaning", isa_text + info->meaning);
    state_processors(page, info->is_mode && !page->json ? "default_on" : "processors", processors);
    state_list(page, "instructions", users);
    close_entry(page);
}

static void answer_features(Job *job, const Inquiry *inquiry) {
    const gfxmc_isa_query *query = &inquiry->query;
    Mnemonics all = all_mnemonics(job);
    open_entries(inquiry->page, "features");
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
        if (is_asked_for(inquiry, isa_text + isa_features[feature].name) &&
            (!query->target || has_feature(query->target, feature)) &&
            !(query->without && has_feature(query->without, feature)))
            describe_feature(inquiry->page, feature, all);
    close_entries(inquiry->page);
}

/* ---- The question ---- */

/* Offers each name of a topic, and tells whether one matches. */
static bool search_topic(gfxmc_isa_topic topic, const char *pattern, Suggestions *suggestions) {
    unsigned count = topic == GFXMC_ISA_PROCESSORS ? PROCESSOR_NAME_COUNT
                     : topic == GFXMC_ISA_FEATURES ? FEATURE_COUNT
                                                   : MNEMONIC_SLOTS;
    for (unsigned i = 0; i < count; i++) {
        Text name = topic == GFXMC_ISA_PROCESSORS ? isa_processor_names[i].name
                    : topic == GFXMC_ISA_FEATURES ? isa_features[i].name
                                                  : isa_mnemonics[i].name;
        if (name && fnmatch(pattern, isa_text + name, 0) == 0)
            return true;
        if (name)
            consider_name(suggestions, isa_text + name);
    }
    return false;
}

static _Noreturn void refuse_name(Job *job, gfxmc_isa_topic topic, const Suggestions *suggestions) {
    static const char nouns[][40] = {"instruction, processor or feature", "instruction", "instruction", "processor",
                                     "feature"};
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say(&message, "no %s %s '%.*s'", nouns[topic], is_pattern(suggestions->word) ? "matches" : "is called",
        quoted_size(suggestions->size), suggestions->word);
    say_suggestions(&message, suggestions);
    job_fail(job, NULL, "%s", text);
}

/* The topic that a name belongs to. An instruction that the target lacks gets the assembler's own message. */
static gfxmc_isa_topic place_name(Job *job, const gfxmc_isa_query *query, const char *name) {
    Suggestions suggestions = {.word = name, .size = strlen(name)};
    const Mnemonic *mnemonic = mnemonic_named(name);
    if (mnemonic && query->target && !first_available(query->target, mnemonic)) {
        gfxmc_instruction unused;
        gfxmc_error error;
        gfxmc_parse(query->target, name, &unused, &error);
        job_fail(job, NULL, "%s", error.message);
    }
    for (unsigned topic = GFXMC_ISA_INSTRUCTIONS; topic <= GFXMC_ISA_FEATURES; topic++)
        if ((!query->topic || query->topic == topic) && search_topic(topic, name, &suggestions))
            return topic;
    refuse_name(job, query->topic, &suggestions);
}

/* In lower case, and without a suffix such as _e64. */
static const char *plain_name(Job *job, const char *name) {
    const Mnemonic *mnemonic = mnemonic_named(name);
    char *copy = job_string(job, name, strlen(name));
    for (char *at = copy; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at | ' ' : *at);
    return mnemonic ? isa_text + mnemonic->name : copy;
}

static unsigned choose_topics(Job *job, Inquiry *inquiry) {
    const gfxmc_isa_query *query = &inquiry->query;
    unsigned topics = query->topic ? 1U << query->topic : 0;
    for (size_t i = 0; i < query->name_count; i++) {
        inquiry->names[i] = plain_name(job, query->names[i]);
        topics |= 1U << place_name(job, query, inquiry->names[i]);
    }
    if (topics)
        return topics;
    return query->without  ? 1U << GFXMC_ISA_FEATURES | 1U << GFXMC_ISA_LIST
           : query->target ? 1U << GFXMC_ISA_LIST
                           : 1U << GFXMC_ISA_PROCESSORS;
}

static void answer(Job *job, void *argument) {
    Inquiry *inquiry = argument;
    if ((unsigned)inquiry->query.topic > GFXMC_ISA_FEATURES)
        job_fail(job, NULL, "there is no topic %d", inquiry->query.topic);
    inquiry->names = NEW(job, const char *, inquiry->query.name_count);
    unsigned topics = choose_topics(job, inquiry);
    inquiry->page = open_page(job, inquiry->query.json);
    if (topics >> GFXMC_ISA_PROCESSORS & 1)
        answer_processors(job, inquiry);
    if (topics >> GFXMC_ISA_FEATURES & 1)
        answer_features(job, inquiry);
    if (topics & (1U << GFXMC_ISA_INSTRUCTIONS | 1U << GFXMC_ISA_LIST))
        answer_instructions(job, inquiry, topics >> GFXMC_ISA_LIST & 1);
    if (!inquiry->page->text.count)
        job_say(job, GFXMC_NOTE, NULL, "nothing that was asked for is left for these processors");
    close_page(inquiry->page, inquiry->writer);
}

gfxmc_status gfxmc_isa(const gfxmc_isa_query *query, const gfxmc_writer *writer, const gfxmc_reporter *reporter) {
    return job_run(reporter, answer, &(Inquiry){query ? *query : (gfxmc_isa_query){0}, .writer = writer});
}
