#include "gen/syntax.h"

#include <string.h>

#include "gen/glance.h"
#include "gen/output.h"
#include "gen/pool.h"

/* verb subject [field] options... */
struct Step {
    const Line *line;
    const char *verb, *subject, *field;
    Clause clause;
    bool is_setting; /* it does not place a role */
};

typedef struct Run {
    const Format *format;
    Scope *scope;
    const Line *row;
    const Step *step;
    Layout layout;
    Bits owned, shared; /* by one operand, and by marks that several operands may set */
} Run;

static Pool operand_pool = {.declaration = "Operand isa_operands[]"};
static LIST(const char *) role_names;

static bool takes_field(const char *verb) {
    return !lists("literal,check,omit,ignore,require,filler,use", verb);
}

static void read_steps(Syntax *syntax, const Line *lines, const Line *user, const char *name, const Terms *outer,
                       Arguments arguments) {
    const Line *head = find_statement(lines, "syntax");
    while (head && !same(word_at(head, 1), name))
        head = find_statement(head->next, "syntax");
    if (!head)
        fail(user, "unknown syntax '%s'", name);
    EACH_INDENTED (line, head) {
        Step step = {.line = line, .verb = line->words[0], .subject = substitute(word_at(line, 1), arguments)};
        step.field = takes_field(step.verb) ? substitute(word_at(line, 2), arguments) : "-";
        step.clause = read_clause(line, takes_field(step.verb) ? 3 : 2, arguments);
        step.is_setting = lists("modifier,check,fix,fill,filler,ignore,require", step.verb);
        add_terms(&step.clause.when, outer);
        if (same(step.verb, "use")) {
            const Options *given = &step.clause.options;
            Arguments inner = {given->count > 0 ? given->items[0].key : NULL,
                               given->count > 1 ? given->items[1].key : NULL};
            read_steps(syntax, lines, line, step.subject, &step.clause.when, inner);
        } else {
            *LIST_ADD(*syntax) = step;
        }
    }
}

Syntax read_syntax(const Line *lines, const Line *user, const char *name) {
    Syntax syntax = {0};
    read_steps(&syntax, lines, user, name, &(Terms){0}, (Arguments){0});
    return syntax;
}

static void put_bit(Bits *bits, unsigned at, bool value) {
    if (at < 128)
        set_put(bits->half, at, value);
}

static Bits bits_of(const BitList *list) {
    Bits bits = {{0}};
    for (int i = 0; i < list->count; i++)
        put_bit(&bits, list->at[i], true);
    return bits;
}

static void set_value(Run *run, const Line *line, const BitList *list, uint64_t value) {
    if (list->count < 64 && value >> list->count)
        fail(line, "%llu does not fit in %d bits", (unsigned long long)value, list->count);
    for (int i = 0; i < list->count; i++)
        put_bit(&run->layout.value, list->at[i], value >> i & 1);
}

static void set_use(Run *run, const BitList *list, BitUse use) {
    for (int i = 0; i < list->count; i++) {
        put_bit(&run->layout.fixed, list->at[i], use == BIT_FIXED);
        put_bit(&run->layout.checked, list->at[i], use == BIT_CHECKED);
        put_bit(&run->layout.spare, list->at[i], use == BIT_SPARE);
    }
}

static BitList step_bits(const Run *run, const char *text) {
    return field_bits(run->format, run->step->line, text);
}

static const char *option(const Run *run, const char *key) {
    return option_value(&run->step->clause.options, key, run->scope);
}

static unsigned role_number(const char *name) {
    for (int i = 0; i < role_names.count; i++)
        if (same(role_names.items[i], name))
            return (unsigned)i;
    *LIST_ADD(role_names) = name;
    return (unsigned)role_names.count - 1;
}

/* "a,b" as the C expression PREFIX_A|PREFIX_B. */
static const char *constant_union(const char *prefix, const char *list) {
    const char *names[MAX_WORDS], *text = "0";
    for (int i = 0, count = split(list, ',', names); i < count; i++)
        text = format("%s|%s_%s", text, prefix, constant_name(names[i]));
    return text;
}

/* Where the operand's value lies: a shift and a mask if the bits are one run in one word, else a list. */
static const char *describe_field(Run *run, const BitList *list, const char **flags) {
    if (bits_any(bits_and(run->owned, bits_of(list))))
        fail(run->step->line, "two operands of %s claim the same bits of %s on %s", run->row->words[0],
             run->format->name, generation_name(run->scope->generation));
    run->owned = bits_or(run->owned, bits_of(list));
    bool one_run = !list->count || list->at[0] % 32 + list->count <= 32;
    for (int i = 0; i < list->count; i++)
        one_run &= list->at[i] == list->at[0] + i && list->at[i] < MAX_BITS;
    const char *text = format(".mask=%#llx,", (1ULL << list->count) - 1);
    if (one_run)
        return format("%s.word=%d,.at=%d,", text, list->at[0] / 32, list->at[0] % 32);
    if (list->count > OPERAND_BITS)
        fail(run->step->line, "a scattered field has at most %d bits", OPERAND_BITS);
    *flags = joined(*flags, "|", "OPTION_SCATTERED");
    for (int i = 0; i < list->count; i++)
        text = format("%s.bits[%d]=%d,", text, i, list->at[i]);
    return text;
}

static const char *describe_marks(Run *run, const char *key, const BitList *list) {
    const char *text = "";
    run->shared = bits_or(run->shared, bits_of(list));
    run->layout.marks = bits_or(run->layout.marks, bits_of(list));
    for (int i = 0; i < list->count; i++)
        text = format("%s.bits[MARK_%s+%d]=%d,", text, constant_name(key), i, list->at[i]);
    return text;
}

/* The further bytes of a list of addresses: where each run of them starts, and how many the first run has. */
static const char *describe_more(Run *run, const char *fields) {
    const char *runs[MAX_WORDS];
    int count = split(fields, ',', runs);
    BitList first = step_bits(run, runs[0]), last = step_bits(run, runs[count - 1]);
    run->shared = bits_or(run->shared, bits_or(bits_of(&first), bits_of(&last)));
    return format(".bits={%d,%d,%d},", first.at[0], last.at[0], first.count / 8);
}

/* Options that only set something in the core's Operand, which the C compiler then checks. */
static const char *describe_options(Run *run, OperandFacts *facts, const char **flags) {
    const char *text = "", *classes = "0";
    EACH_ITEM (const Option, each, run->step->clause.options) {
        const char *key = each->key, *value = each->value;
        if (!terms_hold(&each->when, run->scope))
            continue;
        if (!*value) {
            *flags = format("%s|OPTION_%s", *flags, constant_name(key));
        } else if (same(key, "in") || same(key, "not")) {
            classes = format("(%s%s(%s))", classes, same(key, "in") ? "|" : "&~", constant_union("CLASS", value));
        } else if (lists("neg,abs,sext,half,acc,scalar,plus,opposite", key)) {
            BitList bits = step_bits(run, value);
            text = joined(text, "", describe_marks(run, key, &bits));
            facts->marks = bits_or(facts->marks, bits_of(&bits));
        } else if (same(key, "more")) {
            text = joined(text, "", describe_more(run, value));
        } else if (!lists("type,like,kind,count,code,shift,default,most,fewest,heeded,shown,names", key)) {
            fail(run->step->line, "unknown option '%s'", key);
        }
    }
    facts->classes = classes;
    const char *count = option(run, "count");
    bool has_details = option(run, "scalar") || option(run, "plus") || (count && !same(count, "mask") && *count > '9');
    const char *unplain =
        option(run, "halves") || option(run, "low128") || option(run, "odd-one-out") || option(run, "even")
            ? "CLASS_VGPR"
            : "0";
    const char *plain = format("%s&~(CLASS_AGPR|CLASS_OFF|%s|%s)", has_details ? "0" : classes, unplain,
                               option(run, "no-inline") ? "CLASS_INLINE" : "0");
    return format("%s.classes=%s,.ticks=OPERAND_TICKS(%s,%d,%d,%d),", text, classes, plain, facts->count,
                  count && same(count, "mask"), option(run, "acc") != NULL);
}

static int64_t number_option(const Run *run, const char *key, int64_t otherwise) {
    const char *value = option(run, key);
    return value ? to_number(run->step->line, value) : otherwise;
}

/* How many registers the operand takes: its type's count, a number, or a rule that the core applies. */
static bool counts_by_rule(const Run *run) {
    const char *count = option(run, "count");
    return count && (*count < '0' || *count > '9');
}

static int register_count(const Run *run, const Role *role) {
    return counts_by_rule(run) ? role->count : (int)number_option(run, "count", role->count);
}

static const char *describe_count(const Run *run, const Role *role) {
    return format(".count=%d,.count_rule=COUNT_%s,", register_count(run, role),
                  counts_by_rule(run)   ? constant_name(option(run, "count"))
                  : option(run, "plus") ? "PLUS"
                                        : "FIXED");
}

static bool takes_class(const Run *run, const char *class) {
    EACH_ITEM (const Option, each, run->step->clause.options)
        if (same(each->key, "in") && lists(each->value, class) && terms_hold(&each->when, run->scope))
            return true;
    return false;
}

static void add_operand(Run *run, const Role *role) {
    const Step *step = run->step;
    Layout *layout = &run->layout;
    bool is_modifier = same(step->verb, "modifier");
    if (layout->operand_count == MAX_LAYOUT_OPERANDS ||
        (!is_modifier && layout->operand_count > layout->positional_count))
        fail(step->line, "too many operands, or an operand after a modifier");
    BitList bits = step_bits(run, step->field);
    const char *flags = "0", *kind = option(run, "kind"), *names = option(run, "names"), *like = option(run, "like");
    const Role *typed = like ? find_role(run->scope, like) : role;
    /* A field too narrow for the code of a VGPR holds its number. */
    bool is_vector =
        (takes_class(run, "vgpr") || takes_class(run, "agpr") || same(step->verb, "address")) && bits.count < 9;
    OperandFacts facts = {&step->clause.options,
                          run->scope,
                          .kind = kind          ? kind
                                  : is_modifier ? "number"
                                                : step->verb,
                          .constants = typed ? typed->constants : NULL,
                          .field = bits_of(&bits),
                          .at = bits.at[0],
                          .width = bits.count,
                          .base = (int)number_option(run, "code", is_vector ? 256 : 0),
                          .shift = (int)number_option(run, "shift", 0),
                          .count = role ? register_count(run, role) : 0,
                          .is_modifier = is_modifier};
    const char *text = joined(describe_field(run, &bits, &flags), "", describe_options(run, &facts, &flags));

    int64_t fallback = number_option(run, "default", 0);
    if (fallback)
        set_value(run, step->line, &bits, (uint64_t)fallback);
    if (is_modifier) {
        layout->modifiers = bits_or(layout->modifiers, bits_of(&bits));
        if (option(run, "always") || option(run, "required") || option(run, "as-given"))
            layout->insists = true;
        if (names)
            layout->named = bits_or(layout->named, bits_of(&bits));
        text = format("%s.keyword=KEYWORD_%s,.count=%d,", text, constant_name(step->subject),
                      (int)number_option(run, "shown", bits.count));
    } else {
        layout->positional_count++;
        layout->takes_off |= takes_class(run, "off");
        layout->has_notation |= !lists("register,literal,number,branch,address,export", step->verb);
        layout->written_count += !option(run, "unwritten");
        layout->branches |= same(step->verb, "branch");
        layout->optional_count += option(run, "optional") != NULL;
        text = format("%s.role=%u,.constants=CONSTANTS_%s,%s", text, role_number(step->subject),
                      constant_name(typed->constants), describe_count(run, role));
    }
    text = format("{%s.kind=OPERAND_%s,.flags=%s,.base=%d,.shift=%d,.fallback=%d,.most=%d,.names=NAMES_%s,.glance=%s}",
                  text, constant_name(facts.kind), flags, facts.base, facts.shift,
                  (int)number_option(run, "fewest", number_option(run, "heeded", fallback)),
                  (int)number_option(run, "most", 0), constant_name(names ? names : "none"), describe_glance(&facts));
    layout->operands[layout->operand_count++] = (uint16_t)pool_add(&operand_pool, text, 1);
}

/* An operand line serves a role of the signature, or brings its own type. The first line that applies wins. */
static void run_operand(Run *run) {
    const Step *step = run->step;
    Scope *scope = run->scope;
    Role *role = find_role(scope, step->subject);
    scope->own = role;
    if ((role && role->placed) || !terms_hold(&step->clause.when, scope))
        return;
    const char *type = option(run, "type");
    if (!role && type) {
        if (scope->role_count == MAX_ROLES)
            fail(step->line, "more than %d operands", MAX_ROLES);
        scope->own = role = &scope->roles[scope->role_count++];
        *role = make_role(step->line, step->subject, type);
    }
    if (role && !same(step->verb, "omit"))
        add_operand(run, role);
    if (role)
        role->placed = true;
}

static void run_setting(Run *run) {
    const Step *step = run->step;
    if (same(step->verb, "modifier")) {
        add_operand(run, NULL);
    } else if (same(step->verb, "check")) {
        run->layout.rules = format("%s|RULE_%s", run->layout.rules, constant_name(step->subject));
    } else {
        BitList bits = step_bits(run, step->subject);
        if (same(step->verb, "filler"))
            put_bit(&run->layout.filler, bits.at[7], true);
        else if (!same(step->verb, "fill"))
            set_use(run, &bits,
                    same(step->verb, "fix")      ? BIT_FIXED
                    : same(step->verb, "ignore") ? BIT_SPARE
                                                 : BIT_CHECKED);
        if (takes_field(step->verb))
            set_value(run, step->line, &bits, (uint64_t)to_number(step->line, step->field));
    }
}

Layout run_syntax(const Syntax *syntax, const Format *format, Scope *scope, const Line *row, int64_t opcode) {
    Run run = {.format = format, .scope = scope, .row = row, .layout = {.rules = "0"}};
    EACH_ITEM (const Field, field, format->fields) {
        bool is_opcode = same(field->name, "op");
        if (!field->overlay) {
            set_use(&run, &field->bits, is_opcode ? BIT_FIXED : field->use);
            set_value(&run, row, &field->bits, is_opcode ? (uint64_t)opcode : field->value);
        }
    }
    EACH_ITEM (const Step, step, *syntax) {
        run.step = step;
        if (!step->is_setting)
            run_operand(&run);
        else if (terms_hold(&step->clause.when, scope))
            run_setting(&run);
    }
    for (int i = 0; i < scope->role_count; i++)
        if (!scope->roles[i].placed)
            fail(row, "%s has no place for the operand '%s'", format->name, scope->roles[i].name);
    Bits claimed = bits_or(run.owned, run.shared);
    run.layout.checked = bits_without(run.layout.checked, claimed);
    run.layout.spare = bits_without(run.layout.spare, claimed);
    return run.layout;
}

void emit_operands(void) {
    emit_pool(&operand_pool);
    emit_id("typedef enum OperandRole {\n");
    emit("const Text isa_role_names[] = {\n");
    for (int i = 0; i < role_names.count; i++) {
        emit_id("ROLE_%s,\n", constant_name(role_names.items[i]));
        emit("%u,\n", intern_text(role_names.items[i]));
    }
    emit("};\n");
    emit_id("ROLE_COUNT } OperandRole;\n");
}
