/* The little of LLVM IR that can be lowered: straight-line functions of setreg, getreg and inline asm. */
#ifndef GFXMC_LOWER_IR_H
#define GFXMC_LOWER_IR_H

#include "core/cursor.h"
#include "support/table.h"

typedef struct IrReader {
    Job *job;
    const char *name;
    const char *start, *end, *at; /* the text is padded with zeros */
    Span word;                    /* the next token; empty at the end */
    Table functions;              /* the names so far */
} IrReader;

/* An argument, or the result of a getreg. */
typedef struct IrValue {
    const char *at;
    size_t last_use; /* one past the index of the last operation that reads it, or 0 */
    unsigned sgpr;   /* an argument's counts from the first that holds one */
    bool in_sgpr;
    struct IrValue *earlier_argument;
} IrValue;

typedef enum IrKind { IR_SETREG, IR_GETREG, IR_ASM, IR_RETURN, IR_RETURN_VALUE } IrKind;

typedef struct IrOperation {
    IrKind kind;
    const char *at;
    uint16_t selector;
    uint32_t constant;
    IrValue *value; /* read, or made by a getreg; NULL for a constant */
    Span text;      /* of inline asm */
    bool clobbers_sgprs;
} IrOperation;

typedef struct IrFunction {
    Span name;
    bool is_local, is_entry, is_kernel;
    IrValue *last_argument;
    ARRAY(IrOperation) operations;
} IrFunction;

IrReader open_ir(Job *job, const gfxmc_input *input);

/* Reads the next definition. False at the end; whatever cannot be lowered ends the job. */
bool read_ir_function(IrReader *reader, IrFunction *function);

PRINTF_LIKE(3) _Noreturn void refuse_ir(const IrReader *reader, const char *at, const char *format, ...);

#endif
