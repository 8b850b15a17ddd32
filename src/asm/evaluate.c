/* Working out expressions. */
#include "asm/arithmetic.h"
#include "asm/assembler.h"

/* Past this depth, a variable is put aside and worked out first, so that no chain can overflow the stack. */
enum { DEEPEST = 100 };
enum { FEW_ARGUMENTS = 8, FOLLOWED = 4 };

typedef struct Evaluation {
    Assembler *as;
    bool folding; /* labels have no value */
    unsigned depth;
    Symbol *postponed;
    const Symbol *obstacle;
} Evaluation;

static bool is_number(const Address *address) {
    return !address->plus && !address->minus;
}

static uint32_t loose_gaps_before(const Symbol *label) {
    return label->position.gaps ? label->section->gaps.items[label->position.gaps - 1].loose : 0;
}

/* Replaces `*plus - *minus` with a number, if their distance is known. */
static void cancel(const Assembler *as, Symbol **plus, Symbol **minus, int64_t *number) {
    const Symbol *a = *plus, *b = *minus;
    if (!a || !b || a->kind != SYMBOL_LABEL || b->kind != SYMBOL_LABEL)
        return;
    if (as->laid_out ? a->section->whole != b->section->whole
                     : a->section != b->section || loose_gaps_before(a) != loose_gaps_before(b))
        return;
    *number = (int64_t)((uint64_t)*number + label_offset(a) - label_offset(b));
    *plus = *minus = NULL;
}

static bool add_addresses(const Assembler *as, Address *left, Address right) {
    left->number = (int64_t)((uint64_t)left->number + (uint64_t)right.number);
    if (!left->specifier && !right.specifier) {
        cancel(as, &left->plus, &right.minus, &left->number);
        cancel(as, &right.plus, &left->minus, &left->number);
    }
    if ((left->plus && right.plus) || (left->minus && right.minus))
        return false;
    if (!left->plus) {
        left->plus = right.plus;
        left->alias = right.plus ? right.alias : NULL;
        left->specifier = right.specifier;
    }
    if (!left->minus)
        left->minus = right.minus;
    return true;
}

static Address negated(Address address) {
    return (Address){.plus = address.minus, .minus = address.plus, .number = compute_unary(OP_NEGATE, address.number)};
}

static bool work_out(Evaluation *evaluation, const Expr *expr, Address *out);

Memo *memo_of(Assembler *as, Symbol *variable) {
    return variable->memo ? variable->memo : (variable->memo = keep(as, sizeof(Memo)));
}

static bool is_variable(const Symbol *symbol) {
    return symbol && symbol->kind == SYMBOL_VARIABLE;
}

/* Before the layout, an address that is known stays true until one of its symbols is given a value. */
static bool still_holds(const Assembler *as, Memo *memo) {
    Address *address = &memo->address;
    if (memo->epoch == as->epoch)
        return true;
    if (as->laid_out || !memo->known || is_variable(address->plus) || is_variable(address->minus))
        return false;
    if (!address->specifier)
        cancel(as, &address->plus, &address->minus, &address->number);
    return true;
}

static bool work_out_variable(Evaluation *evaluation, Symbol *symbol, Address *out) {
    if (!symbol->value.expr) {
        *out = (Address){.number = symbol->value.number};
        return true;
    }
    Assembler *as = evaluation->as;
    Memo *memo = memo_of(as, symbol);
    if (evaluation->folding ? memo->unfolded_epoch == as->epoch || (memo->obstacle && !is_variable(memo->obstacle))
                            : still_holds(as, memo)) {
        evaluation->obstacle = memo->obstacle;
        *out = memo->address;
        return !evaluation->folding && memo->known;
    }
    if (symbol->evaluating)
        return false;
    if (evaluation->depth > DEEPEST) {
        evaluation->postponed = symbol;
        return false;
    }
    as->work_left -= 16;
    symbol->evaluating = true;
    bool known = work_out(evaluation, symbol->value.expr, out);
    symbol->evaluating = false;
    if (evaluation->postponed)
        return false;
    if (!evaluation->folding) {
        memo->epoch = as->epoch;
        memo->known = known;
        memo->address = *out;
    } else if (known) {
        symbol->value = constant(out->number);
    } else {
        memo->unfolded_epoch = as->epoch;
        memo->obstacle = evaluation->obstacle;
    }
    return known;
}

static bool work_out_symbol(Evaluation *evaluation, const Expr *expr, Address *out) {
    Symbol *symbol = expr->symbol;
    if (symbol->kind != SYMBOL_VARIABLE || (expr->specifier && !evaluation->as->laid_out)) {
        *out = (Address){.plus = symbol, .specifier = expr->specifier};
        evaluation->obstacle = symbol;
        return !evaluation->folding;
    }
    if (!work_out_variable(evaluation, symbol, out))
        return false;
    if (out->plus && !out->minus && out->plus->kind == SYMBOL_LABEL && !symbol->weak_alias)
        out->alias = symbol;
    if (!expr->specifier)
        return true;
    if (out->specifier || out->minus)
        return false;
    out->specifier = expr->specifier;
    return true;
}

static bool work_out_call(Evaluation *evaluation, const Expr *call, Address *out) {
    Job *job = evaluation->as->job;
    int64_t few[FEW_ARGUMENTS];
    int64_t *numbers = call->count <= FEW_ARGUMENTS ? few : job_resize(job, NULL, call->count * sizeof *numbers);
    bool known = true;
    for (size_t i = 0; known && i < call->count; i++) {
        Value argument = call->arguments[i];
        known = !argument.expr || (work_out(evaluation, argument.expr, out) && is_number(out));
        numbers[i] = argument.expr && known ? out->number : argument.number;
    }
    *out = (Address){0};
    known = known && call->function->compute(evaluation->as, numbers, call->count, &out->number);
    if (numbers != few)
        job_free(job, numbers);
    return known;
}

/* `out` holds the left operand. */
static bool apply_operator(Evaluation *evaluation, const Expr *expr, Address *out) {
    Operator op = (Operator)expr->op;
    if (!expr->right) {
        if (is_number(out))
            *out = (Address){.number = compute_unary(op, out->number)};
        else if (op == OP_NEGATE && out->minus && !out->specifier)
            *out = negated(*out);
        else
            return op == OP_PLUS;
        return true;
    }
    Address right;
    if (!work_out(evaluation, expr->right, &right))
        return false;
    if (op == OP_ADD)
        return add_addresses(evaluation->as, out, right);
    if (op == OP_SUBTRACT)
        return !right.specifier && add_addresses(evaluation->as, out, negated(right));
    if (!is_number(out) || !is_number(&right) || out->specifier || right.specifier || divides_by_zero(op, right.number))
        return false;
    out->number = compute_binary(op, out->number, right.number);
    return true;
}

/* A row of operators leans to the left, and takes no stack. */
static bool work_out_operator(Evaluation *evaluation, const Expr *expr, Address *out) {
    Assembler *as = evaluation->as;
    size_t base = as->operators.count;
    for (; expr->op > OP_CALL; expr = expr->left)
        *ARRAY_ADD(as->job, &as->operators) = expr;
    as->work_left -= 2 * (int64_t)(as->operators.count - base);
    bool known = work_out(evaluation, expr, out);
    while (known && as->operators.count > base)
        known = apply_operator(evaluation, as->operators.items[--as->operators.count], out);
    as->operators.count = base;
    return known;
}

static bool work_out(Evaluation *evaluation, const Expr *expr, Address *out) {
    if (expr->op == OP_NUMBER) {
        *out = (Address){.number = expr->number};
        return true;
    }
    evaluation->as->work_left -= 2;
    evaluation->depth++;
    bool known = expr->op == OP_SYMBOL ? work_out_symbol(evaluation, expr, out)
                 : expr->op == OP_CALL ? work_out_call(evaluation, expr, out)
                                       : work_out_operator(evaluation, expr, out);
    evaluation->depth--;
    return known;
}

static bool run(Assembler *as, const Expr *expr, bool folding, Address *out) {
    Evaluation evaluation = {.as = as, .folding = folding};
    for (;;) {
        Symbol *first = as->postponed.count ? as->postponed.items[as->postponed.count - 1] : NULL;
        if (first)
            first->evaluating = false;
        evaluation.postponed = NULL;
        bool known = first ? work_out_variable(&evaluation, first, out) : work_out(&evaluation, expr, out);
        if (evaluation.postponed) {
            if (first)
                first->evaluating = true;
            *ARRAY_ADD(as->job, &as->postponed) = evaluation.postponed;
        } else if (first) {
            as->postponed.count--;
        } else {
            spend_work(as, 0);
            return known;
        }
    }
}

bool evaluate(Assembler *as, Value value, Address *out) {
    *out = (Address){.number = value.number};
    return !value.expr || run(as, value.expr, false, out);
}

bool evaluate_number(Assembler *as, Value value, int64_t *out) {
    Address address;
    if (!evaluate(as, value, &address) || !is_number(&address) || address.specifier)
        return false;
    *out = address.number;
    return true;
}

bool fold_variable(Assembler *as, Symbol *symbol) {
    Address address;
    return !as->laid_out && run(as, &(Expr){.op = OP_SYMBOL, .symbol = symbol}, true, &address);
}

/* Like LLVM, this takes any difference of two symbols for a number, whether or not they are defined. */
static bool has_home(Assembler *as, const Expr *expr, unsigned depth) {
    if (!expr || expr->op == OP_NUMBER)
        return true;
    spend_work(as, 4);
    if (expr->op == OP_SYMBOL) {
        Symbol *symbol = expr->symbol;
        Address address;
        if (symbol->kind != SYMBOL_VARIABLE)
            return symbol->kind == SYMBOL_LABEL;
        if (evaluate(as, symbol->value, &address))
            return !address.plus || address.minus || address.plus->kind == SYMBOL_LABEL;
        return depth > DEEPEST || has_home(as, symbol->value.expr, depth + DEEPEST / FOLLOWED);
    }
    if (expr->op == OP_CALL) {
        for (size_t i = 0; i < expr->count; i++)
            if (has_home(as, expr->arguments[i].expr, depth + 1))
                return true;
        return false;
    }
    if (expr->op == OP_SUBTRACT && expr->left->op != OP_NUMBER && expr->right->op != OP_NUMBER)
        return true;
    return has_home(as, expr->right, depth + 1) && has_home(as, expr->left, depth); /* a loop, once compiled */
}

bool is_defined(Assembler *as, Symbol *symbol) {
    return has_home(as, &(Expr){.op = OP_SYMBOL, .symbol = symbol}, 0);
}

/* ---- Explaining a failure ---- */

static bool is_unknown(Assembler *as, const Expr *expr, bool labels_too) {
    Address address;
    if (!expr || !evaluate(as, (Value){.expr = expr}, &address))
        return expr != NULL;
    const Symbol *a = address.plus, *b = address.minus;
    return labels_too ? a || b : (a && a->kind == SYMBOL_UNDEFINED) || (b && b->kind == SYMBOL_UNDEFINED);
}

static const Expr *unknown_part(Assembler *as, const Expr *expr, bool labels_too) {
    if (expr->op != OP_CALL)
        return is_unknown(as, expr->left, labels_too)    ? expr->left
               : is_unknown(as, expr->right, labels_too) ? expr->right
                                                         : NULL;
    for (size_t i = 0; i < expr->count; i++)
        if (is_unknown(as, expr->arguments[i].expr, labels_too))
            return expr->arguments[i].expr;
    return NULL;
}

const char *why_unknown(Assembler *as, Value value) {
    enum { PATIENCE = 64 };
    const Expr *expr = value.expr;
    const Symbol *passed[PATIENCE], *culprit = NULL;
    const char *reason = NULL;
    size_t count = 0;
    for (unsigned step = 0; !reason && step < PATIENCE; step++) {
        if (expr->op == OP_SYMBOL) {
            culprit = expr->symbol;
            for (size_t i = 0; i < count; i++)
                reason = passed[i] == culprit ? "is defined in terms of itself" : reason;
            passed[count++] = culprit;
            if (culprit->kind == SYMBOL_UNDEFINED)
                reason = as->reading ? "is not defined yet" : "is not defined";
            else if (culprit->kind != SYMBOL_VARIABLE || !(expr = culprit->value.expr))
                reason = "is an address, which only the linker will know";
            continue;
        }
        const Expr *part = unknown_part(as, expr, false);
        if (!part && expr->op == OP_SUBTRACT && is_unknown(as, expr->right, true))
            return as->laid_out ? "the labels are not in one section"
                                : "the distance between the labels is not settled until the end";
        if (!part && !(part = unknown_part(as, expr, true)))
            return expr->op == OP_CALL ? "the function has no value for these arguments" : "it divides by zero";
        expr = part;
    }
    if (!reason)
        return "it depends on symbols that are undefined or defined in a cycle";
    as->scratch.count = 0;
    buffer_format(as->job, &as->scratch, "'%.*s' %s",
                  QUOTED(culprit->name == as->nameless ? SPAN(".") : name_span(culprit->name)), reason);
    return as->scratch.items;
}
