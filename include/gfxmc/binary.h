/* Opening any binary that holds AMD GPU code, and walking its code objects, kernels and instructions.
 * A binary is an ELF file, an archive, an offload bundle (compressed or not), or a host file with bundles inside. */
#ifndef GFXMC_BINARY_H
#define GFXMC_BINARY_H

#include "gfxmc/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a file is. All but the first are binaries. */
typedef enum gfxmc_file_kind {
    GFXMC_FILE_OTHER,   /* such as source or raw code */
    GFXMC_FILE_GPU_ELF, /* a code object, linked or not */
    GFXMC_FILE_HOST_ELF,
    GFXMC_FILE_ARCHIVE,
    GFXMC_FILE_BUNDLE
} gfxmc_file_kind;

/* Tells a file's kind from its first bytes. The rest may still be damaged. */
GFXMC_API gfxmc_file_kind gfxmc_identify(const gfxmc_input *file);

/* One GPU ELF file inside a binary. It and its bytes last until the callback returns. */
typedef struct gfxmc_code_object {
    gfxmc_input file;      /* its name says where it lies: "libm.a(sin.o)", "app(2:gfx942)" */
    const char *member;    /* its name in an archive, or NULL */
    const char *bundle_id; /* its name in a bundle, such as "hipv4-amdgcn-amd-amdhsa--gfx942"; or NULL */
    const char *target_id; /* such as "gfx90a:xnack-"; "unknown" for a processor newer than this library */
    size_t bundle;         /* which of the binary's bundles holds it, from 0 */
    size_t index;          /* how many chosen code objects come before it */
    bool is_linked;        /* loadable, not relocatable */
    bool is_whole_file;    /* nothing was wrapped round it */
} gfxmc_code_object;

/* How to go through a binary; NULL means all zero. */
typedef struct gfxmc_walk_options {
    const char *processor; /* only code objects that suit this processor or target ID; or NULL for all */
    unsigned threads;      /* 0 means one; callbacks may then come from any of them, one at a time and in order */
    void (*progress)(void *context, size_t done, size_t total); /* in bytes of the input; or NULL */
    void *context;                                              /* for `progress` */
} gfxmc_walk_options;

/* Takes one code object, and returns false to stop the walk. */
typedef bool gfxmc_code_object_visitor(void *context, const gfxmc_code_object *object);

/* Visits each code object in order, on the calling thread. It is an error if there is none. */
GFXMC_API gfxmc_status gfxmc_each_code_object(const gfxmc_input *binary, const gfxmc_walk_options *options,
                                              gfxmc_code_object_visitor *visit, void *context,
                                              const gfxmc_reporter *reporter);

/* A run of instructions. gfxmc_next_instruction uses it up, so walk a copy. */
typedef struct gfxmc_code {
    gfxmc_target target; /* in the wave size of this code */
    const uint8_t *bytes;
    size_t size;
    uint64_t address; /* in a relocatable object, the offset in its section */
} gfxmc_code;

/* One kernel. It lasts until the callback returns. */
typedef struct gfxmc_kernel {
    const char *name;
    gfxmc_code code;
    const uint8_t *descriptor; /* 64 bytes; in a version 2 code object, the 256 of amd_kernel_code_t */
    size_t descriptor_size;
} gfxmc_kernel;

/* Takes one kernel, and returns false to stop the walk. */
typedef bool gfxmc_kernel_visitor(void *context, const gfxmc_kernel *kernel);

/* Visits the kernels of one code object, in the order of their code. */
GFXMC_API gfxmc_status gfxmc_each_kernel(const gfxmc_input *code_object, gfxmc_kernel_visitor *visit, void *context,
                                         const gfxmc_reporter *reporter);

/* Decodes the next instruction and steps past it. Returns its size, or 0 at the end.
 * Past a word that does not decode it steps too, and returns GFXMC_INVALID or GFXMC_TRUNCATED. */
GFXMC_API int gfxmc_next_instruction(gfxmc_code *code, gfxmc_instruction *out);

#ifdef __cplusplus
}
#endif

#endif
