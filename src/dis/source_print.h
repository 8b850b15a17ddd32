/* Printing the model of dis/source.h. */
#ifndef GFXMC_DIS_SOURCE_PRINT_H
#define GFXMC_DIS_SOURCE_PRINT_H

#include "core/emit.h"
#include "dis/source.h"

/* A thread's way through a chunk. */
typedef struct Printer {
    Job *job;
    Output *out;
    const Source *source;
    const Chunk *chunk;
    const uint8_t *data; /* of the section */
    const Mark *mark, *marks_end;
    const Reference *reference, *references_end;
    Buffer expression;
    Recent *recent;
    struct Liveness *liveness;
    const struct LiveCount *live; /* by word of the chunk, if they are to be shown */
} Printer;

#define PRINT(printer, ...) buffer_format((printer)->job, &(printer)->out->text, __VA_ARGS__)

static inline char *room_for(const Printer *printer, size_t size) {
    return ARRAY_ROOM(printer->job, &printer->out->text, size + EMIT_SLACK);
}

static inline void wrote_up_to(const Printer *printer, const char *end) {
    printer->out->text.count = (size_t)(end - printer->out->text.items);
}

static inline void print_text(const Printer *printer, const char *text) {
    buffer_add_text(printer->job, &printer->out->text, text);
}

/* The offset of the next mark or reference, or else the end of the chunk. */
static inline uint64_t next_event(const Printer *printer) {
    uint64_t next = printer->chunk->end;
    if (printer->mark < printer->marks_end && printer->mark->offset < next)
        next = printer->mark->offset;
    if (printer->reference < printer->references_end && printer->reference->offset < next)
        next = printer->reference->offset;
    return next;
}

/* ---- source_marks.c ---- */

void add_label_name(const Printer *printer, Buffer *out, Point point, bool is_anchor);

/* Binding, visibility and type. */
void print_attributes(const Printer *printer, const SourceSymbol *symbol);

/* Before the item at `at`: the marks that lie before `end`. Returns the kind of the item's own mark, MARK_ANCHOR or
 * MARK_LOOSE_PC, or else MARK_LABEL. */
MarkKind print_marks(Printer *printer, uint64_t at, uint64_t end);

/* Only the ends of symbols, up to and with `at`. */
void print_ends(Printer *printer, uint64_t at);

/* Sets printer->expression to what the field holds, as the operand of an instruction at `at` or else as data.
 * False if only .reloc can say it. */
bool make_expression(Printer *printer, const Reference *reference, uint64_t at, bool is_operand);

/* A .reloc before the item at `at`. */
void print_relocation(Printer *printer, const Reference *reference, uint64_t at);

/* Text from the input, for a comment. */
void print_harmless(const Printer *printer, const char *text, size_t size);

/* ---- source_code.c, source_data.c and source_blocks.c ---- */

void print_code(Printer *printer);
void print_data(Printer *printer, uint64_t start, uint64_t end);

/* Decides which descriptors can be .amdhsa_kernel blocks. */
void plan_descriptors(Source *source);
void print_descriptor_chunk(Printer *printer);
void print_metadata_chunk(Printer *printer);

#endif
