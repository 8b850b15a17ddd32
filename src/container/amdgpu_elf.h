/* What AMDGPU adds to ELF: header fields, relocations, notes and symbols. */
#ifndef GFXMC_CONTAINER_AMDGPU_ELF_H
#define GFXMC_CONTAINER_AMDGPU_ELF_H

#include <elf.h>

#include "gfxmc/core.h"

/* The system's elf.h may know some of these, so none takes its usual name. */
enum { OSABI_HSA = 64, OSABI_PAL = 65, OSABI_MESA3D = 66 };
enum { SECTION_INDEX_LDS = 0xff00, SYMBOL_TYPE_HSA_KERNEL = 10 };

/* An object with an empty section of this name leaves its undefined symbols to the loader, even under --no-undefined.
 */
#define IMPORTS_SECTION ".gfxmc.imports"

/* All are owned by "AMD", except NOTE_METADATA, which is owned by "AMDGPU". */
enum { NOTE_V2_ISA = 3, NOTE_ISA_NAME = 11, NOTE_PAL_METADATA = 12, NOTE_METADATA = 32 };

typedef enum RelocationType {
    RELOCATION_NONE,
    RELOCATION_ABS32_LO,
    RELOCATION_ABS32_HI,
    RELOCATION_ABS64,
    RELOCATION_REL32,
    RELOCATION_REL64,
    RELOCATION_ABS32,
    RELOCATION_GOTPCREL,
    RELOCATION_GOTPCREL32_LO,
    RELOCATION_GOTPCREL32_HI,
    RELOCATION_REL32_LO,
    RELOCATION_REL32_HI,
    RELOCATION_RELATIVE64 = 13,
    RELOCATION_REL16,
    RELOCATION_TYPE_COUNT
} RelocationType;

typedef struct RelocationKind {
    char name[24];      /* "R_AMDGPU_REL32_LO" */
    char specifier[16]; /* "rel32@lo", as source writes it after `symbol@`; empty if it has none */
    uint8_t size;       /* of the field, in bytes */
    bool is_relative, uses_got, is_high_half;
} RelocationKind;

/* NULL for a type that does not exist. */
const RelocationKind *relocation_kind(uint32_t type);

/* The header's flags. From version 4 on, each setting is a gfxmc_setting in two bits. */
enum { MACHINE_MASK = 0xff, XNACK_SHIFT = 8, SRAMECC_SHIFT = 10, GENERIC_VERSION_SHIFT = 24 };

/* The fields of an ELF header that say what a file runs on. */
typedef struct ElfIdentity {
    uint8_t os_abi, abi_version;
    uint32_t flags;
} ElfIdentity;

/* `code_object_version` counts only for OSABI_HSA. */
ElfIdentity elf_identity(const gfxmc_target *target, unsigned os_abi, unsigned code_object_version);

/* False if the flags name no processor that we know. */
bool target_of_identity(ElfIdentity identity, gfxmc_target *target);

/* From 2 up, or 0 if the file is not for HSA. */
unsigned code_object_version(ElfIdentity identity);

enum { MAX_TARGET_ID = 40 };

/* Writes a target ID such as "gfx90a:sramecc+:xnack-", and returns `out`. */
char *format_target_id(const gfxmc_target *target, char out[MAX_TARGET_ID]);

#endif
