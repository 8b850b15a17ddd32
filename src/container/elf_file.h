/* Reading one ELF file. Whatever these functions return has been checked against the file's bounds: damage ends the
 * job with a message. Everything points into the input or the job, and may be read from any thread. */
#ifndef GFXMC_CONTAINER_ELF_FILE_H
#define GFXMC_CONTAINER_ELF_FILE_H

#include "container/amdgpu_elf.h"
#include "support/array.h"

typedef struct ElfSection {
    const char *name;
    const uint8_t *data; /* NULL for SHT_NOBITS; at any alignment */
    uint64_t flags, address, size, alignment, entry_size;
    uint32_t type, link, info;
} ElfSection;

typedef struct ElfFile {
    gfxmc_input input;
    uint16_t type, machine;
    ElfIdentity identity;
    ElfSection *sections; /* by index, with the null section */
    size_t section_count;
} ElfFile;

/* What ElfSymbol.section holds in place of a reserved index, since a file may have more than 65,279 sections. */
#define RESERVED_SECTION(index) (0xffff0000U | (index))

typedef struct ElfSymbol {
    const char *name; /* a section symbol has its section's */
    uint64_t value, size;
    uint32_t section; /* SHN_UNDEF, a valid index, or RESERVED_SECTION(SHN_ABS) and the like */
    uint8_t type, binding, other;
} ElfSymbol;

typedef ARRAY(ElfSymbol) ElfSymbols;

typedef struct ElfRelocation {
    uint64_t offset;
    int64_t addend; /* 0 in SHT_REL, where it stands in the relocated field */
    uint32_t type, symbol;
} ElfRelocation;

typedef ARRAY(ElfRelocation) ElfRelocations;

typedef struct ElfNote {
    const char *owner;
    const uint8_t *data;
    uint32_t type, size;
} ElfNote;

typedef ARRAY(ElfNote) ElfNotes;

bool is_elf(const gfxmc_input *input);
bool is_gpu_elf(const gfxmc_input *input);
bool is_bitcode(const gfxmc_input *input); /* LLVM's, which is worth naming in a message */

/* Reads the header and the section table of a 64-bit little-endian file for any machine. */
ElfFile read_elf(Job *job, const gfxmc_input *input);

/* The first section of a name or type, or NULL. */
const ElfSection *section_named(const ElfFile *file, const char *name);
const ElfSection *section_of_type(const ElfFile *file, uint32_t type);

/* SHT_SYMTAB, or SHT_DYNSYM in a stripped file, or NULL. */
const ElfSection *best_symbol_table(const ElfFile *file);

/* By index, with the null symbol; none if `table` is NULL. */
ElfSymbols read_symbols(Job *job, const ElfFile *file, const ElfSection *table);

/* The section that a symbol lies in, or NULL. */
static inline const ElfSection *section_of_symbol(const ElfFile *file, const ElfSymbol *symbol) {
    return symbol->section && symbol->section < file->section_count ? &file->sections[symbol->section] : NULL;
}

/* The `size` bytes at a symbol, or NULL if its section does not hold so many. */
const uint8_t *bytes_at_symbol(const ElfFile *file, const ElfSymbol *symbol, uint64_t size);

static inline bool holds_relocations(const ElfSection *section) {
    return section->type == SHT_RELA || section->type == SHT_REL;
}

/* Each `symbol` is 0 or a valid index into the table that section->link names, and section->info is a valid index.
 * Offsets and types are not checked. The items may be given back with job_free. */
ElfRelocations read_relocations(Job *job, const ElfFile *file, const ElfSection *section);

/* The notes of every note section. */
ElfNotes read_notes(Job *job, const ElfFile *file);

/* The processor, in its default wave size, with the file's xnack and sramecc. False if we do not know it. */
bool find_target(Job *job, const ElfFile *file, gfxmc_target *target);

/* As find_target, but an unknown processor ends the job. */
gfxmc_target read_target(Job *job, const ElfFile *file);

typedef struct ArchiveMember {
    gfxmc_input file; /* named "archive(member)" */
    const char *name;
} ArchiveMember;

typedef ARRAY(ArchiveMember) ArchiveMembers;

bool is_archive(const gfxmc_input *input);

/* Without the symbol index and the table of long names. */
ArchiveMembers read_archive(Job *job, const gfxmc_input *input);

#endif
