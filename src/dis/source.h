/* A code object on its way to source. It is first taken apart into this model, which the threads that print it share.
 *
 * A section is cut into chunks: functions, objects, descriptors and notes. Marks say what to write at an offset, and
 * references say which bytes stand for an address. */
#ifndef GFXMC_DIS_SOURCE_H
#define GFXMC_DIS_SOURCE_H

#include "container/kernels.h"
#include "dis/recent.h"
#include "gfxmc/disassemble.h"
#include "support/each.h"
#include "support/parallel.h"
#include "support/table.h"

typedef struct SourceSection SourceSection;

typedef struct Point {
    SourceSection *section; /* or NULL */
    uint64_t offset;
} Point;

typedef struct SourceSymbol {
    ElfSymbol elf;
    const char *spelling;    /* in the source, with any quotes; NULL if the symbol is left out */
    Point point;             /* the offset may lie outside the section */
    bool is_reached;         /* by the chosen functions */
    bool is_renamed;         /* the spelling is not its name */
    bool is_implied;         /* an .amdhsa_kernel block defines it */
    bool implies_visibility; /* such a block makes it protected */
} SourceSymbol;

/* In the order in which they are written at one offset. */
typedef enum MarkKind {
    MARK_END, /* of a symbol */
    MARK_SYMBOL,
    MARK_LABEL,
    MARK_ANCHOR,  /* the instruction takes its own address, and references count from there */
    MARK_LOOSE_PC /* it takes its own address, and we cannot tell what for */
} MarkKind;

typedef struct Mark {
    uint64_t offset;
    MarkKind kind;
    const SourceSymbol *symbol;
} Mark;

typedef enum ReferenceForm {
    FORM_RELOCATION,
    FORM_DISTANCE, /* from the anchor to a place in the same section */
    FORM_NEGATED_DISTANCE,
    FORM_HIGH_DISTANCE /* its upper 32 bits */
} ReferenceForm;

/* With an anchor, the field holds target + addend - (anchor + 4). */
typedef struct Reference {
    uint64_t offset, anchor;
    const SourceSymbol *symbol; /* or NULL, for the label at `target` */
    Point target;
    int64_t addend;
    uint8_t form, type, size; /* ReferenceForm, RelocationType, and the field's bytes */
    bool has_anchor;
    bool is_relocation; /* the file has one here, so its own bytes say nothing */
    bool is_settled;    /* the symbol or label has been chosen */
} Reference;

struct SourceSection {
    const ElfSection *elf;
    uint32_t index;
    bool is_kept, is_code;
    const char *directive;
    ARRAY(Mark) marks;
    ARRAY(Reference) references;
    size_t sorted_marks, sorted_references;        /* how many at the start are in order */
    _Atomic uint64_t *branch_targets, *pc_readers; /* a bit for each word of code */
    size_t first_chunk, end_chunk;
};

typedef enum ChunkKind { CHUNK_DATA, CHUNK_CODE, CHUNK_DESCRIPTOR, CHUNK_METADATA } ChunkKind;

typedef struct Chunk {
    SourceSection *section;
    uint64_t start, end;
    uint64_t reach_start, reach_end; /* its branches and symbols stay within these offsets */
    ChunkKind kind;
    uint32_t alignment;
    SourceSymbol *symbol;      /* a function or an object that starts it; or NULL */
    const SourceSymbol *entry; /* the kernel of a descriptor that can be an .amdhsa_kernel block */
    uint8_t wave_size;
    bool needs_true16;
    bool is_kept, opens_section, changes_wave_size;
} Chunk;

/* The instructions from which code builds addresses, and the words with which it is padded. */
typedef enum Idiom {
    IDIOM_GET_PC,
    IDIOM_ADD_PC,
    IDIOM_ADD_WIDE,
    IDIOM_ADD,
    IDIOM_ADD_SIGNED,
    IDIOM_ADD_CARRY,
    IDIOM_SUBTRACT,
    IDIOM_ABSOLUTE,
    IDIOM_MOVE,
    IDIOM_EXTEND,
    IDIOM_NOP,
    IDIOM_CODE_END,
    IDIOM_COUNT
} Idiom;

typedef struct Source {
    Job *job;
    const gfxmc_disassemble_options *options;
    Recents *scanned, *printed;
    CodeObject object;
    bool is_linked, is_raw;
    unsigned os_abi;                       /* that the source's triple names */
    gfxmc_target plain;                    /* what .amdgcn_target alone gives */
    gfxmc_target in_wave[2];               /* with our modes, in waves of 32 and of 64 */
    gfxmc_instruction idioms[IDIOM_COUNT]; /* `size` is 0 if the target lacks one */
    SourceSection *sections;               /* by ELF index */
    ARRAY(SourceSection *) loaded;         /* of a linked file, by address */
    ARRAY(SourceSymbol) symbols;           /* begins with object.symbols, index for index */
    ElfSymbols exported;
    Table globals;        /* indices into `symbols`, by name */
    ARRAY(Reference) got; /* in order; `offset` is a slot's address, or in an object the symbol's index */
    const char *label_prefix;
    ARRAY(Chunk) chunks;   /* in the order of the source: code first */
    ARRAY(size_t) batches; /* the first chunk of each thread's task, and then their count */
} Source;

static inline const gfxmc_target *target_of(const Source *source, const Chunk *chunk) {
    return &source->in_wave[chunk->wave_size == 64];
}

static inline SourceSymbol *descriptor_symbol(const Source *source, const Kernel *kernel) {
    return &source->symbols.items[kernel->descriptor_symbol - source->object.symbols.items];
}

/* Whether the instruction at an offset branches to a place that a label can mark. */
static inline bool has_destination(const SourceSection *section, const gfxmc_instruction *instruction, uint64_t at,
                                   uint64_t *destination) {
    return is_branch(instruction) && instruction->size == 4 && gfxmc_branch_target(instruction, at, destination) &&
           *destination <= section->elf->size && at % 4 == 0;
}

/* The size of a function follows its code through an edit. */
static inline bool has_end_mark(const SourceSymbol *symbol) {
    const SourceSection *section = symbol->point.section;
    return section && section->is_code && symbol->elf.size && symbol->elf.type != STT_OBJECT &&
           symbol->point.offset < section->elf->size && symbol->elf.size <= section->elf->size - symbol->point.offset;
}

/* ---- source_sections.c ---- */

void read_source_sections(Source *source);

/* The kept section at an address of a linked file; `section` is NULL if there is none. */
Point point_at_address(const Source *source, uint64_t address);

void cut_chunks(Source *source);
Chunk *chunk_at(const Source *source, Point point);

/* ---- source_symbols.c ---- */

void read_source_symbols(Source *source);
SourceSymbol *global_named(const Source *source, const char *name);

/* The binding that the source gives it. The linker makes hidden symbols local, so they are global again here. */
unsigned source_binding(const Source *source, const SourceSymbol *symbol);

/* Bytes that cannot stand between quotes become $ and two digits. */
void add_quotable(Job *job, Buffer *out, const char *name);

/* The index of the first mark or reference at or after an offset. */
size_t first_mark(const SourceSection *section, uint64_t offset);
size_t first_reference(const SourceSection *section, uint64_t offset);

void add_mark(Source *source, Point point, MarkKind kind, const SourceSymbol *symbol);
void sort_marks(SourceSection *section);

/* The symbol that stands in for a label at a point, or NULL. */
const SourceSymbol *local_symbol_at(const Source *source, Point point);

/* ---- source_references.c ---- */

void read_references(Source *source);
void add_reference(Source *source, SourceSection *section, Reference reference);
void sort_references(SourceSection *section);

/* A symbol at the point or a data object round it, which the loader cannot bind elsewhere; or NULL. */
const SourceSymbol *symbol_near(const Source *source, Point point);

/* Moves a relocation's addend into its target, if that has no name, so that a label can mark the very place. */
void move_target(Reference *reference);

/* Chooses the symbol or the label by which the source names the target. */
void settle_reference(Source *source, Reference *reference);

/* ---- source_scan.c ---- */

void prepare_scan(Source *source);

/* Notes the chunk's branch targets and where it reads the PC. Threads may scan different chunks at once. */
void scan_code(const Source *source, Chunk *chunk, unsigned worker);

/* After scan_code, on the job's thread: turns what the code adds to the PC into references. */
void follow_addresses(Source *source, const Chunk *chunk);

/* Turns the branch targets into marks, and puts all marks and references in order. */
void finish_marks(Source *source, SourceSection *section);

/* After that: whether a point in code is a branch target for which no symbol stands. */
bool has_label(Point point);

/* ---- source_choice.c ---- */

/* Whether any function matches the options' pattern. */
bool has_chosen_function(Job *job, const CodeObject *object, const char *pattern);

/* Scans the code that the source will hold, and sets each chunk's `is_kept`. */
void choose_chunks(Source *source, const Output *out);

/* Whether the instruction decodes strictly, and its usual text assembles back to it. */
bool reads_plainly(const gfxmc_target *target, const uint8_t *bytes, size_t size);

/* Before the scan: fills unused sources if most of the code reads as plain instructions that way. */
void choose_filling(Source *source);

/* After it: turns true16 on if any code names the high half of a register. */
void choose_true16(Source *source, const Output *out);

/* ---- source_colour.c ---- */

/* A writer that colours whole lines and passes them on to `*plain`. */
gfxmc_writer colouring_writer(const gfxmc_writer *plain);

#endif
