/* What each kernel in a binary takes of the GPU, as data, as a table or as JSON. */
#ifndef GFXMC_INFO_H
#define GFXMC_INFO_H

#include "gfxmc/binary.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One argument, as the metadata describes it. A string that it does not give is NULL. */
typedef struct gfxmc_argument {
    const char *name, *type;
    const char *kind;          /* "by_value", "global_buffer", "hidden_block_count_x", ... */
    const char *address_space; /* of a pointer */
    uint64_t offset, size;
} gfxmc_argument;

/* One kernel's resources. It lasts until the callback returns. */
typedef struct gfxmc_kernel_info {
    const char *name, *demangled_name;
    uint64_t vgprs;                    /* with the AGPRs, where both come from one register file */
    uint64_t agprs, sgprs;             /* like `vgprs`, what the metadata says, or else what the descriptor allocates */
    uint64_t lds, scratch;             /* bytes for a work-group, and for a work-item */
    uint64_t vgpr_spills, sgpr_spills; /* 0 without metadata */
    uint64_t code_size, kernarg_size;
    uint64_t workgroup_size; /* the largest that it may be started with */
    unsigned wave_size;
    unsigned occupancy, max_occupancy; /* waves in each SIMD */
    const char *limited_by;            /* "VGPRs", "SGPRs", "LDS", "work-group size", or NULL at full occupancy */
    bool has_metadata, has_dynamic_stack;
    const gfxmc_argument *arguments;
    size_t argument_count;
} gfxmc_kernel_info;

/* Takes one kernel's resources, and returns false to stop the walk. */
typedef bool gfxmc_kernel_info_visitor(void *context, const gfxmc_kernel_info *info);

/* Visits the kernels of one code object, in the order of their code. */
GFXMC_API gfxmc_status gfxmc_each_kernel_info(const gfxmc_input *code_object, gfxmc_kernel_info_visitor *visit,
                                              void *context, const gfxmc_reporter *reporter);

/* Choices for gfxmc_info; NULL means all zero. */
typedef struct gfxmc_info_options {
    bool json;          /* one JSON document, in place of tables */
    bool arguments;     /* list each kernel's arguments */
    bool mangled;       /* show names in the table as they are in the file */
    const char *kernel; /* only the kernels that match this shell pattern; or NULL */
    gfxmc_walk_options walk;
} gfxmc_info_options;

/* Writes the kernels of each code object in the binary. */
GFXMC_API gfxmc_status gfxmc_info(const gfxmc_input *binary, const gfxmc_info_options *options,
                                  const gfxmc_writer *writer, const gfxmc_reporter *reporter);

#ifdef __cplusplus
}
#endif

#endif
