/* .if and its family. */
#include "asm/directives.h"
#include "asm/input.h"
#include "asm/lex.h"

typedef struct Conditional {
    bool taken, has_else;
} Conditional;

/* Which signs of the value make a condition true. */
enum { NEGATIVE = 1, ZERO = 2, POSITIVE = 4 };

static void end_if(Assembler *as, int unused);

/* Goes to the .elseif, .else or .endif of the innermost conditional. */
static void skip_branch(Assembler *as) {
    size_t depth = 0;
    for (const char *at = as->at;; at = end_of_statement(at)) {
        at = start_of_statement(at + (*at == '\n'));
        if (!*at) {
            as->at = at;
            if (as->frame->kind != FRAME_FILE || !as->frame->parent) {
                as->conditionals.count--;
                fail_at(as, as->statement, "this conditional has no .endif");
            }
            leave_frame(as);
            at = as->at;
        }
        if (at[0] != '.' || ((at[1] | 32) != 'i' && (at[1] | 32) != 'e'))
            continue;
        Action action = find_directive(as, (Span){at, (size_t)(end_of_word(at) - at)});
        if (action.role != ROLE_CONDITIONAL)
            continue;
        if ((at[1] | 32) == 'i') {
            depth++;
        } else if (!depth) {
            as->at = at;
            return;
        } else if (action.directive->run == end_if) {
            depth--;
        }
    }
}

/* The conditional is opened before its test is read, so that a faulty test does not orphan the .endif. */
static void open_conditional(Assembler *as) {
    spend_memory(
        as, as->conditionals.count + 1 >= as->conditionals.capacity ? as->conditionals.count * sizeof(Conditional) : 0);
    if (!as->conditionals.count)
        as->first_conditional = as->frame->parent ? (Place){0} : place_of(as, as->statement);
    *ARRAY_ADD(as->job, &as->conditionals) = (Conditional){.taken = true};
}

static void decide(Assembler *as, bool holds) {
    expect_end(as);
    as->conditionals.items[as->conditionals.count - 1].taken = holds;
    if (!holds)
        skip_branch(as);
}

static void test_sign(Assembler *as, int signs) {
    int64_t value = parse_absolute(as);
    decide(as, signs & (value < 0 ? NEGATIVE : value ? POSITIVE : ZERO));
}

static void if_value(Assembler *as, int signs) {
    open_conditional(as);
    test_sign(as, signs);
}

static void if_defined(Assembler *as, int wanted) {
    open_conditional(as);
    Symbol *symbol = find_symbol(as, parse_name(as, "a symbol's name"));
    decide(as, (symbol && is_defined(as, symbol)) == wanted);
}

static void if_blank(Assembler *as, int wanted) {
    open_conditional(as);
    decide(as, (parse_rest(as).size == 0) == wanted);
}

static void if_same_text(Assembler *as, int wanted) {
    open_conditional(as);
    Span first = {as->at, 0};
    while (*as->at != ',' && !at_end(as)) {
        const char *end = skip_quoted(as->at);
        first.size = (size_t)(end - first.text);
        move_to(as, end);
    }
    expect_char(as, ',');
    decide(as, same_span(first, parse_rest(as)) == wanted);
}

static void if_same_string(Assembler *as, int wanted) {
    open_conditional(as);
    Span first = parse_raw_string(as);
    expect_char(as, ',');
    decide(as, same_span(first, parse_raw_string(as)) == wanted);
}

static Conditional *innermost(Assembler *as, bool before_else) {
    if (!as->conditionals.count)
        fail_at(as, as->statement, "no .if is open here");
    Conditional *conditional = &as->conditionals.items[as->conditionals.count - 1];
    if (before_else && conditional->has_else)
        fail_at(as, as->statement, "this conditional has had its .else already");
    return conditional;
}

static void else_if(Assembler *as, int signs) {
    if (innermost(as, true)->taken) {
        as->at = end_of_statement(as->at);
        skip_branch(as);
    } else {
        test_sign(as, signs);
    }
}

static void otherwise(Assembler *as, int unused) {
    (void)unused;
    Conditional *conditional = innermost(as, true);
    conditional->has_else = true;
    expect_end(as);
    if (conditional->taken)
        skip_branch(as);
}

static void end_if(Assembler *as, int unused) {
    (void)unused;
    innermost(as, false);
    as->conditionals.count--;
    expect_end(as);
}

void check_conditionals_closed(Assembler *as) {
    if (as->conditionals.count)
        report(as, GFXMC_ERROR, as->first_conditional, "a conditional has no .endif");
}

const Directive conditional_directives[] = {
    {".if", if_value, NEGATIVE | POSITIVE},
    {".ifne", if_value, NEGATIVE | POSITIVE},
    {".ifeq", if_value, ZERO},
    {".ifge", if_value, ZERO | POSITIVE},
    {".ifgt", if_value, POSITIVE},
    {".ifle", if_value, NEGATIVE | ZERO},
    {".iflt", if_value, NEGATIVE},
    {".ifdef", if_defined, true},
    {".ifndef", if_defined, false},
    {".ifnotdef", if_defined, false},
    {".ifb", if_blank, true},
    {".ifnb", if_blank, false},
    {".ifc", if_same_text, true},
    {".ifnc", if_same_text, false},
    {".ifeqs", if_same_string, true},
    {".ifnes", if_same_string, false},
    {".elseif", else_if, NEGATIVE | POSITIVE},
    {".else", otherwise, 0},
    {".endif", end_if, 0},
    {0},
};
