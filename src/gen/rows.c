#include "gen/rows.h"

#include <string.h>

typedef struct Implication {
    const Line *line;
    Clause clause;
} Implication;

/* A row with one member of its family put in. */
typedef struct Row {
    const Line *line;
    const char *name, *table;
    int64_t offset;
    GenerationSet generations;
    Options attributes;
    Scope signature;
} Row;

static LIST(Implication) implications;

static void set_role(Scope *scope, const Line *line, const char *name, const char *type) {
    Role *role = find_role(scope, name);
    if (!role && scope->role_count == MAX_ROLES)
        fail(line, "more than %d operands", MAX_ROLES);
    *(role ? role : &scope->roles[scope->role_count++]) = make_role(line, name, type);
}

bool apply_attribute(Scope *scope, const Line *line, const char *word) {
    const char *colon = strchr(word, ':');
    int tag = find_tag(word + (*word == '-'));
    if (tag >= 0)
        set_put(scope->tags, (unsigned)tag, *word != '-');
    else if (colon)
        set_role(scope, line, format("%.*s", (int)(colon - word), word), colon + 1);
    return tag >= 0 || colon || add_to_condition(&scope->condition, word);
}

static void read_signature(Row *row, const Line *lines) {
    const Line *roles = find_statement(lines, "roles");
    while (roles && !lists(word_at(roles, 1), row->table))
        roles = find_statement(roles->next, "roles");
    if (!roles)
        fail(row->line, "no `roles` line names the table %s", row->table);
    const char *types[MAX_WORDS];
    for (int i = 0, count = split(word_at(row->line, 1), ',', types); i < count; i++) {
        if (strchr(types[i], ':'))
            apply_attribute(&row->signature, row->line, types[i]);
        else if (i + 2 >= roles->count)
            fail(row->line, "too many operands for the table %s", row->table);
        else if (!same(types[i], "-"))
            set_role(&row->signature, row->line, roles->words[i + 2], types[i]);
    }
}

static void remove_name(Names *names, const char *name) {
    int kept = 0;
    for (int i = 0; i < names->count; i++)
        if (!same(names->items[i], name))
            names->items[kept++] = names->items[i];
    names->count = kept;
}

static void apply_option(Instruction *instruction, const Line *line, const Option *option) {
    const char *key = option->key, *value = option->value;
    if (same(key, "name"))
        instruction->name = value;
    if (same(key, "name") || same(key, "alias"))
        *LIST_ADD(instruction->spellings) = value;
    else if (same(key, "long-alias"))
        instruction->long_alias = value;
    else if (same(key, "refuse"))
        remove_name(&instruction->spellings, value);
    else if (same(key, "formerly"))
        instruction->formerly = value;
    else if (same(key, "reads"))
        *LIST_ADD(instruction->reads) = value;
    else if (same(key, "writes"))
        *LIST_ADD(instruction->writes) = value;
    else if (!apply_attribute(&instruction->scope, line, key))
        fail(line, "'%s' is no tag, trait or feature", key);
}

/* A row's `-tag` wins over what is implied, and later implications see that. */
static void apply_options(Instruction *instruction, const Line *line, const Options *options, bool only_removals) {
    EACH_ITEM (const Option, option, *options)
        if ((!only_removals || *option->key == '-') && terms_hold(&option->when, &instruction->scope))
            apply_option(instruction, line, option);
}

static Instruction instantiate(const Row *row, int generation, int64_t opcode) {
    Instruction instruction = {.line = row->line, .row_name = row->name, .name = row->name, .scope = row->signature};
    instruction.opcode = opcode + row->offset;
    instruction.scope.generation = generation;
    instruction.scope.table = row->table;
    *LIST_ADD(instruction.spellings) = row->name;

    /* A name that came and went is still accepted, like the row's first name. */
    bool renamed_since = false;
    for (int i = row->attributes.count; i--;) {
        const Option *option = &row->attributes.items[i];
        if (same(option->key, "name") && renamed_since)
            *LIST_ADD(instruction.spellings) = option->value;
        renamed_since |= same(option->key, "name") && terms_hold(&option->when, &instruction.scope);
    }
    apply_options(&instruction, row->line, &row->attributes, false);
    EACH_ITEM (const Implication, rule, implications) {
        if (terms_hold(&rule->clause.when, &instruction.scope)) {
            apply_options(&instruction, rule->line, &rule->clause.options, false);
            apply_options(&instruction, row->line, &row->attributes, true);
        }
    }
    return instruction;
}

static void expand_generations(const Row *row, const Line *table, void (*take)(const Instruction *)) {
    for (int column = 2; column < table->count; column++) {
        const char *opcode = word_at(row->line, column);
        GenerationSet generations = to_generations(table, table->words[column]) & row->generations;
        for (int generation = 0; generation < generation_count() && !same(opcode, "-"); generation++) {
            if (generations >> generation & 1) {
                Instruction instruction = instantiate(row, generation, to_number(row->line, opcode));
                take(&instruction);
            }
        }
    }
}

/* The row's line with `{family}` replaced by a member's name, and the member's attributes added. */
static Row put_in_member(Row row, const char *placeholder, const Line *member) {
    Line *line = memcpy(allocate(sizeof *line), row.line, sizeof *line);
    for (int i = 0; i < line->count; i++) {
        const char *word = line->words[i], *at = strstr(word, placeholder);
        if (at)
            line->words[i] = format("%.*s%s%s", (int)(at - word), word, member->words[0], at + strlen(placeholder));
    }
    row.offset = to_number(member, word_at(member, 1));
    for (int i = 2; i < member->count; i++) {
        if (names_processors(member->words[i]) && find_feature(member->words[i]) < 0)
            row.generations = to_generations(member, member->words[i]);
        else if (line->count < MAX_WORDS)
            line->words[line->count++] = member->words[i];
    }
    row.line = line;
    return row;
}

static void expand_row(Row row, const Line *table, void (*take)(const Instruction *)) {
    row.name = row.line->words[0];
    row.attributes = read_clause(row.line, table->count, (Arguments){0}).options;
    expand_generations(&row, table, take);
}

static void expand_family(const Row *row, const Line *lines, const Line *table, void (*take)(const Instruction *)) {
    EACH_STATEMENT (family, lines, "family") {
        const char *placeholder = format("{%s}", word_at(family, 1));
        if (strstr(row->line->words[0], placeholder)) {
            EACH_INDENTED (member, family)
                expand_row(put_in_member(*row, placeholder, member), table, take);
            return;
        }
    }
    fail(row->line, "unknown family in '%s'", row->line->words[0]);
}

void expand_rows(const Line *lines, void (*take)(const Instruction *)) {
    EACH_STATEMENT (line, lines, "imply")
        *LIST_ADD(implications) = (Implication){line, read_clause(line, 1, (Arguments){0})};
    EACH_STATEMENT (table, lines, "table") {
        EACH_INDENTED (line, table) {
            Row row = {.line = line, .table = word_at(table, 1), .generations = UINT16_MAX};
            read_signature(&row, lines);
            if (strchr(line->words[0], '{'))
                expand_family(&row, lines, table, take);
            else
                expand_row(row, table, take);
        }
    }
}
