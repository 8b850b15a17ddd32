#include "gen/runs.h"

#include "gen/output.h"

static void append(Runs *runs, uint16_t number) {
    if (runs->size == MAX_NUMBERS)
        fail(NULL, "a table has outgrown its 16-bit offsets");
    runs->numbers[runs->size] = number;
    runs->earlier[runs->size] = runs->latest[number];
    runs->latest[number] = ++runs->size;
}

unsigned add_run(Runs *runs, const uint16_t *numbers, unsigned count) {
    if (!count)
        return 0;
    unsigned start = runs->size;
    for (unsigned at = runs->latest[numbers[0]]; at--; at = runs->earlier[at]) {
        unsigned alike = 0;
        while (alike < count && at + alike < runs->size && runs->numbers[at + alike] == numbers[alike])
            alike++;
        if (alike == count)
            return at;
        if (at + alike == runs->size)
            start = at;
    }
    while (runs->size < start + count)
        append(runs, numbers[runs->size - start]);
    return start;
}

void emit_runs(const Runs *runs, const char *name) {
    emit("const uint16_t %s[] = {", name);
    for (unsigned i = 0; i < runs->size; i++)
        emit("%s%u,", i % 16 ? "" : "\n", runs->numbers[i]);
    emit("\n};\n");
}
