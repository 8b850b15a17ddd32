/* The conditions and options that make one line of the description serve many instructions. */
#ifndef GFXMC_GEN_TERMS_H
#define GFXMC_GEN_TERMS_H

#include "gen/processors.h"

enum { TAG_WORDS = 3, MAX_ROLES = 8, MAX_TRAITS = 10 };

/* An operand of a signature: what it is for, and its type. */
typedef struct Role {
    const char *name, *constants;
    const char *traits[MAX_TRAITS];
    int trait_count, count;
    bool placed;
} Role;

/* One instruction in one generation: all that a term can ask about. */
typedef struct Scope {
    int generation;
    const char *table;
    uint64_t tags[TAG_WORDS];
    Role roles[MAX_ROLES];
    int role_count;
    Condition condition;
    const Role *own; /* whose traits `.float` and the like mean */
} Scope;

typedef struct Atom Atom;

/* Clauses that must all hold, each of alternatives. */
typedef LIST(Atom) Terms;

/* `key`, or `key=value`, with `@terms` if it does not always apply. */
typedef struct Option {
    const char *key, *value;
    Terms when;
} Option;
typedef LIST(Option) Options;

/* The words of a line from `first` on: options, then `if` and terms. */
typedef struct Clause {
    Options options;
    Terms when;
} Clause;

/* What a `use` line passes for `$` and `$2`. */
typedef struct Arguments {
    const char *first, *second;
} Arguments;

void read_vocabulary(const Line *lines);
void emit_vocabulary(void);

/* The tag's number, or -1. Traits, which C code sees, come first. */
int find_tag(const char *name);
uint64_t traits_of(const Scope *scope);

const char *substitute(const char *word, Arguments arguments);
Clause read_clause(const Line *line, int first, Arguments arguments);
void add_terms(Terms *terms, const Terms *more);
bool terms_hold(const Terms *terms, const Scope *scope);

/* The value of the last option with this key that applies, "" if it has none, or NULL. */
const char *option_value(const Options *options, const char *key, const Scope *scope);

Role make_role(const Line *line, const char *name, const char *type);
Role *find_role(const Scope *scope, const char *name);

#endif
