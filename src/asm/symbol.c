#include <inttypes.h>
#include <stdio.h>

#include "asm/directives.h"
#include "asm/names.h"
#include "asm/recent_lines.h"

Symbol *new_symbol(Assembler *as, Name *name) {
    Symbol *symbol = keep(as, sizeof(Symbol));
    symbol->name = name;
    symbol->temporary = name->size >= 2 && name->text[0] == '.' && name->text[1] == 'L';
    return symbol;
}

void list_symbol(Assembler *as, Symbol *symbol) {
    if (!symbol->order) {
        *ARRAY_ADD(as->job, &as->symbols) = symbol;
        symbol->order = (uint32_t)as->symbols.count;
    }
}

void list_symbols_in(Assembler *as, Value value) {
    const Expr *expr = value.expr;
    if (!expr || expr->op == OP_NUMBER)
        return;
    if (expr->op == OP_SYMBOL) {
        list_symbol(as, expr->symbol);
    } else if (expr->op == OP_CALL) {
        for (size_t i = 0; i < expr->count; i++)
            list_symbols_in(as, expr->arguments[i]);
    } else {
        list_symbols_in(as, (Value){.expr = expr->left});
        list_symbols_in(as, (Value){.expr = expr->right});
    }
}

static _Noreturn void refuse_redefinition(Assembler *as, const Symbol *symbol, const char *at) {
    static const char *const kinds[] = {"", "a label", "a value", "a common symbol"};
    fail_at(as, at, "'%.*s' is already defined as %s", QUOTED(name_span(symbol->name)),
            symbol->type == STT_SECTION ? "a section" : kinds[symbol->kind]);
}

static void allow_definition(Assembler *as, const Symbol *symbol, const char *at) {
    if (symbol->redefinable)
        forget_lines_with_symbols(as->recent_lines);
    else if (symbol->kind != SYMBOL_UNDEFINED)
        refuse_redefinition(as, symbol, at);
}

void define_label(Assembler *as, Symbol *symbol, const char *at) {
    allow_definition(as, symbol, at);
    as->epoch += symbol->referenced;
    symbol->kind = SYMBOL_LABEL;
    symbol->redefinable = false;
    symbol->counted_registers = 0;
    symbol->section = as->section;
    symbol->position = position_in(as->section);
    if (as->section->whole->flags & SHF_TLS)
        symbol->type = STT_TLS;
    list_symbol(as, symbol);
}

Symbol *label_here(Assembler *as) {
    Symbol *symbol = new_symbol(as, as->nameless);
    define_label(as, symbol, as->statement);
    return symbol;
}

/* The name `1f` holds the symbol that the next `1:` will define, and `1b` the last one. They include their
 * terminator, which no source can spell. */
static Name *numeric_name(Assembler *as, uint64_t number, bool forward) {
    char text[32];
    int size = snprintf(text, sizeof text, "%" PRIu64 "%c", number, forward ? 'f' : 'b');
    return intern_name(as, (Span){text, (size_t)size + 1});
}

Symbol *numeric_label(Assembler *as, uint64_t number, bool forward, const char *at) {
    Name *name = numeric_name(as, number, forward);
    if (!name->symbol && !forward)
        fail_at(as, at, "no label '%" PRIu64 ":' comes before this", number);
    if (!name->symbol) {
        name->symbol = new_symbol(as, name);
        name->symbol->temporary = true;
    }
    return name->symbol;
}

void define_numeric_label(Assembler *as, uint64_t number) {
    Symbol *symbol = numeric_label(as, number, true, NULL);
    symbol->name->symbol = NULL;
    symbol->name = as->nameless;
    numeric_name(as, number, false)->symbol = symbol;
    define_label(as, symbol, as->statement);
}

void set_symbol_size(Assembler *as, Symbol *symbol, Value size) {
    Size *kept = keep(as, sizeof(Size));
    *kept = (Size){size, size.expr ? place_of(as, as->statement) : (Place){0}};
    symbol->size = kept;
}

/* Each new value moves the symbol to the end of the list, so the holes that it leaves are squeezed out at times. */
static void unlist_symbol(Assembler *as, Symbol *symbol) {
    as->symbols.items[symbol->order - 1] = NULL;
    symbol->order = 0;
    if (++as->symbol_holes < 1024 + as->symbols.count / 2)
        return;
    size_t count = 0;
    for (size_t i = 0; i < as->symbols.count; i++) {
        Symbol *kept = as->symbols.items[i];
        if (kept) {
            as->symbols.items[count++] = kept;
            kept->order = (uint32_t)count;
        }
    }
    as->symbols.count = count;
    as->symbol_holes = 0;
}

/* Expressions that hold the old symbol keep its old value. */
static Symbol *renew_symbol(Assembler *as, Symbol *old) {
    if (!old->referenced) {
        if (old->order)
            unlist_symbol(as, old);
        return old;
    }
    Symbol *symbol = old->name->symbol = keep(as, sizeof(Symbol));
    *symbol = *old;
    symbol->order = 0;
    symbol->referenced = false;
    old->temporary = true;
    old->counted_registers = 0;
    return symbol;
}

Symbol *assign_symbol(Assembler *as, Name *name, Value value, const char *at) {
    Symbol *symbol = symbol_of(as, name);
    allow_definition(as, symbol, at);
    if (symbol->redefinable)
        symbol = renew_symbol(as, symbol);
    as->epoch += symbol->referenced;
    symbol->kind = SYMBOL_VARIABLE;
    symbol->value = value;
    symbol->memo = NULL;
    symbol->redefinable = true;
    list_symbol(as, symbol);
    if (value.expr)
        list_symbols_in(as, value);
    if (symbol->counted_registers)
        write_register_count(as, symbol, at);
    return symbol;
}

void parse_assignment(Assembler *as, Span text, const char *at, bool redefinable) {
    const char *value_at = as->at;
    Value value = parse_expression(as);
    expect_end(as);
    if (value.expr && value.expr->op == OP_SYMBOL && value.expr->specifier)
        fail_at(as, value_at, "a symbol's value cannot have a relocation specifier");
    if (span_is(text, ".")) {
        emit_org(as, value, 0, value_at);
        return;
    }
    Name *name = intern_word(as, text);
    if (!redefinable && name->symbol && name->symbol->kind != SYMBOL_UNDEFINED)
        refuse_redefinition(as, name->symbol, at);
    Symbol *symbol = assign_symbol(as, name, value, at);
    symbol->redefinable = redefinable;
    if (value.expr)
        memo_of(as, symbol)->place = place_of(as, value_at);
}

void declare_common(Assembler *as, Symbol *symbol, uint64_t size, uint32_t alignment, unsigned section_index,
                    const char *at) {
    bool same = symbol->kind == SYMBOL_COMMON && symbol->common.size == size && symbol->common.alignment == alignment &&
                symbol->common.section_index == section_index;
    if (!same)
        allow_definition(as, symbol, at);
    symbol->kind = SYMBOL_COMMON;
    symbol->redefinable = false;
    symbol->common.size = size;
    symbol->common.alignment = alignment;
    symbol->common.section_index = (uint16_t)section_index;
    set_symbol_size(as, symbol, constant((int64_t)size));
    if (section_index == SHN_COMMON)
        list_symbol(as, symbol);
}

unsigned binding_of(const Symbol *symbol) {
    if (symbol->has_binding)
        return symbol->binding;
    bool defined = symbol->kind == SYMBOL_LABEL || symbol->kind == SYMBOL_VARIABLE;
    return defined || (symbol->signature && !symbol->relocated) ? STB_LOCAL : STB_GLOBAL;
}
