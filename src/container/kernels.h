/* Finding the kernels of a code object: each one's descriptor, code and wave size. */
#ifndef GFXMC_CONTAINER_KERNELS_H
#define GFXMC_CONTAINER_KERNELS_H

#include "container/elf_file.h"

enum { OLD_DESCRIPTOR_SIZE = 256 };

typedef struct Kernel {
    const char *name;                   /* without ".kd" */
    const ElfSymbol *descriptor_symbol; /* in version 2, the kernel's one symbol */
    const uint8_t *descriptor;
    uint32_t descriptor_size; /* 64, or the 256 of amd_kernel_code_t */
    uint32_t section;         /* of the code; 0 if the entry point lies in no section of this file */
    uint64_t address, size;   /* of the code: the symbol's size, or else up to the next function */
    uint8_t wave_size;
} Kernel;

typedef ARRAY(Kernel) Kernels;

/* A code object with what every reader of its code needs. */
typedef struct CodeObject {
    ElfFile elf;
    gfxmc_target target; /* in the processor's default wave size */
    ElfSymbols symbols;  /* of best_symbol_table */
    Kernels kernels;     /* by section, then address */
    uint8_t wave_size_outside_kernels;
} CodeObject;

/* The length of the kernel's name in a symbol's that ends in ".kd", or else 0. */
size_t descriptor_stem(const char *name);

/* `target` stands in for the file's own, if it is not NULL. */
CodeObject read_code_object(Job *job, const gfxmc_input *input, const gfxmc_target *target);

/* The wave size of the code at an address: its kernel's; outside the kernels, the one that they all share, or else
 * the processor's default. */
unsigned wave_size_at(const CodeObject *object, uint32_t section, uint64_t address);

gfxmc_target target_in_wave_size(const gfxmc_target *target, unsigned wave_size);

#endif
