/* Names and symbols. */
#ifndef GFXMC_ASM_SYMBOL_H
#define GFXMC_ASM_SYMBOL_H

#include "asm/types.h"

/* Everything that one spelling stands for. */
typedef struct Name {
    Symbol *symbol;
    uint32_t size;
    uint32_t action; /* in Assembler.actions, or 0. Few names have one, and a large source has many names */
    char text[];     /* terminated */
} Name;

/* What a name does at the start of a statement. */
typedef struct Action {
    Macro *macro;
    const Directive *directive;
    uint8_t role; /* of the directive: see directives.h */
} Action;

static inline Span name_span(const Name *name) {
    return (Span){name->text, name->size};
}

Name *intern_name(Assembler *as, Span text);

/* A point in a section. Gaps, whose sizes only the layout knows, do not count in `offset`. */
typedef struct Position {
    uint32_t gaps; /* how many come before it */
    uint32_t offset;
} Position;

typedef enum SymbolKind { SYMBOL_UNDEFINED, SYMBOL_LABEL, SYMBOL_VARIABLE, SYMBOL_COMMON } SymbolKind;

typedef struct Size {
    Value value;
    Place place;
} Size;

struct Symbol {
    Name *name;
    union {
        struct { /* a label */
            Section *section;
            Position position;
        };
        struct { /* a variable */
            Value value;
            struct Memo *memo;
        };
        struct {
            uint64_t size;
            uint32_t alignment;
            uint16_t section_index; /* SHN_COMMON, or one of the target's own */
        } common;
    };
    const Size *size;                  /* set it with set_symbol_size */
    uint32_t order;                    /* its turn in the symbol table, or 0 while nothing has listed it */
    uint32_t index;                    /* in the object's symbol table */
    uint8_t kind;                      /* SymbolKind */
    uint8_t type, binding, visibility; /* STT_, STB_ and STV_ */
    uint8_t counted_registers;         /* for .amdgcn.next_free_vgpr and the like: see predefined.c */
    bool has_binding : 1;              /* otherwise it is local if defined, and global if not */
    bool temporary : 1;                /* stays out of the symbol table */
    bool redefinable : 1;
    bool referenced : 1; /* an expression holds it, so a new value needs a new symbol */
    bool relocated : 1;  /* a relocation names it */
    bool signature : 1;  /* names a section group */
    bool weak_alias : 1; /* made by .weakref */
    bool is_kernel : 1;  /* has a descriptor */
    bool renamed : 1;    /* by .symver */
    bool evaluating : 1;
};

Symbol *find_symbol(Assembler *as, Span text);

/* Finds or makes the symbol. That alone does not put it in the object: using it in emitted data does. */
Symbol *symbol_named(Assembler *as, Span text);

/* Gives the symbol its turn in the symbol table, unless it has one. */
void list_symbol(Assembler *as, Symbol *symbol);
void list_symbols_in(Assembler *as, Value value);

/* Defines the symbol here; fails at `at` if it is defined already. */
void define_label(Assembler *as, Symbol *symbol, const char *at);
Symbol *label_here(Assembler *as);
Symbol *new_symbol(Assembler *as, Name *name);

/* What `1:` defines, and what `1b` and `1f` mean. */
void define_numeric_label(Assembler *as, uint64_t number);
Symbol *numeric_label(Assembler *as, uint64_t number, bool forward, const char *at);

void set_symbol_size(Assembler *as, Symbol *symbol, Value size);

/* Does what .set does. Returns the symbol that now bears the name. */
Symbol *assign_symbol(Assembler *as, Name *name, Value value, const char *at);

/* Makes the symbol a common one; fails at `at` if it is something else already. Only SHN_COMMON also lists it. */
void declare_common(Assembler *as, Symbol *symbol, uint64_t size, uint32_t alignment, unsigned section_index,
                    const char *at);

static inline void set_binding(Symbol *symbol, unsigned binding) {
    symbol->binding = (uint8_t)binding;
    symbol->has_binding = true;
}

/* The STB_ value that the symbol would get if the source ended here. */
unsigned binding_of(const Symbol *symbol);

#endif
