/* One instruction: its opcodes, forms, operands, effects and other names. */
#include <inttypes.h>

#include "core/names.h"
#include "core/rules.h"
#include "reference/entries.h"
#include "support/each.h"

/* A form in one generation, with a processor that has it. */
typedef struct Sighting {
    const Form *form;
    const Layout *layout;
    ProcessorSet processors;
    gfxmc_target target;
} Sighting;

typedef ARRAY(Sighting) Sightings;

static Sightings find_forms(Job *job, const Mnemonic *mnemonic, const gfxmc_target *target) {
    Sightings found = {0};
    for (unsigned generation = 0; generation < GENERATION_COUNT; generation++) {
        for (const uint16_t *index = candidates_of(mnemonic, generation); *index; index++) {
            const Form *form = &isa_forms[*index];
            ProcessorSet processors = processors_meeting(1U << generation, form->condition);
            if (target ? generation != generation_of(target) || !meets_condition(target, form->condition) : !processors)
                continue;
            Sighting *sighting = ARRAY_ADD(job, &found);
            *sighting = (Sighting){form, &isa_layouts[form->layout], .processors = processors};
            if (target)
                sighting->target = *target;
            else
                target_for_processor(&sighting->target, 63 - (unsigned)__builtin_clzll(processors));
        }
    }
    return found;
}

static const char *generation_name(const Sighting *sighting) {
    return isa_text + isa_generation_names[generation_of(&sighting->target)];
}

static Phrases features_in(Job *job, const uint64_t *set) {
    Phrases names = {0};
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
        if (set_has(set, feature))
            *ARRAY_ADD(job, &names) = isa_text + isa_features[feature].name;
    return names;
}

/* What all the forms of some generation need. */
static Condition common_needs(const Mnemonic *mnemonic, unsigned generations) {
    Condition any = {0};
    for (unsigned generation = 0; generation < GENERATION_COUNT; generation++) {
        const uint16_t *first = candidates_of(mnemonic, generation);
        for (unsigned word = 0; word < FEATURE_WORDS && *first && generations >> generation & 1; word++) {
            uint64_t all = UINT64_MAX;
            for (const uint16_t *form = first; *form; form++)
                all &= isa_conditions[isa_forms[*form].condition].needed[word];
            any.needed[word] |= all;
        }
    }
    return any;
}

bool needs_feature(const Mnemonic *mnemonic, Feature feature) {
    return set_has(common_needs(mnemonic, UINT16_MAX).needed, feature);
}

/* ---- Operands and modifiers ---- */

static const char *access_of(const Operand *operand) {
    if (operand->flags & OPTION_WRITE)
        return operand->flags & OPTION_READ ? "read, written" : "written";
    return "read";
}

static const char *operand_phrase(Job *job, const gfxmc_target *target, const Operand *operand) {
    static const char *const marks[] = {[MARK_NEG] = "-x", [MARK_ABS] = "|x|", [MARK_SEXT] = "sext(x)"};
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    if (operand->keyword)
        say_modifier(&message, target, operand);
    else
        say_expectation(&message, target, operand);
    if (operand->kind == OPERAND_NUMBER && !operand->keyword)
        say(&message, " from %" PRId64 " to %" PRId64, number_range(operand, false).least,
            number_range(operand, false).most);
    if (operand->count_rule == COUNT_MASK)
        say(&message, ", as a mask of wave%u", target->wave_size);
    else if (operand->count_rule)
        say(&message, "%s", count_reason(operand));
    for (unsigned mark = MARK_NEG, count = 0; mark <= MARK_SEXT && operand->kind == OPERAND_REGISTER; mark++)
        if (operand->bits[mark])
            say(&message, "%s%s", count++ ? ", " : "; also ", marks[mark]);
    return job_string(job, text, message.size);
}

/* "v_add_f32_e32 dst, src0, src1" */
static const char *syntax_of(Job *job, const Sighting *sighting) {
    const Layout *layout = sighting->layout;
    const char *text =
        phrase(job, "%s%s%s", layout->flags & LAYOUT_SECOND ? "... :: " : "", name_of_form(sighting->form),
               layout->suffix == SUFFIX_GAP ? "" : suffix_text(layout->suffix)->text);
    for (unsigned i = 0; i < layout->positional_count; i++) {
        const Operand *operand = operand_of(sighting->form, i);
        if (!(operand->flags & OPTION_UNWRITTEN))
            text = phrase(job, operand->flags & OPTION_OPTIONAL ? "%s%s[%s]" : "%s%s%s", text,
                          i && !(operand->flags & OPTION_NO_COMMA) ? ", " : " ", operand_name(operand));
    }
    return layout->flags & LAYOUT_FIRST ? phrase(job, "%s :: ...", text) : text;
}

static void state_operands(Page *page, const Sighting *sighting, const char *key, unsigned first, unsigned end) {
    open_entries(page, key);
    for (unsigned i = first; i < end; i++) {
        const Operand *operand = operand_of(sighting->form, i);
        open_entry(page, operand_name(operand));
        state_text(page, "takes", operand_phrase(page->job, &sighting->target, operand));
        json_bool(page->json, "required",
                  operand->keyword ? operand->flags & OPTION_REQUIRED
                                   : !(operand->flags & (OPTION_OPTIONAL | OPTION_UNWRITTEN)));
        if (!operand->keyword) {
            json_bool(page->json, "read", *access_of(operand) == 'r');
            json_bool(page->json, "written", operand->flags & OPTION_WRITE);
        }
        close_entry(page);
    }
    close_entries(page);
}

/* ---- Forms ---- */

static void state_form(Page *page, const Sighting *sighting) {
    const Layout *layout = sighting->layout;
    const Condition *condition = &isa_conditions[sighting->form->condition];
    open_entry(page, name_of_form(sighting->form));
    state_text(page, "syntax", syntax_of(page->job, sighting));
    state_text(page, "generation", generation_name(sighting));
    state_text(page, "format", isa_text + layout->format);
    state_number(page, "opcode", opcode_of(sighting->form));
    state_number(page, "size", layout->size);
    state_list(page, "needs", features_in(page->job, condition->needed));
    state_list(page, "not_with", features_in(page->job, condition->barred));
    state_processors(page, "processors", sighting->processors);
    state_operands(page, sighting, "operands", 0, layout->positional_count);
    state_operands(page, sighting, "modifiers", layout->positional_count, layout->operand_count);
    close_entry(page);
}

/* All of a form but its opcode and processors, so that generations that agree can share it. */
static const char *form_text(Job *job, const Sighting *sighting) {
    const Layout *layout = sighting->layout;
    const Condition *condition = &isa_conditions[sighting->form->condition];
    Page *page = open_page(job, false);
    WRITE(page, "%s\n    %s, %u bytes", syntax_of(job, sighting), isa_text + layout->format, layout->size);
    Phrases needed = features_in(job, condition->needed), barred = features_in(job, condition->barred);
    WRITE(page, "%s%s", needed.count ? "; needs " : "", join_phrases(job, needed, " and "));
    WRITE(page, "%s%s\n", barred.count ? "; not with " : "", join_phrases(job, barred, " or "));
    Phrases cells = {0}, modifiers = {0};
    for (unsigned i = 0; i < layout->operand_count; i++) {
        const Operand *operand = operand_of(sighting->form, i);
        const char *takes = operand_phrase(job, &sighting->target, operand);
        if (operand->keyword)
            ADD_ALL(job, &modifiers, operand->flags & OPTION_REQUIRED ? phrase(job, "%s (required)", takes) : takes);
        else
            ADD_ALL(job, &cells, operand_name(operand), access_of(operand), takes);
    }
    write_table(page, 4, cells, 3);
    if (modifiers.count)
        WRITE(page, "    modifiers: %s\n", join_phrases(job, modifiers, "; "));
    return page->text.items;
}

static void write_forms(Page *page, Sightings sightings, bool names_processors) {
    const char **texts = NEW(page->job, const char *, sightings.count);
    for (size_t i = 0; i < sightings.count; i++)
        texts[i] = form_text(page->job, &sightings.items[i]);
    for (size_t i = 0; i < sightings.count; i++) {
        const char *text = texts[i];
        ProcessorSet processors = 0;
        for (size_t j = i; text && j < sightings.count; j++) {
            if (texts[j] && strcmp(texts[j], text) == 0) {
                processors |= sightings.items[j].processors;
                texts[j] = NULL;
            }
        }
        if (text && names_processors)
            WRITE(page, "\n  %.*s    ; %s%s", (int)strcspn(text, "\n"), text, processors_phrase(page->job, processors),
                  strchr(text, '\n'));
        else if (text)
            WRITE(page, "\n  %s", text);
    }
}

/* A row for each generation. A format that only adds words to another has that one's opcode. */
static void write_opcodes(Page *page, Sightings sightings) {
    Job *job = page->job;
    Phrases cells = {0}, opcodes = {0};
    ADD_ALL(job, &cells, "Generation", "Name", "Opcode");
    EACH (each, sightings) {
        const char *format = isa_text + each->layout->format;
        int size = (int)strcspn(format, "+");
        add_once(job, &opcodes,
                 phrase(job, "%.*s %u (0x%x)", size, format, opcode_of(each->form), opcode_of(each->form)));
        if (each + 1 == sightings.items + sightings.count ||
            generation_of(&each[1].target) != generation_of(&each->target)) {
            ADD_ALL(job, &cells, generation_name(each), name_of_form(each->form), join_phrases(job, opcodes, ", "));
            opcodes.count = 0;
        }
    }
    WRITE(page, "\n");
    write_table(page, 2, cells, 3);
}

/* ---- The whole ---- */

static bool shares_operation(const Mnemonic *other, Sightings sightings) {
    for (unsigned generation = 0; generation < GENERATION_COUNT; generation++) {
        unsigned form = *candidates_of(other, generation), last = UINT16_MAX;
        for (size_t i = 0; form && i < sightings.count; last = sightings.items[i++].form->instruction)
            if (sightings.items[i].form->instruction != last &&
                operation_of(sightings.items[i].form) == operation_of(&isa_forms[form]))
                return true;
    }
    return false;
}

static void state_other_names(Page *page, const Mnemonic *mnemonic, Sightings sightings) {
    Phrases names = {0};
    open_entries(page, "other_names");
    for (const Mnemonic *other = isa_mnemonics; other < isa_mnemonics + MNEMONIC_SLOTS; other++) {
        if (other == mnemonic || !shares_operation(other, sightings))
            continue;
        if (page->json) {
            open_entry(page, isa_text + other->name);
            state_processors(page, "processors", processors_with(other));
            close_entry(page);
        } else {
            ADD_ALL(page->job, &names,
                    phrase(page->job, "%s (%s)", isa_text + other->name,
                           processors_phrase(page->job, processors_with(other))));
        }
    }
    close_entries(page);
    if (!page->json)
        state_list(page, "other_names", names);
}

static Phrases implicit_registers(Job *job, unsigned set) {
    static const char names[][5] = {"vcc", "exec", "m0", "scc"};
    Phrases found = {0};
    for (unsigned i = 0; i < sizeof names / sizeof *names; i++)
        if (set >> i & 1)
            *ARRAY_ADD(job, &found) = names[i];
    return found;
}

static void state_effects(Page *page, Sightings sightings) {
    Effects all = {0};
    EACH (each, sightings) {
        all.traits |= effects_of(each->form)->traits;
        all.reads |= effects_of(each->form)->reads;
        all.writes |= effects_of(each->form)->writes;
    }
    Phrases traits = {0};
    for (unsigned trait = 0; trait < TRAIT_COUNT; trait++)
        if (all.traits >> trait & 1)
            *ARRAY_ADD(page->job, &traits) = isa_text + isa_traits[trait].meaning;
    state_list(page, "traits", traits);
    state_list(page, "also_reads", implicit_registers(page->job, all.reads));
    state_list(page, "also_writes", implicit_registers(page->job, all.writes));
}

void describe_mnemonic(Page *page, const Mnemonic *mnemonic, const gfxmc_target *target) {
    Sightings sightings = find_forms(page->job, mnemonic, target);
    Condition needs = common_needs(mnemonic, target ? 1U << generation_of(target) : UINT16_MAX);
    open_entry(page, isa_text + mnemonic->name);
    state_processors(page, "processors", processors_with(mnemonic));
    state_list(page, "needs", features_in(page->job, needs.needed));
    state_other_names(page, mnemonic, sightings);
    state_effects(page, sightings);
    if (page->json) {
        open_entries(page, "forms");
        EACH (each, sightings)
            state_form(page, each);
        close_entries(page);
    } else {
        write_opcodes(page, sightings);
        write_forms(page, sightings, !target);
    }
    close_entry(page);
    job_free(page->job, sightings.items);
}

void summarise_mnemonic(Page *page, const Mnemonic *mnemonic, const gfxmc_target *target, Phrases *cells) {
    Job *job = page->job;
    Sightings sightings = find_forms(job, mnemonic, target);
    Phrases formats = {0};
    EACH (each, sightings)
        add_once(job, &formats, isa_text + each->layout->format);
    const char *name = isa_text + mnemonic->name, *printed = target ? name_of_form(sightings.items->form) : name;
    const char *remark = !target           ? processors_phrase(job, processors_with(mnemonic))
                         : printed != name ? phrase(job, "another name for %s", printed)
                                           : "";
    ADD_ALL(job, cells, name, formats.count ? formats.items[0] : "", remark);
    if (page->json) {
        open_entry(page, name);
        state_list(page, "formats", formats);
        if (target)
            state_text(page, "printed_as", printed);
        else
            state_processors(page, "processors", processors_with(mnemonic));
        close_entry(page);
    }
    job_free(job, sightings.items);
}
