/* Building and reading expressions. */
#include "asm/amdgpu.h"
#include "asm/any_case.h"
#include "asm/arithmetic.h"
#include "asm/directives.h"
#include "asm/lex.h"
#include "asm/names.h"
#include "container/amdgpu_elf.h"

static Expr *new_expr(Assembler *as, Operator op, unsigned depth_below) {
    if (depth_below >= MAX_EXPRESSION_DEPTH)
        fail_at(as, as->at, "an expression of unknown symbols may be at most %d operators deep", MAX_EXPRESSION_DEPTH);
    Expr *expr = keep(as, sizeof(Expr));
    expr->op = (uint8_t)op;
    expr->depth = (uint16_t)(depth_below + 1);
    return expr;
}

static const Expr *expression_of(Assembler *as, Value value) {
    if (value.expr)
        return value.expr;
    Expr *expr = new_expr(as, OP_NUMBER, 0);
    expr->number = value.number;
    return expr;
}

static APART Value reference(Assembler *as, Symbol *symbol, unsigned specifier) {
    Expr *expr = new_expr(as, OP_SYMBOL, 0);
    expr->symbol = symbol;
    expr->specifier = (uint8_t)specifier;
    symbol->referenced = true;
    return (Value){.expr = expr};
}

Value symbol_value(Assembler *as, Symbol *symbol, unsigned specifier) {
    if (symbol->counted_registers)
        read_register_count(as, symbol);
    bool known = symbol->kind == SYMBOL_VARIABLE && !specifier && (!symbol->value.expr || fold_variable(as, symbol));
    return known ? constant(symbol->value.number) : reference(as, symbol, specifier);
}

static Value unary_value(Assembler *as, Operator op, Value operand) {
    if (!operand.expr)
        return constant(compute_unary(op, operand.number));
    Expr *expr = new_expr(as, op, operand.expr->depth);
    expr->left = operand.expr;
    return (Value){.expr = expr};
}

static APART Value operation(Assembler *as, Operator op, Value left, Value right) {
    const Expr *a = expression_of(as, left), *b = expression_of(as, right);
    Expr *expr = new_expr(as, op, a->depth > b->depth ? a->depth : b->depth);
    expr->left = a;
    expr->right = b;
    return (Value){.expr = expr};
}

Value binary_value(Assembler *as, Operator op, Value left, Value right) {
    if (left.expr || right.expr || divides_by_zero(op, right.number))
        return operation(as, op, left, right);
    return constant(compute_binary(op, left.number, right.number));
}

static Value call_value(Assembler *as, const Function *function, const Value *arguments, size_t count) {
    unsigned depth = 0;
    for (size_t i = 0; i < count; i++)
        if (arguments[i].expr && arguments[i].expr->depth > depth)
            depth = arguments[i].expr->depth;
    Expr call = {.op = OP_CALL, .count = (uint32_t)count, .function = function, .arguments = arguments};
    int64_t number;
    if (!depth && evaluate_number(as, (Value){.expr = &call}, &number))
        return constant(number);
    Expr *expr = new_expr(as, OP_CALL, depth);
    expr->count = call.count;
    expr->function = function;
    expr->arguments = memcpy(keep(as, count * sizeof(Value)), arguments, count * sizeof(Value));
    return (Value){.expr = expr};
}

/* ---- Reading ---- */

/* At the `@` of @rel32@lo or the like. */
static APART unsigned parse_specifier(Assembler *as) {
    const char *start = skip_blanks(as->at + 1);
    Span word = {start, (size_t)(end_of_word(start) - start)};
    move_to(as, start + word.size);
    for (unsigned type = 0; word.size && type < RELOCATION_TYPE_COUNT; type++) {
        const RelocationKind *kind = relocation_kind(type);
        if (kind && is_in_any_case(word, kind->specifier))
            return type;
    }
    fail_at(as, start, "unknown relocation specifier '@%.*s'; expected one such as @rel32@lo, @abs32@hi or @rel64",
            QUOTED(word));
}

static void descend(Assembler *as) {
    if (++as->nesting > MAX_BRACKETS)
        fail_at(as, as->at, "the expression is nested more than %d deep", MAX_BRACKETS);
    move_to(as, as->at + 1);
}

static APART Value parse_call(Assembler *as, const Function *function, const char *start) {
    size_t base = as->values.count;
    descend(as);
    do {
        Value argument = parse_expression(as);
        *ARRAY_ADD(as->job, &as->values) = argument;
    } while (accept_char(as, ','));
    expect_char(as, ')');
    as->nesting--;
    size_t count = as->values.count - base;
    if (function->arguments && count != function->arguments)
        fail_at(as, start, "%s() takes %u arguments, not %zu", function->name, function->arguments, count);
    as->values.count = base;
    return call_value(as, function, as->values.items + base, count);
}

static inline Value parse_named(Assembler *as, Span name) {
    const Function *function = *as->at == '(' ? amdgpu_function(name) : NULL;
    if (function)
        return parse_call(as, function, name.text);
    Symbol *symbol = span_is(name, ".") ? label_here(as) : symbol_of(as, intern_word(as, name));
    return symbol_value(as, symbol, *as->at == '@' ? parse_specifier(as) : 0);
}

/* One that is wrong, or that a letter follows. */
static APART Value finish_number(Assembler *as, Number number) {
    const char *start = as->at;
    if (number.kind == NUMBER_MALFORMED)
        fail_at(as, start,
                *start == '0' && char_is(start[1], CHAR_DIGIT)
                    ? "a number that begins with 0 is octal, and has no digits 8 or 9"
                    : "this number is malformed");
    if (number.kind == NUMBER_TOO_LARGE)
        fail_at(as, start, "this number does not fit in 64 bits");
    char direction = *number.end;
    if ((direction != 'b' && direction != 'f') || number.kind != NUMBER_INTEGER || char_is(number.end[1], CHAR_NAME)) {
        move_to(as, number.end);
        return constant((int64_t)number.bits);
    }
    move_to(as, number.end + 1);
    Symbol *label = numeric_label(as, number.bits, direction == 'f', start);
    return symbol_value(as, label, *as->at == '@' ? parse_specifier(as) : 0);
}

static APART Value parse_number(Assembler *as) {
    Number number = scan_number(as->at);
    if (UNLIKELY(number.kind > NUMBER_REAL || char_is(*number.end, CHAR_NAME)))
        return finish_number(as, number);
    move_to(as, number.end);
    return constant((int64_t)number.bits);
}

static Value parse_character(Assembler *as) {
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    const char *start = as->at, *end = skip_quoted(start);
    if (end == start + 1)
        fail_at(as, start, "expected one character between single quotes");
    const char *letter = start[1] == '\\' ? strchr(letters, start[2]) : NULL;
    move_to(as, end);
    return constant((signed char)(letter ? meanings[letter - letters] : end[-2]));
}

static Value parse_unary(Assembler *as, Operator op) {
    descend(as);
    Value operand = parse_primary(as);
    as->nesting--;
    return unary_value(as, op, operand);
}

static Value parse_bracketed(Assembler *as, char close) {
    descend(as);
    Value inner = parse_expression(as);
    expect_char(as, close);
    as->nesting--;
    return inner;
}

static APART Value parse_symbol_or_call(Assembler *as) {
    const char *start = as->at, *end = skip_name(start);
    move_to(as, end);
    return parse_named(as, (Span){start, (size_t)(end - start)});
}

static APART Value parse_punctuated(Assembler *as) {
    const char *start = as->at;
    switch (*start) {
    case '.':
        return char_is(start[1], CHAR_DIGIT) && !char_is(*scan_number(start).end, CHAR_NAME) ? parse_number(as)
                                                                                             : parse_symbol_or_call(as);
    case '$':
        if (char_is(start[1], CHAR_NAME))
            return parse_symbol_or_call(as);
        break;
    case '(':
        return parse_bracketed(as, ')');
    case '[':
        return parse_bracketed(as, ']');
    case '-':
        return parse_unary(as, OP_NEGATE);
    case '+':
        return parse_unary(as, OP_PLUS);
    case '~':
        return parse_unary(as, OP_COMPLEMENT);
    case '!':
        return parse_unary(as, OP_NOT);
    case '\'':
        return parse_character(as);
    case '"':
        if (start[1] != '"')
            return parse_named(as, parse_name(as, "a symbol"));
        break;
    case '\\':
        fail_at(as, start, "'%.*s' is not a parameter of an enclosing macro",
                QUOTED(((Span){start, (size_t)(skip_name(start + 1) - start)})));
    default:
        break;
    }
    fail_at(as, start, "expected an expression");
}

Value parse_primary(Assembler *as) {
    if (char_is(*as->at, CHAR_DIGIT))
        return parse_number(as);
    return char_is(*as->at, CHAR_NAME_START) && *as->at != '.' ? parse_symbol_or_call(as) : parse_punctuated(as);
}

typedef struct Infix {
    uint8_t op, size, precedence; /* all zero if there is no operator */
} Infix;

static inline Infix infix_at(const char *at) {
    if (!char_is(*at, CHAR_OPERATOR))
        return (Infix){0};
    char next = at[1];
    switch (*at) {
    case '+':
        return (Infix){OP_ADD, 1, 4};
    case '-':
        return next == '>' ? (Infix){0} : (Infix){OP_SUBTRACT, 1, 4};
    case '*':
        return (Infix){OP_MULTIPLY, 1, 6};
    case '/':
        return next == '/' || next == '*' ? (Infix){0} : (Infix){OP_DIVIDE, 1, 6};
    case '%':
        return (Infix){OP_REMAINDER, 1, 6};
    case '^':
        return (Infix){OP_XOR, 1, 5};
    case '|':
        return next == '|' ? (Infix){OP_LOGICAL_OR, 2, 1} : (Infix){OP_OR, 1, 5};
    case '&':
        return next == '&' ? (Infix){OP_LOGICAL_AND, 2, 2} : (Infix){OP_AND, 1, 5};
    case '!':
        return next == '=' ? (Infix){OP_NOT_EQUAL, 2, 3} : (Infix){OP_OR_NOT, 1, 5};
    case '=':
        return next == '=' ? (Infix){OP_EQUAL, 2, 3} : (Infix){0};
    case '<':
        return next == '<'   ? (Infix){OP_SHIFT_LEFT, 2, 6}
               : next == '=' ? (Infix){OP_LESS_EQUAL, 2, 3}
               : next == '>' ? (Infix){OP_NOT_EQUAL, 2, 3}
                             : (Infix){OP_LESS, 1, 3};
    default:
        return next == '>'   ? (Infix){OP_SHIFT_RIGHT, 2, 6}
               : next == '=' ? (Infix){OP_GREATER_EQUAL, 2, 3}
                             : (Infix){OP_GREATER, 1, 3};
    }
}

/* Takes the operators that bind tighter than `floor`. */
static Value parse_infix(Assembler *as, Value left, unsigned floor) {
    for (Infix infix; (infix = infix_at(as->at)).precedence > floor;) {
        move_to(as, as->at + infix.size);
        Value right = parse_primary(as);
        if (char_is(*as->at, CHAR_OPERATOR)) {
            as->nesting++;
            right = parse_infix(as, right, infix.precedence);
            as->nesting--;
        }
        left = binary_value(as, (Operator)infix.op, left, right);
    }
    return left;
}

/* A specifier after a whole expression goes to each symbol in it. */
static APART const Expr *with_specifier(Assembler *as, const Expr *expr, unsigned specifier, const char *at) {
    if (!expr || expr->op == OP_NUMBER || expr->op == OP_CALL)
        return expr;
    if (expr->specifier)
        fail_at(as, at, "the expression has a relocation specifier already");
    Expr *copy = new_expr(as, OP_NUMBER, 0);
    *copy = *expr;
    if (expr->op == OP_SYMBOL) {
        copy->specifier = (uint8_t)specifier;
    } else {
        copy->left = with_specifier(as, expr->left, specifier, at);
        copy->right = with_specifier(as, expr->right, specifier, at);
    }
    return copy;
}

Value parse_expression(Assembler *as) {
    Value value = parse_primary(as);
    if (char_is(*as->at, CHAR_OPERATOR))
        value = parse_infix(as, value, 0);
    if (*as->at == '@') {
        const char *at = as->at;
        if (!value.expr)
            fail_at(as, at, "a relocation specifier needs a symbol");
        value.expr = with_specifier(as, value.expr, parse_specifier(as), at);
    }
    return value;
}

int64_t parse_absolute(Assembler *as) {
    const char *start = as->at;
    Value value = parse_expression(as);
    int64_t number = value.number;
    if (value.expr && !evaluate_number(as, value, &number))
        fail_at(as, start, "expected a value that is known here, but %s", why_unknown(as, value));
    return number;
}
