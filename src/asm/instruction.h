/* Instructions. What most of them need is here, to be compiled into the statement loop. */
#ifndef GFXMC_ASM_INSTRUCTION_H
#define GFXMC_ASM_INSTRUCTION_H

#include "asm/assembler.h"
#include "asm/recent_lines.h"

/* Reads the statement, whose first word has `mnemonic_size` bytes, and keeps it under the key if that is not empty. */
void assemble_instruction(Assembler *as, size_t mnemonic_size, LineKey key);

void note_highest_registers(Assembler *as, const uint16_t ends[3]);

/* Adds the instruction with everything that it may need beside its bytes. `fixup` may be NULL. */
void emit_with_records(Assembler *as, const gfxmc_instruction *instruction, const Fixup *fixup);

static inline void append_instruction(Buffer *data, const gfxmc_instruction *instruction) {
    memcpy(data->items + data->count, instruction->words, sizeof instruction->words);
    data->count += instruction->size;
}

static inline void emit_instruction(Assembler *as, const gfxmc_instruction *instruction, const uint16_t ends[3],
                                    const Fixup *fixup) {
    if (UNLIKELY(ends[0] > as->register_ends[0] || ends[1] > as->register_ends[1] || ends[2] > as->register_ends[2]))
        note_highest_registers(as, ends);
    Section *section = as->section;
    if (UNLIKELY(fixup || as->describes_source | as->row_pending | as->prints | as->maps_source ||
                 !section->has_instructions || section->data.capacity - section->data.count <= GFXMC_MAX_SIZE))
        emit_with_records(as, instruction, fixup);
    else
        append_instruction(&section->data, instruction);
}

/* If the statement at `start` is a recent instruction, assembles it. If not, gives its key. */
static inline bool repeat_instruction(Assembler *as, const char *start, LineKey *key) {
    const RecentLine *known = as->recent_lines ? recall_line(as->recent_lines, start, key) : NULL;
    if (!known)
        return false;
    as->statement = start;
    as->at = start + known->statement_size;
    emit_instruction(as, &known->instruction, known->register_ends, NULL);
    return true;
}

#endif
