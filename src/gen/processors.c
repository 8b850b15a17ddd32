#include "gen/processors.h"

#include <inttypes.h>
#include <string.h>

#include "gen/output.h"

typedef struct Group {
    const char *name;
    ProcessorSet members;
} Group;

typedef struct Processor {
    const Line *line;
    int generation;
} Processor;

typedef struct Feature {
    const char *name, *meaning;
    ProcessorSet owners;
    bool is_mode; /* users turn it on and off, so no processor is ruled out by it */
} Feature;

static LIST(Group) generations;
static LIST(Processor) processors;
static LIST(Feature) features;
static LIST(Condition) conditions;

int generation_count(void) {
    return generations.count;
}

const char *generation_name(int generation) {
    return generations.items[generation].name;
}

ProcessorSet processors_of(int generation) {
    return generations.items[generation].members;
}

static ProcessorSet named_processors(const Line *line, const char *name) {
    for (int i = 0; i < generations.count; i++)
        if (same(generations.items[i].name, name))
            return generations.items[i].members;
    for (int i = 0; i < processors.count; i++)
        if (same(processors.items[i].line->words[1], name))
            return 1ULL << i;
    fail(line, "'%s' is no generation or processor", name);
}

ProcessorSet to_processors(const Line *line, const char *text) {
    if (same(text, "-"))
        return 0;
    const char *parts[MAX_WORDS];
    ProcessorSet set = 0, all = (1ULL << processors.count) - 1;
    for (int i = 0, count = split(text, ',', parts); i < count; i++) {
        const char *dots = strstr(parts[i], "..");
        if (!dots) {
            set |= named_processors(line, parts[i]);
            continue;
        }
        ProcessorSet first =
            dots > parts[i] ? named_processors(line, format("%.*s", (int)(dots - parts[i]), parts[i])) : all;
        ProcessorSet last = dots[2] ? named_processors(line, dots + 2) : all;
        set |= (first | -first) & (last | (last - 1));
    }
    return set;
}

bool names_processors(const char *text) {
    return after(text, "gfx") || after(text, "..");
}

GenerationSet to_generations(const Line *line, const char *text) {
    ProcessorSet set = to_processors(line, text);
    GenerationSet whole = 0;
    for (int i = 0; i < generations.count; i++) {
        ProcessorSet members = processors_of(i);
        if ((set & members) && (set & members) != members)
            fail(line, "'%s' takes only part of %s: a feature should say that", text, generation_name(i));
        whole |= (GenerationSet)(((set & members) != 0) << i);
    }
    return whole;
}

int find_feature(const char *name) {
    for (int i = 0; i < features.count; i++)
        if (same(features.items[i].name, name))
            return i;
    return -1;
}

bool add_to_condition(Condition *condition, const char *term) {
    int feature = find_feature(term + (*term == '!'));
    if (feature >= 0)
        set_put(*term == '!' ? condition->barred : condition->needed, (unsigned)feature, true);
    return feature >= 0;
}

ProcessorSet processors_meeting(const Condition *condition) {
    ProcessorSet set = (1ULL << processors.count) - 1;
    for (int word = 0; word < FEATURE_WORDS; word++) {
        if (condition->needed[word] & condition->barred[word])
            return 0;
        for (uint64_t left = condition->needed[word] | condition->barred[word]; left; left &= left - 1) {
            int index = word * 64 + __builtin_ctzll(left);
            const Feature *feature = &features.items[index];
            if (!feature->is_mode)
                set &= set_has(condition->needed, (unsigned)index) ? feature->owners : ~feature->owners;
        }
    }
    return set;
}

unsigned intern_condition(const Condition *condition) {
    for (int i = 0; i < conditions.count; i++)
        if (memcmp(&conditions.items[i], condition, sizeof *condition) == 0)
            return (unsigned)i;
    if (conditions.count == MAX_CONDITIONS)
        fail(NULL, "more than %d different conditions", MAX_CONDITIONS);
    *LIST_ADD(conditions) = *condition;
    return (unsigned)conditions.count - 1;
}

void read_processors(const Line *lines) {
    for (const Line *line = lines; line; line = line->next) {
        if (same(line->words[0], "generation")) {
            *LIST_ADD(generations) = (Group){word_at(line, 1), 0};
        } else if (same(line->words[0], "processor")) {
            if (!generations.count || processors.count == 63)
                fail(line, "a processor follows its generation, and there is room for 63");
            generations.items[generations.count - 1].members |= 1ULL << processors.count;
            *LIST_ADD(processors) = (Processor){line, generations.count - 1};
        }
    }
    for (const Line *line = lines; line; line = line->next) {
        bool is_mode = same(line->words[0], "mode");
        if (line->indented || (!is_mode && !same(line->words[0], "feature")))
            continue;
        if (find_feature(word_at(line, 1)) >= 0 || features.count == FEATURE_WORDS * 64)
            fail(line, "'%s' is declared twice, or is one feature too many", line->words[1]);
        Feature feature = {line->words[1], quoted_at(line, 3), to_processors(line, line->words[2]), is_mode};
        *LIST_ADD(features) = feature;
    }
    intern_condition(&(Condition){0});
}

static void emit_set(const uint64_t *set) {
    emit("{");
    for (int i = 0; i < FEATURE_WORDS; i++)
        emit("%#" PRIx64 ",", set[i]);
    emit("},");
}

/* property NAME DEFAULT PROCESSORS=VALUE... "meaning"; a later value wins. */
static int64_t property_value(const Line *line, int processor) {
    int64_t value = to_number(line, word_at(line, 2));
    for (int i = 3; *word_at(line, i) != '"'; i++) {
        const char *parts[MAX_WORDS];
        if (split(line->words[i], '=', parts) != 2)
            fail(line, "expected PROCESSORS=VALUE, not '%s'", line->words[i]);
        if (to_processors(line, parts[0]) >> processor & 1)
            value = to_number(line, parts[1]);
    }
    return value;
}

static void emit_processor(const Line *lines, int index) {
    const Line *line = processors.items[index].line;
    const char *version[MAX_WORDS], *generic = line->count > 4 ? after(line->words[4], "generic=") : NULL;
    if (split(word_at(line, 2), '.', version) != 3)
        fail(line, "a version has three parts");
    emit("{{\"%s\", %s, %s, %s, %s, %s}, %d, ", line->words[1], version[0], version[1], version[2], word_at(line, 3),
         generic ? generic : "0", processors.items[index].generation);
    uint64_t owned[FEATURE_WORDS] = {0};
    for (int i = 0; i < features.count; i++)
        set_put(owned, (unsigned)i, features.items[i].owners >> index & 1);
    emit_set(owned);
    emit("{");
    EACH_STATEMENT (property, lines, "property")
        emit("%" PRId64 ",", property_value(property, index));
    emit("}},\n");
}

static void emit_processor_names(void) {
    int count = 0;
    emit("const ProcessorName isa_processor_names[] = {\n");
    for (int i = 0; i < processors.count; i++) {
        const Line *line = processors.items[i].line;
        for (int word = 1; word < line->count; word = word == 1 ? 4 : word + 1)
            if (!after(line->words[word], "generic=")) {
                emit("{%u, %d},\n", intern_text(line->words[word]), i);
                count++;
            }
    }
    emit("};\n");
    emit_id("enum { PROCESSOR_COUNT = %d, PROCESSOR_NAME_COUNT = %d };\n", processors.count, count);
}

void emit_processors(const Line *lines) {
    emit_id("typedef enum Generation {");
    emit("const Text isa_generation_names[] = {");
    for (int i = 0; i < generations.count; i++) {
        emit_id("%s, ", constant_name(generation_name(i)));
        emit("%u,", intern_text(generation_name(i)));
    }
    emit_id("GENERATION_COUNT } Generation;\ntypedef enum Feature {\n");
    emit("};\nconst FeatureInfo isa_features[] = {\n");
    EACH_ITEM (const Feature, feature, features) {
        emit_id("FEATURE_%s,\n", constant_name(feature->name));
        emit("{%u, %u, %d},\n", intern_text(feature->name), intern_text(feature->meaning), feature->is_mode);
    }
    emit_id("FEATURE_COUNT } Feature;\ntypedef enum Property {\n");
    EACH_STATEMENT (line, lines, "property")
        emit_id("PROPERTY_%s,\n", constant_name(word_at(line, 1)));
    emit_id("PROPERTY_COUNT } Property;\nenum { CONDITION_COUNT = %d };\n", conditions.count);
    emit("};\nconst ProcessorInfo isa_processors[] = {\n");
    for (int i = 0; i < processors.count; i++)
        emit_processor(lines, i);
    emit("};\nconst Condition isa_conditions[] = {\n");
    for (int i = 0; i < conditions.count; i++) {
        emit("{");
        emit_set(conditions.items[i].needed);
        emit_set(conditions.items[i].barred);
        emit("},\n");
    }
    emit("};\n");
    emit_processor_names();
}
