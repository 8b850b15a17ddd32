#include "asm/source_map.h"

#include <stdlib.h>

#include "asm/assembler.h"
#include "support/order.h"

typedef struct MappedStatement {
    const Section *section;
    Position position;
    Place place;
} MappedStatement;

void map_statement(Assembler *as, const Section *section, Position start) {
    Position end = position_in(section);
    if (end.offset == start.offset && end.gaps == start.gaps)
        return;
    spend_memory(as, 2 * sizeof(MappedStatement));
    *ARRAY_ADD(as->job, &as->map) = (MappedStatement){section, start, place_of(as, as->statement)};
}

static int compare_with_byte(const MappedStatement *statement, uint32_t section, uint64_t offset) {
    uint64_t start = final_offset(statement->section, statement->position);
    uint32_t index = statement->section->whole->index;
    return COMPARE(index, section) ?: COMPARE(start, offset);
}

/* An alignment that takes no room comes before the statement that shares its offset. */
static int compare_statements(const void *left, const void *right) {
    const MappedStatement *a = left, *b = right;
    int order = compare_with_byte(a, b->section->whole->index, final_offset(b->section, b->position));
    return order ? order : COMPARE(a->position.gaps, b->position.gaps);
}

void report_at_byte(Assembler *as, uint32_t section, uint64_t offset, gfxmc_severity severity, const char *message) {
    MappedStatement *statements = as->map.items;
    if (!as->map_is_sorted && as->map.count)
        qsort(statements, as->map.count, sizeof *statements, compare_statements);
    as->map_is_sorted = true;
    size_t after;
    FIRST_WHERE(after, as->map.count, compare_with_byte(&statements[after], section, offset) > 0);
    as->work_left = MAX_WORK; /* a finding is no work that the source has asked for */
    report(as, severity, after ? statements[after - 1].place : (Place){0}, "%s", message);
}
