#include "gen/output.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "gen/source.h"

enum { TEXT_SLOTS = 1 << 14, TEXT_PADDING = 64 };

static FILE *ids, *core, *reference, *tables;
static char pool[1 << 17];
static unsigned pool_size, slots[TEXT_SLOTS];

static FILE *create(const char *folder, const char *name) {
    FILE *file = fopen(format("%s/%s", folder, name), "w");
    if (!file)
        fail(NULL, "cannot write %s/%s", folder, name);
    fputs("/* Generated from the description under isa/. */\n", file);
    return file;
}

void open_output(const char *folder) {
    ids = create(folder, "isa_ids.h");
    tables = core = create(folder, "isa_tables.c");
    reference = create(folder, "isa_reference.c");
    emit_id("#ifndef GFXMC_ISA_IDS_H\n#define GFXMC_ISA_IDS_H\n");
    emit("#include \"core/isa.h\"\n");
}

void leave_core(void) {
    tables = reference;
}

void close_output(void) {
    tables = core;
    emit("const char isa_text[%u] = {", pool_size + TEXT_PADDING);
    for (unsigned i = 0; i < pool_size; i++)
        emit("'\\%o',%s", (uint8_t)pool[i], pool[i] ? "" : "\n");
    emit("};\n");
    emit_id("#endif\n");
    if (fclose(ids) || fclose(core) || fclose(reference))
        fail(NULL, "cannot finish the generated files");
}

void emit_id(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(ids, format, arguments);
    va_end(arguments);
}

void emit(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(tables, format, arguments);
    va_end(arguments);
}

unsigned intern_text(const char *text) {
    size_t length = strlen(text);
    unsigned slot = hash_text(text) % TEXT_SLOTS;
    for (; slots[slot]; slot = (slot + 1) % TEXT_SLOTS)
        if (same(pool + slots[slot], text))
            return slots[slot];
    if (length > UINT8_MAX || pool_size + length + 2 > sizeof pool)
        fail(NULL, "no room for the text '%s'", text);
    pool[pool_size] = (char)length;
    memcpy(pool + pool_size + 1, text, length + 1);
    slots[slot] = pool_size + 1;
    pool_size += (unsigned)length + 2;
    return slots[slot];
}
