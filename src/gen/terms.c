#include "gen/terms.h"

#include <ctype.h>
#include <string.h>

#include "gen/output.h"

typedef enum AtomKind { ATOM_TRUE, ATOM_TAG, ATOM_FEATURE, ATOM_GENERATIONS, ATOM_TABLE, ATOM_ROLE } AtomKind;

struct Atom {
    AtomKind kind;
    bool negated, ends_clause;
    unsigned number;
    const char *name, *trait;
};

static const Line *description;
static LIST(const Line *) tags;
static int trait_count;

void read_vocabulary(const Line *lines) {
    description = lines;
    for (int pass = 0; pass < 2; pass++) {
        EACH_STATEMENT (line, lines, pass ? "tag" : "trait") {
            if (find_tag(word_at(line, 1)) >= 0 || tags.count == (pass ? TAG_WORDS * 64 : 64))
                fail(line, "'%s' is declared twice, or is one too many", line->words[1]);
            *LIST_ADD(tags) = line;
        }
        if (!pass)
            trait_count = tags.count;
    }
}

void emit_vocabulary(void) {
    emit_id("typedef enum Trait {\n");
    emit("const Vocable isa_traits[] = {\n");
    for (int i = 0; i < trait_count; i++) {
        emit_id("TRAIT_%s,\n", constant_name(tags.items[i]->words[1]));
        emit("{%u, %u},\n", intern_text(tags.items[i]->words[1]), intern_text(quoted_at(tags.items[i], 2)));
    }
    emit("};\n");
    emit_id("TRAIT_COUNT } Trait;\n");
}

int find_tag(const char *name) {
    for (int i = 0; i < tags.count; i++)
        if (same(tags.items[i]->words[1], name))
            return i;
    return -1;
}

uint64_t traits_of(const Scope *scope) {
    return scope->tags[0] & (UINT64_MAX >> (64 - trait_count));
}

static const Line *find_named(const char *keyword, const char *name) {
    EACH_STATEMENT (line, description, keyword)
        if (same(word_at(line, 1), name))
            return line;
    return NULL;
}

static Atom read_atom(const Line *line, const char *text) {
    Atom atom = {.negated = *text == '!'};
    text += atom.negated;
    const char *equals = strchr(text, '='), *dot = strchr(text, '.');
    if (equals) {
        atom.negated ^= !same(format("%.*s", (int)(equals - text), text), equals + 1);
    } else if (find_tag(text) >= 0) {
        atom.kind = ATOM_TAG, atom.number = (unsigned)find_tag(text);
    } else if (find_feature(text) >= 0) {
        atom.kind = ATOM_FEATURE, atom.number = (unsigned)find_feature(text);
    } else if (names_processors(text)) {
        atom.kind = ATOM_GENERATIONS, atom.number = to_generations(line, text);
    } else if (isupper((unsigned char)*text)) {
        atom.kind = ATOM_TABLE, atom.name = text;
    } else {
        atom.kind = ATOM_ROLE;
        atom.name = dot ? format("%.*s", (int)(dot - text), text) : text;
        atom.trait = dot ? dot + 1 : NULL;
    }
    return atom;
}

static void read_terms(Terms *terms, const Line *line, const char *text) {
    const char *clauses[MAX_WORDS], *alternatives[MAX_WORDS];
    for (int i = 0, count = split(text, '&', clauses); i < count; i++) {
        for (int j = 0, choices = split(clauses[i], '|', alternatives); j < choices; j++) {
            Atom atom = read_atom(line, alternatives[j]);
            atom.ends_clause = j + 1 == choices;
            *LIST_ADD(*terms) = atom;
        }
    }
}

void add_terms(Terms *terms, const Terms *more) {
    for (int i = 0; i < more->count; i++)
        *LIST_ADD(*terms) = more->items[i];
}

const char *substitute(const char *word, Arguments arguments) {
    const char *dollar = strchr(word, '$');
    if (!dollar || !arguments.first)
        return word;
    bool second = dollar[1] == '2' && arguments.second;
    return format("%.*s%s%s", (int)(dollar - word), word, second ? arguments.second : arguments.first,
                  substitute(dollar + 1 + second, arguments));
}

static void read_option(Options *options, const Line *line, const char *word, const Terms *outer, Arguments arguments) {
    char *key = format("%s", substitute(word, arguments)), *terms = strchr(key, '@');
    Option option = {.key = key};
    add_terms(&option.when, outer);
    if (terms) {
        *terms = 0;
        read_terms(&option.when, line, terms + 1);
    }
    const Line *definition = find_named("define", key);
    for (int i = 2; definition && i < definition->count; i++)
        read_option(options, definition, definition->words[i], &option.when, arguments);
    if (definition)
        return;
    char *equals = strchr(key, '=');
    option.value = equals ? equals + 1 : "";
    if (equals)
        *equals = 0;
    *LIST_ADD(*options) = option;
}

Clause read_clause(const Line *line, int first, Arguments arguments) {
    Clause clause = {0};
    int i = first;
    for (; i < line->count && !same(line->words[i], "if"); i++)
        read_option(&clause.options, line, line->words[i], &(Terms){0}, arguments);
    for (i++; i < line->count; i++)
        read_terms(&clause.when, line, substitute(line->words[i], arguments));
    return clause;
}

static bool has_trait(const Role *role, const char *trait) {
    for (int i = 0; role && i < role->trait_count; i++)
        if (same(role->traits[i], trait))
            return true;
    return false;
}

static bool role_holds(const Atom *atom, const Scope *scope) {
    if (!atom->trait)
        return find_role(scope, atom->name);
    if (!same(atom->name, "any"))
        return has_trait(*atom->name ? find_role(scope, atom->name) : scope->own, atom->trait);
    for (int i = 0; i < scope->role_count; i++)
        if (has_trait(&scope->roles[i], atom->trait))
            return true;
    return false;
}

static bool atom_holds(const Atom *atom, const Scope *scope) {
    switch (atom->kind) {
    case ATOM_TAG:
        return set_has(scope->tags, atom->number);
    case ATOM_FEATURE:
        return set_has(scope->condition.needed, atom->number);
    case ATOM_GENERATIONS:
        return atom->number >> scope->generation & 1;
    case ATOM_TABLE:
        return same(atom->name, scope->table);
    case ATOM_ROLE:
        return role_holds(atom, scope);
    default:
        return true;
    }
}

bool terms_hold(const Terms *terms, const Scope *scope) {
    bool clause = false;
    for (int i = 0; i < terms->count; i++) {
        const Atom *atom = &terms->items[i];
        clause = clause || atom_holds(atom, scope) != atom->negated;
        if (atom->ends_clause && !clause)
            return false;
        clause &= !atom->ends_clause;
    }
    return true;
}

const char *option_value(const Options *options, const char *key, const Scope *scope) {
    for (int i = options->count; i--;)
        if (same(options->items[i].key, key) && terms_hold(&options->items[i].when, scope))
            return options->items[i].value;
    return NULL;
}

static void add_trait(const Line *line, Role *role, const char *trait) {
    if (role->trait_count == MAX_TRAITS)
        fail(line, "a type has more than %d traits", MAX_TRAITS);
    role->traits[role->trait_count++] = trait;
}

Role make_role(const Line *line, const char *name, const char *type) {
    const char *parts[MAX_WORDS];
    int count = split(type, '.', parts);
    const Line *declared = find_named("type", parts[0]);
    const char *times = declared ? NULL : strrchr(parts[0], 'x');
    if (times)
        declared = find_named("type", format("%.*s", (int)(times - parts[0]), parts[0]));
    if (!declared)
        fail(line, "unknown type '%s'", type);
    Role role = {.name = name, .constants = word_at(declared, 3)};
    role.count = (int)to_number(line, times ? times + 1 : declared->words[2]);
    add_trait(line, &role, declared->words[1]);
    for (int i = 4; i < declared->count; i++)
        if (!times || !same(declared->words[i], "half"))
            add_trait(line, &role, declared->words[i]);
    for (int i = 1; i < count; i++)
        add_trait(line, &role, parts[i]);
    if (times)
        add_trait(line, &role, "tuple");
    if (role.count > 1)
        add_trait(line, &role, "wide");
    return role;
}

Role *find_role(const Scope *scope, const char *name) {
    for (int i = 0; i < scope->role_count; i++)
        if (same(scope->roles[i].name, name))
            return (Role *)&scope->roles[i];
    return NULL;
}
