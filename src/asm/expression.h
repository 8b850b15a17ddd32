/* Expressions. What is known is folded as it is read, so only an expression that waits for a symbol has a tree. */
#ifndef GFXMC_ASM_EXPRESSION_H
#define GFXMC_ASM_EXPRESSION_H

#include "asm/types.h"

typedef enum Operator {
    OP_NUMBER,
    OP_SYMBOL,
    OP_CALL,
    OP_NEGATE,
    OP_COMPLEMENT,
    OP_NOT,
    OP_PLUS,
    OP_LOGICAL_OR,
    OP_LOGICAL_AND,
    OP_EQUAL, /* comparisons give -1 for true */
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_ADD,
    OP_SUBTRACT,
    OP_OR,
    OP_OR_NOT,
    OP_XOR,
    OP_AND,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT /* logical */
} Operator;

/* A function that expressions can call, such as max(). */
typedef struct Function {
    const char *name;
    unsigned arguments; /* how many it takes, or 0 for one or more */
    bool (*compute)(const Assembler *as, const int64_t *arguments, size_t count, int64_t *out);
} Function;

struct Expr {
    uint8_t op;        /* Operator */
    uint8_t specifier; /* of a symbol: the relocation type that @rel32@lo or the like asks for, or 0 */
    uint16_t depth;
    uint32_t count; /* of a call's arguments */
    union {
        int64_t number;
        Symbol *symbol;
        struct {
            const Expr *left, *right;
        };
        struct {
            const Function *function;
            const Value *arguments;
        };
    };
};

static inline Value constant(int64_t number) {
    return (Value){number, NULL};
}

Value symbol_value(Assembler *as, Symbol *symbol, unsigned specifier);
Value binary_value(Assembler *as, Operator op, Value left, Value right);

/* These read at the cursor and leave it past any blanks. */
Value parse_expression(Assembler *as);
Value parse_primary(Assembler *as);
int64_t parse_absolute(Assembler *as);

/* `plus` - `minus` + `number`, where either symbol may be missing. */
typedef struct Address {
    Symbol *plus, *minus;
    Symbol *alias; /* the outermost variable through which `plus` was reached, or NULL */
    int64_t number;
    unsigned specifier;
} Address;

/* What is remembered about a variable whose value is an expression, so that long chains cost no more than once. */
typedef struct Memo {
    Place place;    /* of the expression */
    uint64_t epoch; /* in which `known` and `address` were found */
    bool known;
    Address address;
    uint64_t unfolded_epoch; /* in which folding failed */
    const Symbol *obstacle;  /* while this is no variable, folding is sure to fail again */
} Memo;

Memo *memo_of(Assembler *as, Symbol *variable);

/* What the value is, as far as the source so far (or, after layout, all of it) decides. */
bool evaluate(Assembler *as, Value value, Address *out);
bool evaluate_number(Assembler *as, Value value, int64_t *out);

/* Whether the symbol is a label, or a variable that rests on no undefined symbol. */
bool is_defined(Assembler *as, Symbol *symbol);

/* After evaluate_number has failed: a clause such as "'x' is not defined". It lasts until the next call. */
const char *why_unknown(Assembler *as, Value value);

/* Whether the variable is a constant even without the distance between any labels. If so, it now holds that number. */
bool fold_variable(Assembler *as, Symbol *symbol);

#endif
