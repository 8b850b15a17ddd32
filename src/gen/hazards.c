#include "gen/hazards.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "core/bits.h"
#include "gen/output.h"
#include "gen/pool.h"

enum { MAX_GROUPS = 128, MAX_PLACES = 16, MAX_COUNTERS = 32, MAX_QUEUES = 16, MAX_ROWS_AT_ONCE = 128 };

/* A row of a `group`: patterns of names, then terms. */
typedef struct Member {
    const Line *line;
    unsigned group;
    Clause clause;
    bool used;
} Member;

/* A row of a `counter`: an instruction that waits for it. */
typedef struct Waiter {
    const Line *line;
    unsigned counter;
    GenerationSet generations;
} Waiter;

static const Line *description;
static Names groups, places;
static int counter_count;
static LIST(Member) members;
static LIST(Waiter) waiters;
static Pool profile_pool = {.declaration = "Profile isa_profiles[]"};

static int index_in(const Names *names, const char *name) {
    for (int i = 0; i < names->count; i++)
        if (same(names->items[i], name))
            return i;
    return -1;
}

/* The name's bit in a set of up to 32, or 0. */
static unsigned bit_for(const Names *names, const char *name) {
    int index = index_in(names, name);
    return index >= 0 && index < 32 ? 1U << index : 0;
}

static unsigned declare(Names *names, const Line *line, int limit) {
    if (index_in(names, word_at(line, 1)) >= 0 || names->count == limit)
        fail(line, "'%s' is declared twice, or is one too many", line->words[1]);
    *LIST_ADD(*names) = line->words[1];
    return (unsigned)names->count - 1;
}

/* Each counter is a group too, with the same number: that of the instructions that wait until it is 0. */
void read_classes(const Line *lines) {
    description = lines;
    EACH_STATEMENT (head, lines, "counter") {
        unsigned counter = declare(&groups, head, MAX_COUNTERS);
        EACH_INDENTED (line, head)
            *LIST_ADD(waiters) = (Waiter){line, counter, to_generations(line, word_at(line, 2))};
    }
    counter_count = groups.count;
    EACH_STATEMENT (head, lines, "group") {
        unsigned group = declare(&groups, head, MAX_GROUPS);
        EACH_INDENTED (line, head)
            *LIST_ADD(members) = (Member){line, group, read_clause(line, 0, (Arguments){0}), false};
    }
    EACH_STATEMENT (line, lines, "place")
        declare(&places, line, MAX_PLACES);
}

static const char *bits_text(Bits bits) {
    return format("{{%#" PRIx64 ",%#" PRIx64 "}}", bits.half[0], bits.half[1]);
}

static bool is_member(const Member *member, const Instruction *instruction) {
    if (!terms_hold(&member->clause.when, &instruction->scope))
        return false;
    bool named = !member->clause.options.count;
    EACH_ITEM (const Option, pattern, member->clause.options) {
        bool excludes = *pattern->key == '-';
        if (fnmatch(pattern->key + excludes, instruction->name, 0) == 0)
            named = !excludes;
    }
    return named;
}

static bool is_field(const char *word) {
    return *word != '-' && *word != '0';
}

/* A mask, `-` for an instruction that waits until the counter is 0, or the name of a field in a table of names. */
static unsigned wait_mask(const Line *line, int generation) {
    const char *field = word_at(line, 1);
    if (!is_field(field))
        return *field == '-' ? 0 : (unsigned)to_number(line, field);
    EACH_STATEMENT (table, description, "names")
        EACH_INDENTED (name, table)
            if (same(name->words[0], field) &&
                (name->count < 3 || to_generations(name, name->words[2]) >> generation & 1))
                return (unsigned)to_number(name, name->words[1]);
    fail(line, "%s has no field '%s'", generation_name(generation), field);
}

unsigned profile_of(const Instruction *instruction) {
    static const char *last_name;
    static int last_generation;
    static unsigned last_profile;
    int generation = instruction->scope.generation;
    if (instruction->name == last_name && generation == last_generation)
        return last_profile;
    Bits set = {{0}};
    EACH_ITEM (Member, member, members) {
        if (is_member(member, instruction)) {
            set_put(set.half, member->group, true);
            member->used = true;
        }
    }
    const char *waits = "";
    EACH_ITEM (const Waiter, waiter, waiters) {
        if (!(waiter->generations >> generation & 1) || fnmatch(waiter->line->words[0], instruction->name, 0) != 0)
            continue;
        unsigned mask = wait_mask(waiter->line, generation);
        waits = format("%s[%u]=%#x,", waits, waiter->counter, mask);
        set_put(set.half, waiter->counter, !mask);
        set_put(set.half, (unsigned)index_in(&groups, "wait"), true);
    }
    last_name = instruction->name, last_generation = generation;
    return last_profile = pool_add(&profile_pool, format("{%s,{%s}}", bits_text(set), *waits ? waits : "0"), 1);
}

static unsigned group_named(const Line *line, const char *name) {
    if (index_in(&groups, name) < 0)
        fail(line, "'%s' is no group", name);
    return (unsigned)index_in(&groups, name);
}

/* `a&!b&c|d`, with alternatives in one clause at most. */
static const char *group_test(const Line *line, const char *text) {
    Bits all = {{0}}, any = {{0}}, none = {{0}};
    const char *clauses[MAX_WORDS], *names[MAX_WORDS];
    for (int i = 0, count = text ? split(text, '&', clauses) : 0; i < count; i++) {
        int choices = split(clauses[i], '|', names);
        if (choices > 1 && bits_any(any))
            fail(line, "only one clause of '%s' may have alternatives", text);
        for (int j = 0; j < choices; j++) {
            bool barred = choices == 1 && *names[j] == '!';
            set_put((barred ? &none : choices > 1 ? &any : &all)->half, group_named(line, names[j] + barred), true);
        }
    }
    return format("{%s,%s,%s}", bits_text(all), bits_text(any), bits_text(none));
}

/* `-`, or `reads`, `writes` or `touches` with an optional `:` and list of places, roles and !roles. */
static const char *selector(const Line *line, const char *text) {
    if (same(text, "-"))
        return "{0}";
    const char *parts[MAX_WORDS], *filters[MAX_WORDS], *roles = NULL, *barred = "0";
    int count = split(text, ':', parts) > 1 ? split(parts[1], ',', filters) : 0;
    if (!lists("reads,writes,touches", parts[0]))
        fail(line, "expected reads, writes or touches, not '%s'", parts[0]);
    unsigned where = 0;
    for (int i = 0; i < count; i++) {
        if (index_in(&places, filters[i]) >= 0)
            where |= bit_for(&places, filters[i]);
        else if (*filters[i] == '!')
            barred = format("%s|1ULL<<ROLE_%s", barred, constant_name(filters[i] + 1));
        else
            roles = format("%s|1ULL<<ROLE_%s", roles ? roles : "0", constant_name(filters[i]));
    }
    return format("{(%s)&~(%s),%#x,%d*GFXMC_READ|%d*GFXMC_WRITE}", roles ? roles : "~0ULL", barred,
                  where ? where : UINT16_MAX, !same(parts[0], "writes"), !same(parts[0], "reads"));
}

static const char *party(const Line *line, int at) {
    return format("{%s,%s}", group_test(line, word_at(line, at)), selector(line, word_at(line, at + 1)));
}

/* The words that end a row. */
typedef struct Tail {
    const char *flags, *until, *past, *habit;
    unsigned fix;
    Condition condition;
} Tail;

static Tail read_tail(const Line *line, int first, const char *prefix) {
    Tail tail = {.flags = "0"};
    for (int i = first; i < line->count; i++) {
        const char *word = line->words[i];
        if (*word == '"')
            tail.fix = intern_text(quoted_at(line, i));
        else if (after(word, "until="))
            tail.until = after(word, "until=");
        else if (after(word, "past="))
            tail.past = after(word, "past=");
        else if (after(word, "habit="))
            tail.habit = after(word, "habit=");
        else if (!add_to_condition(&tail.condition, word))
            tail.flags = format("%s|%s_%s", tail.flags, prefix, constant_name(word));
    }
    return tail;
}

static const char *distances(const Line *line, const char *text) {
    const char *parts[MAX_WORDS], *list = "";
    int count = split(text, ',', parts);
    if (count != 1 && count != 4)
        fail(line, "expected one distance, or four by passes, not '%s'", text);
    for (int i = 0; i < 4; i++) {
        const char *part = parts[i % count];
        list = format("%s%s,", list, same(part, "*") ? "ENDLESS" : format("%d", (int)to_number(line, part)));
    }
    return list;
}

static void count_for_processors(const Line *line, ProcessorSet set, int counts[64], int limit) {
    for (; set; set &= set - 1)
        if (++counts[__builtin_ctzll(set)] > limit)
            fail(line, "a processor has more than %d rows of this kind", limit);
}

static void emit_hazard_rows(const Line *lines) {
    int hazards = 0, rows = 0, counts[64] = {0};
    emit("const HazardRow isa_hazard_rows[] = {\n");
    EACH_STATEMENT (head, lines, "hazard") {
        EACH_INDENTED (line, head) {
            Tail tail = read_tail(line, 6, "HAZARD");
            ProcessorSet processors = to_processors(line, word_at(line, 5));
            count_for_processors(line, processors, counts, MAX_ROWS_AT_ONCE);
            emit("{%s,%s,%s,%s,%#" PRIx64 ",%u,%u,%s,%d,{%s}},\n", party(line, 0), party(line, 2),
                 group_test(line, tail.until), group_test(line, tail.past), processors, tail.fix,
                 intern_condition(&tail.condition), tail.flags, hazards, distances(line, line->words[4]));
            rows++;
        }
        hazards++;
    }
    emit("};\nconst Vocable isa_hazards[] = {\n");
    EACH_STATEMENT (head, lines, "hazard")
        emit("{%u,%u},\n", intern_text(word_at(head, 1)), intern_text(quoted_at(head, 2)));
    emit("};\n");
    emit_id("enum { HAZARD_COUNT = %d, HAZARD_ROW_COUNT = %d, MAX_HAZARD_ROWS = %d };\n", hazards, rows,
            MAX_ROWS_AT_ONCE);
}

static void emit_queues(const Line *lines) {
    int queues = 0, counts[64] = {0};
    emit("const Queue isa_queues[] = {\n");
    EACH_STATEMENT (head, lines, "queues") {
        EACH_INDENTED (line, head) {
            const char *names[MAX_WORDS];
            unsigned counters = 0;
            for (int i = 0, count = split(word_at(line, 2), ',', names); i < count; i++) {
                if ((int)group_named(line, names[i]) >= counter_count)
                    fail(line, "'%s' is no counter", names[i]);
                counters |= bit_for(&groups, names[i]);
            }
            Tail tail = read_tail(line, 4, "QUEUE");
            ProcessorSet processors = to_processors(line, word_at(line, 3));
            count_for_processors(line, processors, counts, MAX_QUEUES);
            emit("{%s,%s,%s,%#" PRIx64 ",%#x,%u,%s},\n", party(line, 0), group_test(line, tail.until),
                 group_test(line, tail.habit), processors, counters, group_named(line, names[0]), tail.flags);
            queues++;
        }
    }
    emit("};\n");
    emit_id("enum { QUEUE_COUNT = %d, MAX_QUEUES = %d };\n", queues, MAX_QUEUES);
}

static void emit_wait_syntaxes(void) {
    int count = 0;
    emit("const WaitSyntax isa_wait_syntaxes[] = {\n");
    EACH_ITEM (const Waiter, waiter, waiters) {
        for (int generation = 0; generation < generation_count(); generation++) {
            const Line *line = waiter->line;
            if (!(waiter->generations >> generation & 1) || !same(line->words[line->count - 1], "suggested"))
                continue;
            emit("{%#" PRIx64 ",%u,%u,%u,%d},\n", processors_of(generation), intern_text(line->words[0]),
                 is_field(line->words[1]) ? intern_text(line->words[1]) : 0, waiter->counter,
                 (1 << __builtin_popcount(wait_mask(line, generation))) - 1);
            count++;
        }
    }
    emit("};\n");
    emit_id("enum { WAIT_SYNTAX_COUNT = %d };\n", count);
}

static void emit_places(const Line *lines) {
    int64_t end = 0;
    EACH_STATEMENT (line, lines, "place") {
        int64_t first = to_number(line, word_at(line, 2)), count = to_number(line, word_at(line, 3));
        const char *name = constant_name(line->words[1]);
        emit_id("enum { PLACE_%s = %d, REGISTER_%s = %d };\n", name, (int)bit_for(&places, line->words[1]), name,
                (int)first);
        end = first + count > end ? first + count : end;
    }
    emit_id("enum { REGISTER_COUNT = %d };\n", (int)end);
    unsigned *sets = allocate((size_t)end * sizeof *sets);
    EACH_STATEMENT (line, lines, "place")
        for (int64_t i = 0; i < to_number(line, line->words[3]); i++)
            sets[to_number(line, line->words[2]) + i] |= bit_for(&places, line->words[1]);
    emit("const uint16_t isa_places[] = {");
    for (int i = 0; i < end; i++)
        emit("%u,", sets[i]);
    emit("};\n");
}

void emit_hazards(const Line *lines) {
    EACH_ITEM (const Member, member, members)
        if (!member->used)
            fail(member->line, "no instruction fits this row");
    emit("#include \"hazard/tables.h\"\n");
    emit_id("typedef enum InstructionGroup {\n");
    for (int i = 0; i < groups.count; i++)
        emit_id("GROUP_%s,\n", constant_name(groups.items[i]));
    emit_id("GROUP_COUNT } InstructionGroup;\nenum { COUNTER_COUNT = %d };\n", counter_count);
    emit_pool(&profile_pool);
    emit_places(lines);
    emit_wait_syntaxes();
    emit_queues(lines);
    emit_hazard_rows(lines);
}
