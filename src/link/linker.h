/* The linker's state, and its steps in the order in which link.c takes them.
 * Every choice of order and address is ld.lld's, since that layout is the one that GPU loaders are known to accept. */
#ifndef GFXMC_LINK_LINKER_H
#define GFXMC_LINK_LINKER_H

#include "container/compression.h"
#include "container/elf_file.h"
#include "gfxmc/link.h"
#include "support/each.h"
#include "support/limits.h"
#include "support/table.h"

#define MAX_SECTION_SIZE (1ULL << 40)

typedef struct LinkObject LinkObject;
typedef struct InputSection InputSection;
typedef struct OutputSection OutputSection;

/* A string, constant or frame record, which moves by itself. */
typedef struct Piece {
    uint64_t offset, pool_offset;
    bool is_live;
} Piece;

struct InputSection {
    ElfSection header;
    LinkObject *object; /* NULL if the linker made it */
    ElfRelocations relocations;
    bool is_discarded, is_live;
    ARRAY(Piece) pieces;
    InputSection *pool;          /* the section that holds its pieces, if it has any */
    InputSection *next_in_group; /* a ring, or NULL */
    OutputSection *output;
    uint64_t offset; /* in `output` */
};

typedef ARRAY(InputSection *) InputSections;

struct OutputSection {
    ElfSection header; /* `data` stays NULL */
    InputSections inputs;
    void *contents; /* of one that has no inputs, once there are addresses */
    const OutputSection *linked;
    uint64_t offset; /* in the file */
    uint64_t rank;
    uint32_t index;
    struct Segment *load;
};

typedef struct Segment {
    uint32_t type, flags;
    OutputSection *first, *last;
    uint64_t alignment;
} Segment;

typedef enum SymbolState {
    SYMBOL_UNSEEN,
    SYMBOL_IN_ARCHIVE, /* `object` is a member that would define it */
    SYMBOL_UNDEFINED,
    SYMBOL_COMMON,
    SYMBOL_DEFINED
} SymbolState;

typedef struct LinkSymbol {
    ElfSymbol entry; /* its `section` counts in `object` */
    LinkObject *object;
    InputSection *section; /* NULL if it is absolute or undefined */
    const LinkObject *reported_in;
    uint8_t state; /* SymbolState */
    bool is_referenced;
    uint32_t got_slot, dynamic_index, dynamic_name, gnu_hash; /* slots count from 1 */
} LinkSymbol;

typedef ARRAY(LinkSymbol *) LinkSymbols;

struct LinkObject {
    ElfFile file;
    ElfSymbols entries;
    InputSection *sections;
    LinkSymbol **symbols; /* by index; a local one is NULL until a relocation needs it */
    LinkSymbols hidden;
    size_t next_undefined;
    bool is_included, has_imports;
};

typedef struct DynamicRelocation {
    const InputSection *section;
    uint64_t offset;
    const LinkSymbol *symbol;
    int64_t addend;
} DynamicRelocation;

typedef struct Linker {
    Job *job;
    gfxmc_link_options options;
    ElfIdentity identity;
    ARRAY(LinkObject *) objects;
    Table symbols, groups;
    InputSections inputs;
    Table outputs_by_name;
    ARRAY(OutputSection *) outputs;
    uint64_t content_size; /* of the inputs that have bytes */
    Expansion expansion;

    LinkSymbols got_symbols, dynamic_symbols, own_hidden;
    ARRAY(DynamicRelocation) dynamic_relocations;
    size_t relative_count, first_hashed;
    Buffer dynamic_names;
    uint32_t soname;

    /* The sections that the linker makes. Those that are not needed stay NULL. */
    OutputSection *dynsym, *gnu_hash, *hash, *dynamic, *dynstr, *rela_dyn, *relro_padding, *build_id;
    OutputSection *symtab, *large_indices, *shstrtab, *strtab;
    OutputSection file_header; /* stands for address 0 */
    InputSection got;

    ARRAY(Segment *) segments;
    uint64_t section_table_offset, file_size;
} Linker;

static inline uint64_t round_up(uint64_t value, uint64_t alignment) {
    return alignment > 1 ? (value + alignment - 1) & -alignment : value;
}

static inline void stop_after_errors(Job *job) {
    if (job->errors)
        job_abandon(job, GFXMC_FAILED);
}

static inline unsigned visibility_of(const LinkSymbol *symbol) {
    return ELF64_ST_VISIBILITY(symbol->entry.other);
}

/* Whether a symbol is seen outside the output. */
static inline bool is_exported(const LinkSymbol *symbol) {
    return symbol->entry.binding != STB_LOCAL && symbol->state >= SYMBOL_UNDEFINED &&
           (visibility_of(symbol) == STV_DEFAULT || visibility_of(symbol) == STV_PROTECTED);
}

/* inputs.c */
void read_link_object(Linker *linker, LinkObject *object, const gfxmc_input *input);
void include_sections(Linker *linker, LinkObject *object);
void merge_targets(Linker *linker);

/* resolve.c */
void add_link_input(Linker *linker, const gfxmc_input *input, bool whole_archive);
void finish_resolving(Linker *linker);
LinkSymbol symbol_as_written(LinkObject *object, size_t index);
LinkSymbol *symbol_at(Linker *linker, LinkObject *object, size_t index);
LinkSymbol *enter_link_symbol(Linker *linker, const char *name);
LinkSymbol *find_link_symbol(const Linker *linker, const char *prefix, const char *name);

/* pieces.c */
bool is_frame_section(const InputSection *section);
void split_into_pieces(Linker *linker, InputSection *section);
Piece *piece_at(const InputSection *section, uint64_t offset);
void pool_pieces(Linker *linker, OutputSection *output);

/* collect.c */
void mark_live_sections(Linker *linker);

/* sections.c */
void gather_sections(Linker *linker);
OutputSection *add_table(Linker *linker, const char *name, uint32_t type, uint64_t flags, uint64_t alignment,
                         uint64_t entry_size, uint64_t count); /* of bytes, if there is no entry size */
void define_at(Linker *linker, LinkSymbol *symbol, const OutputSection *output, uint64_t offset, unsigned visibility);
void define_boundary_symbols(Linker *linker);
void order_sections(Linker *linker);
const OutputSection *find_output(const Linker *linker, const char *name);
bool is_relro(const OutputSection *section);

/* relocate.c */
uint64_t address_in(const InputSection *section, uint64_t offset);
uint64_t symbol_address(const LinkSymbol *symbol, int64_t addend);
bool is_dropped(const LinkSymbol *symbol);
bool binds_at_load(const Linker *linker, const LinkSymbol *symbol);
bool is_number(const Linker *linker, const LinkSymbol *symbol);
void scan_relocations(Linker *linker);
void apply_relocations(const Linker *linker, const InputSection *section, uint8_t *bytes); /* its own, or its pool's */

/* dynamic.c */
void plan_dynamic_sections(Linker *linker);
void write_dynamic_sections(const Linker *linker);

/* symbol_table.c */
Elf64_Sym symbol_record(const LinkSymbol *symbol, uint32_t name);
bool is_listed(const Linker *linker, const LinkSymbol *symbol);
void plan_symbol_table(Linker *linker);
void write_symbol_table(const Linker *linker);

/* layout.c */
void lay_out(Linker *linker);
uint64_t end_of_headers(const Linker *linker);
const Elf64_Ehdr *make_file_headers(const Linker *linker); /* the program headers follow it */
const Elf64_Shdr *make_section_headers(const Linker *linker);

/* image.c */
void plan_build_id(Linker *linker);
Buffer write_image(Linker *linker, const gfxmc_writer *writer); /* returns what it has not given to `writer`, if any */

#endif
