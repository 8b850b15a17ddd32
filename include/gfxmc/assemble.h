/* The assembler: source to an object, a loadable code object, raw code or plain text. */
#ifndef GFXMC_ASSEMBLE_H
#define GFXMC_ASSEMBLE_H

#include "gfxmc/link.h"
#include "gfxmc/text.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a loadable code object for a processor or target ID such as "gfx942", or with NULL for the target that the
 * source names. An undefined symbol is an error. It sets `out`, and `messages` unless that is NULL: release both. */
GFXMC_API gfxmc_status gfxmc_assemble_string(const char *source, const char *target, gfxmc_bytes *out,
                                             gfxmc_text *messages);

/* What the assembler makes. */
typedef enum gfxmc_output_kind {
    GFXMC_CODE_OBJECT, /* linked, and ready to load */
    GFXMC_OBJECT,      /* relocatable */
    GFXMC_RAW_CODE,    /* the bytes of the executable sections alone */
    GFXMC_TEXT         /* source without macros, conditionals, includes or comments */
} gfxmc_output_kind;

/* How .include and .incbin find files. `open` fills `file` and returns true if `name` exists; `from` is the name of
 * the file that asks, or "". It is called once for each such pair, and the contents must last until the assembler
 * returns. */
typedef struct gfxmc_includer {
    bool (*open)(void *context, const char *name, const char *from, gfxmc_input *file);
    void *context;
} gfxmc_includer;

/* A symbol that has a value before the source begins. */
typedef struct gfxmc_definition {
    const char *name;
    int64_t value;
} gfxmc_definition;

/* Zero bytes after an input that spare the assembler a copy of it. */
enum { GFXMC_PADDING = 65 };

/* Choices for the assembler. All zero makes a code object for the target that the source names. */
typedef struct gfxmc_assemble_options {
    gfxmc_output_kind output;
    const gfxmc_target *target;   /* or NULL, to take it from .amdgcn_target */
    const char *const *features;  /* "+name" or "-name", applied to the target; NULL ends the list */
    const char *triple;           /* NULL means amdgcn-amd-amdhsa, or the one in .amdgcn_target if `target` is NULL */
    unsigned code_object_version; /* 4, 5 or 6, unless the source says otherwise; 0 means 6 */
    const gfxmc_definition *definitions;
    size_t definition_count;
    gfxmc_includer includer;
    gfxmc_reporter reporter;
    bool padded; /* GFXMC_PADDING zero bytes follow the source and every included file */
    bool no_warnings, fatal_warnings;
    bool show_encoding;             /* in text, add each instruction's bytes as a comment */
    bool debug;                     /* describe the source itself in DWARF */
    unsigned dwarf_version;         /* 2 to 5; 0 means 4 */
    const char *directory;          /* the compilation directory that DWARF records, or NULL */
    const char *producer;           /* the producer that DWARF records; NULL means gfxmc */
    const gfxmc_link_options *link; /* for a code object; may be NULL */
    gfxmc_writer messages;          /* takes what .print writes; may be empty */
    void (*progress)(void *context, size_t done, size_t total); /* in bytes of the source; or NULL */
    void *context;                                              /* for `progress` */
} gfxmc_assemble_options;

/* Assembles `source` into `out`, which stays empty on failure. `options` may be NULL. */
GFXMC_API gfxmc_status gfxmc_assemble(const gfxmc_input *source, const gfxmc_assemble_options *options,
                                      gfxmc_bytes *out);

/* The same, piece by piece. Text is written as it is made, errors or not; other output only after a success. */
GFXMC_API gfxmc_status gfxmc_assemble_to(const gfxmc_input *source, const gfxmc_assemble_options *options,
                                         const gfxmc_writer *out);

#ifdef __cplusplus
}
#endif

#endif
