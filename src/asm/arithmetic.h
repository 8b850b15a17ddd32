/* What the operators do to numbers. Everything wraps at 64 bits. */
#ifndef GFXMC_ASM_ARITHMETIC_H
#define GFXMC_ASM_ARITHMETIC_H

#include "asm/expression.h"

static inline bool divides_by_zero(Operator op, int64_t right) {
    return (op == OP_DIVIDE || op == OP_REMAINDER) && !right;
}

static inline int64_t compute_unary(Operator op, int64_t operand) {
    return op == OP_NEGATE       ? (int64_t) - (uint64_t)operand
           : op == OP_COMPLEMENT ? ~operand
           : op == OP_NOT        ? !operand
                                 : operand;
}

static inline int64_t compute_binary(Operator op, int64_t left, int64_t right) {
    uint64_t a = (uint64_t)left, b = (uint64_t)right;
    switch (op) {
    case OP_LOGICAL_OR:
        return left || right;
    case OP_LOGICAL_AND:
        return left && right;
    case OP_EQUAL:
        return -(left == right);
    case OP_NOT_EQUAL:
        return -(left != right);
    case OP_LESS:
        return -(left < right);
    case OP_LESS_EQUAL:
        return -(left <= right);
    case OP_GREATER:
        return -(left > right);
    case OP_GREATER_EQUAL:
        return -(left >= right);
    case OP_ADD:
        return (int64_t)(a + b);
    case OP_SUBTRACT:
        return (int64_t)(a - b);
    case OP_OR:
        return left | right;
    case OP_OR_NOT:
        return left | ~right;
    case OP_XOR:
        return left ^ right;
    case OP_AND:
        return left & right;
    case OP_MULTIPLY:
        return (int64_t)(a * b);
    case OP_DIVIDE:
        return right == -1 ? (int64_t)-a : left / right;
    case OP_REMAINDER:
        return right == -1 ? 0 : left % right;
    case OP_SHIFT_LEFT:
        return (int64_t)(a << (b & 63));
    default:
        return (int64_t)(a >> (b & 63));
    }
}

#endif
