/* What the files of the target's directives share. */
#ifndef GFXMC_ASM_AMDGPU_DIRECTIVES_H
#define GFXMC_ASM_AMDGPU_DIRECTIVES_H

#include "asm/amdgpu.h"
#include "container/amdgpu_elf.h"

typedef struct PalRegister {
    uint32_t number, value;
} PalRegister;

typedef struct Amdgpu {
    ARRAY(struct DescribedKernel) kernels;
    Buffer yaml, packed;
    Buffer pal_metadata;
    ARRAY(PalRegister) pal_registers;
    bool has_identity; /* .gfxmc_elf_header has set `identity` */
    ElfIdentity identity;
} Amdgpu;

/* Reads one line of a block. Returns false if that failed, and has been reported; the block can go on. */
bool read_block_line(Assembler *as, void (*read)(Assembler *as, void *block), void *block);

/* Moves the cursor past the word that ends a block, if there is one. */
void skip_block(Assembler *as, const char *end);

/* A known value that must lie in a range. `what` words the error. */
int64_t parse_bounded(Assembler *as, int64_t least, int64_t most, const char *what);

/* Fails, after skipping to `end` if that is not NULL, unless the triple's system is or is not amdhsa. */
void require_hsa(Assembler *as, bool wanted, const char *end);

void emit_note(Assembler *as, const char *owner, unsigned type, const void *data, size_t size);

void read_kernel(Assembler *as, int unused);
void finish_kernels(Assembler *as);

void read_kernel_code(Assembler *as, int unused);

void read_metadata(Assembler *as, int kind);
void read_pal_registers(Assembler *as, int unused);
void finish_pal_metadata(Assembler *as);

#endif
