/* The assembler's state, its cursor and its errors. */
#ifndef GFXMC_ASM_ASSEMBLER_H
#define GFXMC_ASM_ASSEMBLER_H

#include <elf.h>

#include "asm/expression.h"
#include "asm/section.h"
#include "asm/symbol.h"
#include "core/parse.h"
#include "gfxmc/assemble.h"
#include "support/limits.h"
#include "support/table.h"

typedef enum System { SYSTEM_NONE, SYSTEM_AMDHSA, SYSTEM_AMDPAL, SYSTEM_MESA3D } System;

typedef struct RegisterUse {
    uint16_t ends[3]; /* one past the highest register, by gfxmc_operand_kind */
    Place places[3];  /* an instruction that names it */
} RegisterUse;

/* The code from one label that shows in the object to the next. */
typedef struct Region {
    const Symbol *label;
    RegisterUse use;
} Region;

typedef struct SectionPair {
    Section *current, *previous;
} SectionPair;

/* What .cg_profile says. */
typedef struct CallCount {
    Symbol *ends[2];
    int64_t count;
    Place place;
} CallCount;

/* What .reloc asks for. */
typedef struct RelocationRequest {
    Value offset, value;
    unsigned type;
    Place place;
} RelocationRequest;

/* What .symver asks for. */
typedef struct SymbolVersion {
    Symbol *symbol;
    Span name;
    bool keep_original;
    Place place;
} SymbolVersion;

struct Assembler {
    const char *at;        /* the cursor. The text is padded as core/scan.h asks, and lasts for the statement */
    const char *statement; /* where the current statement's first word starts */
    Job *job;
    const gfxmc_assemble_options *options;
    Section *section;

    gfxmc_target target; /* `processor` is NULL until the options or the source name one */
    const char *triple;  /* always four parts: "amdgcn-amd-amdhsa-", "amdgcn-unknown-unknown-" */
    System system;
    unsigned code_object_version;
    struct {
        uint8_t os_abi, abi_version;
        uint32_t flags;
    } header;
    struct Amdgpu *amdgpu; /* the state of the target's directives */

    /* Reading */
    struct Frame *frame;
    jmp_buf recovery;
    bool reading, alternate_macros, macros_off;
    Table files, file_sizes;
    ARRAY(struct Conditional) conditionals;
    Place first_conditional;
    ARRAY(Span) arguments;
    Buffer argument_text, string, scratch;
    size_t macro_calls;
    bool has_macros, macro_shapes[512]; /* by shape_of: spares most mnemonics a look-up */
    char *arena;
    size_t arena_left, arena_step;
    int64_t work_left, memory_left;

    /* Expressions */
    uint64_t epoch; /* moves on when the value of an expression may change */
    unsigned nesting;
    bool laid_out;
    ARRAY(Value) values;
    ARRAY(Symbol *) postponed;
    ARRAY(const Expr *) operators; /* that wait for their left operands */

    /* Instructions */
    Parser parser;
    bool line_has_symbols;
    bool line_is_unique; /* its text alone and the values of symbols do not say what it does */
    size_t instruction_count;
    struct RecentLines *recent_lines;
    uint16_t register_ends[3], register_counts[3]; /* since the region began, and before */
    Region region;
    ARRAY(Region) regions;
    Table region_index;
    size_t regions_indexed;

    /* The object */
    struct {
        Name **slots;
        uint8_t *tags; /* 0 for a free slot; they lie after the slots */
        size_t count, mask;
        Buffer copy;
    } names;
    ARRAY(Action) actions;
    Table section_index, renamings;
    Name *nameless;
    ARRAY(Symbol *) symbols; /* in their turns; a symbol that has taken a later turn leaves NULL */
    size_t symbol_holes;
    ARRAY(Section *) sections;
    Section *previous_section;
    ARRAY(SectionPair) section_stack;
    ARRAY(CallCount) call_counts;
    ARRAY(RelocationRequest) relocation_requests;
    ARRAY(SymbolVersion) versions;
    ARRAY(Symbol *) weak_aliases, significant_addresses;
    bool lists_addresses, has_comment, uses_gnu_extension;

    /* Debug information */
    bool row_pending;      /* a .loc waits for the next bytes */
    bool describes_source; /* as -g asks, until the source brings debug information of its own */
    unsigned dwarf_version;
    struct LineTable *lines;
    struct CallFrames *call_frames;
    ARRAY(struct SourceLabel) source_labels;

    /* Which statement made which bytes, for asm/source_map.h */
    ARRAY(struct MappedStatement) map;
    bool maps_source, map_is_sorted;

    /* Text output */
    bool prints;
    Buffer text;
    gfxmc_writer writer;
};

/* ---- Errors ---- */

/* Reports an error at `at`, in the current text, and abandons the statement: assembly goes on at the line after the
 * cursor. Once the source has ended, `at` is NULL and the whole job ends. */
_Noreturn PRINTF_LIKE(3) void fail_at(Assembler *as, const char *at, const char *format, ...);

/* These return. */
PRINTF_LIKE(4) void report_at(Assembler *as, gfxmc_severity severity, const char *at, const char *format, ...);
PRINTF_LIKE(4) void report(Assembler *as, gfxmc_severity severity, Place place, const char *format, ...);

Place place_of(Assembler *as, const char *at);

/* After a statement that began at `start` in the section. */
void map_statement(Assembler *as, const Section *section, Position start);

/* Ends the job: for a limit, after which every further statement would fail too. */
_Noreturn PRINTF_LIKE(2) void give_up(Assembler *as, const char *format, ...);

/* ---- Limits ---- */

/* Raises the budgets for a source file. `size` must last for the job. */
void allow_for_file(Assembler *as, const size_t *size);

void spend_work(Assembler *as, uint64_t units);
void spend_memory(Assembler *as, uint64_t bytes);

/* For memory that is given back before the next statement. */
void require_memory(Assembler *as, uint64_t bytes);

/* Zeroed memory that lasts for the job and counts against its limit. SCAN_PADDING bytes after it can be read. */
void *keep(Assembler *as, size_t size);
Span keep_span(Assembler *as, Span text);

/* ---- Reading. The cursor never rests on a blank: each of these skips those after what it reads. ---- */

static inline void move_to(Assembler *as, const char *at) {
    as->at = skip_blanks(at);
}

static inline bool at_end(const Assembler *as) {
    return at_statement_end(as->at);
}

static inline bool accept_char(Assembler *as, char c) {
    if (*as->at != c)
        return false;
    move_to(as, as->at + 1);
    return true;
}

void expect_char(Assembler *as, char c);
void expect_end(Assembler *as);

/* A name, plain or in quotes. `what` words the error if there is none: "a symbol name". */
Span parse_name(Assembler *as, const char *what);

/* A string with its escapes replaced. It is terminated, and lasts until the next string is read. */
Span parse_string(Assembler *as);

/* A string as it stands between its quotes. */
Span parse_raw_string(Assembler *as);

/* Reads the word if it is next. */
bool accept_word(Assembler *as, const char *word);

/* The rest of the statement as it stands, without the blanks at its end. */
Span parse_rest(Assembler *as);

/* For blocks: skips the rest of the line and any empty ones, up to the next word. False at the end of the text. */
bool next_statement(Assembler *as);

/* ---- The target ---- */

/* Fails unless a processor has been named. */
const gfxmc_target *require_target(Assembler *as);

/* For .amdgcn_target where the options name no processor. The options' features are applied on top. */
void adopt_target(Assembler *as, const gfxmc_target *target, Span triple);

/* Starts .kernel.sgpr_count and its like again from zero. */
void begin_kernel_scope(Assembler *as);

/* After layout: the registers named from the label `entry` up to the end of its .size, or else up to the next
 * kernel, function or global symbol. */
RegisterUse registers_used(Assembler *as, const Symbol *entry);

#endif
