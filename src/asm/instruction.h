/* Instructions. What most of them need is here, to be compiled into the statement loop. */
#ifndef GFXMC_ASM_INSTRUCTION_H
#define GFXMC_ASM_INSTRUCTION_H

#include "asm/assembler.h"
#include "asm/recent_lines.h"

/* Reads the statement, whose first word has `mnemonic_size` bytes, and keeps it under the key if that is not empty. */
void assemble_instruction(Assembler *as, size_t mnemonic_size, LineKey key);

/* Adds the instruction with everything that it may need beside its bytes. `fixup` may be NULL. */
void emit_with_records(Assembler *as, const gfxmc_instruction *instruction, const uint16_t ends[3], const Fixup *fixup);

static inline void append_instruction(Buffer *data, const gfxmc_instruction *instruction) {
    memcpy(data->items + data->count, instruction->words, sizeof instruction->words);
    data->count += instruction->size;
}

/* Whether the instruction needs nothing but its bytes added. */
static inline bool is_routine(const Assembler *as, const uint16_t ends[3]) {
    const Section *section = as->section;
    return ends[0] <= as->register_ends[0] && ends[1] <= as->register_ends[1] && ends[2] <= as->register_ends[2] &&
           !(as->describes_source | as->row_pending | as->prints | as->maps_source) && section->has_instructions &&
           section->data.capacity - section->data.count > GFXMC_MAX_SIZE;
}

/* Assembles the lines from `line` on that are recent ones, and gives the key of the first that is not. Each key is made
 * a line early, so that a wrong guess of the processor's does not have to wait for it; `ahead` holds that one. */
ALWAYS_INLINE LineKey repeat_lines(Assembler *as, const char *line, LineKey *ahead) {
    const RecentLines *recent = as->recent_lines;
    LineKey key = ahead->line == line ? *ahead : key_of_line(line);
    for (; key.size; key = *ahead) {
        *ahead = key_of_line(line_after(key));
        fetch_line(recent, *ahead);
        const RecentLine *known = recall_line(recent, key);
        if (!known)
            break;
        if (LIKELY(is_routine(as, known->register_ends))) {
            append_instruction(&as->section->data, &known->instruction);
        } else if (known->instruction.size) {
            as->at = as->statement = key.line + known->indentation;
            emit_with_records(as, &known->instruction, known->register_ends, NULL);
        }
    }
    return key;
}

#endif
