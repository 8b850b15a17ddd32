/* Writing a relocatable ELF file, in the layout that LLVM gives one. */
#ifndef GFXMC_CONTAINER_ELF_WRITER_H
#define GFXMC_CONTAINER_ELF_WRITER_H

#include "container/amdgpu_elf.h"
#include "container/elf_strings.h"

/* The writer adds the string table before the given sections, and the symbol table after them. */
enum { FIRST_OUTPUT_SECTION = 2 };

/* When a section's contents come in the file. Those of the later stages are linked to the symbol table. */
typedef enum ElfStage { STAGE_CONTENTS, STAGE_GROUPS, STAGE_SYMBOLS, STAGE_AFTER_SYMBOLS, STAGE_STRINGS } ElfStage;

typedef struct ElfOutputSection {
    const char *name;
    uint32_t type, link, info;
    ElfStage stage;
    uint64_t flags, alignment, entry_size;
    Buffer contents;
    uint64_t empty_size; /* for SHT_NOBITS */
} ElfOutputSection;

typedef struct ElfOutputSymbol {
    const char *name; /* or NULL */
    uint64_t value, size;
    uint32_t name_size, section;
    uint16_t special_section; /* SHN_ABS and the like, in place of `section` */
    uint8_t type, binding, visibility;
} ElfOutputSymbol;

typedef struct ElfObject {
    ElfIdentity identity;
    ARRAY(ElfOutputSection) sections;
    Buffer symbols, far_sections; /* the contents of .symtab and .symtab_shndx so far */
    ARRAY(ElfString) names;
    uint32_t local_count;
} ElfObject;

/* Begins the symbol table, which is to have about so many. */
void expect_elf_symbols(Job *job, ElfObject *object, size_t count);

/* Gives the symbol's number. Local ones must come first. */
uint32_t add_elf_symbol(Job *job, ElfObject *object, const ElfOutputSymbol *symbol);

void write_elf_object(Job *job, ElfObject *object, const gfxmc_writer *out);

#endif
