/* What the parts of a listing share. */
#ifndef GFXMC_DIS_LISTING_H
#define GFXMC_DIS_LISTING_H

#include <stdatomic.h>

#include "container/kernels.h"
#include "core/emit.h"
#include "dis/recent.h"
#include "gfxmc/listing.h"
#include "support/each.h"
#include "support/parallel.h"

/* The names that the user asked for, and which of them some code object had. */
typedef struct Choice {
    gfxmc_names names;
    atomic_bool *was_found;
} Choice;

/* A name for an address in a section. */
typedef struct Label {
    const char *name;
    uint64_t address;
    uint32_t section;
    uint8_t type;
} Label;

typedef struct Labels {
    const Label *first, *end;
} Labels;

/* The listing of one code object. Its tasks only read it. */
typedef struct Listing {
    const gfxmc_listing_options *options;
    const Choice *sections, *symbols;
    Recents *recents;
    CodeObject object;
    Labels *labels; /* for each section, by address, then name */
} Listing;

/* The code from one address that has labels to the next. */
typedef struct CodeBlock {
    Labels labels;
    uint64_t start, end;
    bool opens_section;
} CodeBlock;

/* One task's place in the code. */
typedef struct Lister {
    Job *job;
    const Listing *listing;
    Output *out;
    const CodeBlock *block;
    const ElfSection *section;
    const ElfRelocation *relocation, *relocations_end;
    gfxmc_target target;
    Labels absolute; /* made when first needed */
    Buffer name;
    const Label *named; /* the last destination's label, */
    Buffer destination; /* and its name as it is shown */
    Recent *recent;
    uint8_t vgpr_msb;
} Lister;

/* Everything is chosen if nothing was asked for. */
bool is_chosen(const Choice *choice, const char *name);

static inline char *emit_quad(char *out, uint64_t value) {
    return emit_hex_digits(out, value, 16, 'a');
}

static inline char *emit_printable(char *out, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        *out++ = (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.');
    return out;
}

/* Demangled, if the user wants that. */
void add_symbol_name(Job *job, const Listing *listing, Buffer *out, const char *name);

/* listing_tables.c */
void list_tables(Job *job, const Listing *listing, Output *out);
const char *relocation_name(const ElfRelocation *relocation);
void add_relocation_value(Job *job, const Listing *listing, Buffer *out, const ElfSymbols *symbols,
                          const ElfRelocation *relocation);

/* listing_labels.c */
void index_labels(Job *job, Listing *listing);
Labels absolute_labels(Job *job, const Listing *listing);

/* The first label past the address, or the end. */
const Label *label_after(Labels labels, uint64_t address);

/* The first label without a type at the address, or NULL. Only such a label stands in an operand. */
const Label *plain_label_at(Labels labels, uint64_t address);

/* The labels among which an address is looked up, for a branch in `section`. */
Labels labels_around(const Listing *listing, uint32_t section, uint64_t address);

/* listing_instructions.c */
void list_instructions(Lister *lister, uint64_t address);

/* listing_code.c */
bool is_listed_as_code(const Listing *listing, const ElfSection *section);
void list_code(Job *job, Listing *listing, Output *out);

#endif
