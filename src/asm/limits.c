/* The budgets of work and memory, and memory that is charged to them. */
#include "asm/assembler.h"

/* For a fuzzer each allocation is a block of its own, whose bounds the sanitizer knows. */
enum { FIRST_ARENA_STEP = IS_FUZZED ? 0 : 16 << 10, LAST_ARENA_STEP = 128 << 10 };

/* One file has endless names, so only a size that is new counts as new source. */
void allow_for_file(Assembler *as, const size_t *size) {
    if (table_enter(as->job, &as->file_sizes, (const char *)size, sizeof *size)->number++) {
        spend_memory(as, *size);
        return;
    }
    as->work_left += (int64_t)*size * ALLOWANCE_PER_BYTE;
    as->memory_left += (int64_t)*size * ALLOWANCE_PER_BYTE;
}

void spend_work(Assembler *as, uint64_t units) {
    if (as->work_left < 0 || units > (uint64_t)as->work_left)
        give_up(as, "the source asks for too much work: the limit is about %d MB of text from macros and repetitions",
                MAX_WORK / 1000000);
    as->work_left -= (int64_t)units;
}

void require_memory(Assembler *as, uint64_t bytes) {
    if (bytes > (uint64_t)as->memory_left)
        give_up(as, "the program is too large: the limit is %d MiB of sections, symbols and expressions",
                MAX_MEMORY >> 20);
}

void spend_memory(Assembler *as, uint64_t bytes) {
    require_memory(as, bytes);
    as->memory_left -= (int64_t)bytes;
}

/* The steps stay small, so that they fill the holes that growing arrays leave in the heap. */
static void grow_arena(Assembler *as, size_t size) {
    as->arena_step = !as->arena_step                    ? FIRST_ARENA_STEP
                     : as->arena_step < LAST_ARENA_STEP ? as->arena_step * 8
                                                        : as->arena_step;
    size = size > as->arena_step ? size : as->arena_step;
    spend_memory(as, size);
    as->arena = job_resize(as->job, NULL, size + SCAN_PADDING);
    as->arena_left = size;
}

void *keep(Assembler *as, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size > as->arena_left || !as->arena)
        grow_arena(as, size);
    char *memory = as->arena;
    as->arena += size;
    as->arena_left -= size;
    return memset(memory, 0, size);
}

Span keep_span(Assembler *as, Span text) {
    char *copy = keep(as, text.size + 1);
    return (Span){text.size ? memcpy(copy, text.text, text.size) : copy, text.size};
}
