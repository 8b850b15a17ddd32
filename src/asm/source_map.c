#include "asm/source_map.h"

#include <stdlib.h>

#include "asm/assembler.h"

typedef struct MappedStatement {
    const Section *section;
    Position position;
    Place place;
} MappedStatement;

void map_statement(Assembler *as, const Section *section, Position start) {
    Position end = position_in(section);
    if (end.offset != start.offset || end.gaps != start.gaps)
        *ARRAY_ADD(as->job, &as->map) = (MappedStatement){section, start, place_of(as, as->statement)};
}

static int compare_with_byte(const MappedStatement *statement, uint32_t section, uint64_t offset) {
    uint64_t start = final_offset(statement->section, statement->position);
    uint32_t index = statement->section->whole->index;
    return index != section ? (index < section ? -1 : 1) : (start > offset) - (start < offset);
}

/* An alignment that takes no room comes before the statement that shares its offset. */
static int compare_statements(const void *left, const void *right) {
    const MappedStatement *a = left, *b = right;
    int order = compare_with_byte(a, b->section->whole->index, final_offset(b->section, b->position));
    return order ? order : (a->position.gaps > b->position.gaps) - (a->position.gaps < b->position.gaps);
}

void report_at_byte(Assembler *as, uint32_t section, uint64_t offset, gfxmc_severity severity, const char *message) {
    MappedStatement *first = as->map.items, *after = first;
    if (!as->map_is_sorted && as->map.count)
        qsort(first, as->map.count, sizeof *first, compare_statements);
    as->map_is_sorted = true;
    for (size_t count = as->map.count; count; count /= 2)
        if (compare_with_byte(&after[count / 2], section, offset) <= 0) {
            after += count / 2 + 1;
            count--;
        }
    as->work_left = MAX_WORK;
    report(as, severity, after != first ? after[-1].place : (Place){0}, "%s", message);
}
