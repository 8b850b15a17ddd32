/* An ELF string table, in the order that LLVM gives one. */
#ifndef GFXMC_CONTAINER_ELF_STRINGS_H
#define GFXMC_CONTAINER_ELF_STRINGS_H

#include "support/array.h"

typedef struct ElfString {
    const char *text;
    uint32_t size;
    uint32_t offset; /* in the table, once it is built */
} ElfString;

/* Strings that end alike share their bytes. */
void build_string_table(Job *job, ElfString *strings, size_t count, Buffer *table);

#endif
