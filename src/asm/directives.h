/* The directives of the language itself, and what the statement loop needs from their files. */
#ifndef GFXMC_ASM_DIRECTIVES_H
#define GFXMC_ASM_DIRECTIVES_H

#include "asm/assembler.h"

typedef enum Role {
    ROLE_OUTPUT,     /* shapes the object, and so is repeated in text output */
    ROLE_CONTROL,    /* decides what is read. It checks the end of its statement itself, since it may leave the text */
    ROLE_CONDITIONAL /* the same, and counts even in lines that are skipped */
} Role;

enum { WORK_PER_MESSAGE = 2000 };

extern const Directive input_directives[], macro_directives[], conditional_directives[], data_directives[],
    inclusion_directives[], section_directives[], symbol_directives[], line_directives[], call_frame_directives[];

void register_directives(Assembler *as);

/* The action of the directive that is spelt so in any case. Its `directive` is NULL if there is none. */
Action find_directive(Assembler *as, Span word);

/* Reads every statement of the current frame. */
void read_statements(Assembler *as);

static inline size_t shape_of(Span name) {
    return name.size ? (name.size * 37 + (uint8_t)name.text[0] * (size_t)11 + (uint8_t)name.text[name.size - 1]) % 512
                     : 0;
}

void call_macro(Assembler *as, Macro *macro);
void check_conditionals_closed(Assembler *as);

/* A number of up to 128 bits, low byte first. */
void parse_wide_integer(Assembler *as, uint8_t out[16]);

Symbol *parse_symbol(Assembler *as);

/* Reads an exponent, and gives the power. */
uint32_t parse_power_of_two(Assembler *as);

/* Reads the value and assigns it. */
void parse_assignment(Assembler *as, Span text, const char *at, bool redefinable);

/* ---- predefined.c ---- */

void define_target_symbols(Assembler *as);

/* Brings a symbol such as .amdgcn.next_free_vgpr up to date, or makes the count go on from its new value. */
void read_register_count(Assembler *as, Symbol *symbol);
void write_register_count(Assembler *as, Symbol *symbol, const char *at);

/* Records the registers of the region that ends here. `label` begins the next, or is NULL. */
void begin_region(Assembler *as, const Symbol *label);

/* ---- text.c ---- */

void print_label(Assembler *as, Span label);
void print_statement(Assembler *as, Span directive, const char *operands);
void print_string(Assembler *as, Span text);
void print_bytes(Assembler *as, const char *data, size_t size);
void print_instruction(Assembler *as, const gfxmc_instruction *instruction, const Fixup *fixup, bool relative);

#endif
