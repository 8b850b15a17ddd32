/* The instruction core: one AMD GPU instruction between text and bytes.
 * It never allocates, keeps no global state, and needs nothing but a C11 compiler. */
#ifndef GFXMC_CORE_H
#define GFXMC_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define GFXMC_API __attribute__((visibility("default")))
#else
#define GFXMC_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum {
    GFXMC_MAX_SIZE = 20,     /* bytes in the longest instruction */
    GFXMC_MAX_TEXT = 1024,   /* room that gfxmc_print needs, not counting a symbol's text */
    GFXMC_MAX_OPERANDS = 32, /* operands of one instruction, modifiers and implicit registers included */
    GFXMC_MAX_MESSAGE = 512  /* bytes in a message, with its terminator */
};

/* What went wrong, and where. */
typedef struct gfxmc_error {
    size_t offset; /* into the text that was given */
    char message[GFXMC_MAX_MESSAGE];
} gfxmc_error;

/* ---- Targets ---- */

/* The identity of a processor. */
typedef struct gfxmc_processor {
    char name[16];
    uint8_t major, minor, stepping;
    uint8_t elf_machine;     /* the EF_AMDGPU_MACH value */
    uint8_t generic_version; /* 0 unless this is a generic target */
} gfxmc_processor;

/* A target ID's setting of xnack or sramecc, numbered as in the ELF header. */
typedef enum gfxmc_setting { GFXMC_UNSUPPORTED, GFXMC_ANY, GFXMC_OFF, GFXMC_ON } gfxmc_setting;

/* A processor with its modes. Copy it freely; change it only through the functions below. */
typedef struct gfxmc_target {
    const gfxmc_processor *processor;
    uint8_t xnack, sramecc; /* gfxmc_setting */
    uint8_t wave_size;      /* 32 or 64 */
    struct {
        uint8_t index, generation, requested_waves;
        uint64_t features[3], conditions[8];
    } internal;
} gfxmc_target;

/* The processors in order of age, or NULL past the last. */
GFXMC_API const gfxmc_processor *gfxmc_processor_at(size_t index);

/* Sets up a target from a processor ("gfx942", "fiji") or a target ID ("gfx90a:xnack-"). `error` may be NULL. */
GFXMC_API bool gfxmc_target_init(gfxmc_target *target, const char *name, gfxmc_error *error);

/* Turns a feature such as "wavefrontsize64" or "real-true16" on or off. False if there is no such feature. */
GFXMC_API bool gfxmc_target_set(gfxmc_target *target, const char *feature, bool on);

/* The same from text as in -mattr: "+name" or "-name", in either case. `error` may be NULL. */
GFXMC_API bool gfxmc_target_apply(gfxmc_target *target, const char *change, gfxmc_error *error);

/* Whether the target has the named feature. */
GFXMC_API bool gfxmc_target_has(const gfxmc_target *target, const char *feature);

/* ---- Instructions ---- */

/* One instruction. It holds every bit of its encoding, so decoding and encoding lose nothing. */
typedef struct gfxmc_instruction {
    uint32_t words[GFXMC_MAX_SIZE / 4];
    uint16_t form;    /* which instruction, in which encoding; changes between releases */
    uint8_t size;     /* in bytes, with any literal */
    uint8_t spelling; /* how the source wrote what the bits leave open */
} gfxmc_instruction;

/* Why gfxmc_decode failed. */
enum { GFXMC_INVALID = -1, GFXMC_TRUNCATED = -2 };

/* Decodes the instruction at `bytes`. Returns its size, GFXMC_INVALID or GFXMC_TRUNCATED. */
GFXMC_API int gfxmc_decode(const gfxmc_target *target, const void *bytes, size_t size, gfxmc_instruction *out);

/* As gfxmc_decode, but also takes words that LLVM refuses only for what stands in unused bits. */
GFXMC_API int gfxmc_decode_lenient(const gfxmc_target *target, const void *bytes, size_t size, gfxmc_instruction *out);

/* Writes the instruction to `out`, which has room for GFXMC_MAX_SIZE bytes. Returns its size. */
GFXMC_API size_t gfxmc_encode(const gfxmc_instruction *instruction, void *out);

/* Parses one instruction. Numbers are plain: symbols and expressions need the assembler. `error` may be NULL. */
GFXMC_API bool gfxmc_parse(const gfxmc_target *target, const char *text, gfxmc_instruction *out, gfxmc_error *error);

/* Choices for gfxmc_print; NULL means all zero. */
typedef struct gfxmc_print_options {
    const char *symbol; /* printed in place of the branch offset or literal, if not NULL */
    size_t symbol_size;
    bool exact;       /* add whatever gfxmc needs to assemble the text to the very same bits */
    uint8_t vgpr_msb; /* from gfxmc_vgpr_msb_after: a comment gives the full number of each VGPR that it extends */
} gfxmc_print_options;

/* Prints the instruction into `out`, which has room for GFXMC_MAX_TEXT bytes and the symbol. Returns the length. */
GFXMC_API size_t gfxmc_print(const gfxmc_target *target, const gfxmc_instruction *instruction,
                             const gfxmc_print_options *options, char *out);

/* ---- Questions about an instruction ---- */

/* Its name, without a suffix such as _e32. */
GFXMC_API const char *gfxmc_mnemonic(const gfxmc_instruction *instruction);

/* Where control goes after an instruction. */
typedef enum gfxmc_flow {
    GFXMC_FLOW_NEXT,
    GFXMC_FLOW_BRANCH, /* to its branch target or to the next instruction */
    GFXMC_FLOW_JUMP,   /* to its branch target, or to an address in registers if it has none */
    GFXMC_FLOW_CALL,   /* likewise, and comes back */
    GFXMC_FLOW_END
} gfxmc_flow;

/* Where control goes after this instruction. */
GFXMC_API gfxmc_flow gfxmc_control_flow(const gfxmc_instruction *instruction);

/* The address that the instruction at `address` branches to. False if it holds no branch offset. */
GFXMC_API bool gfxmc_branch_target(const gfxmc_instruction *instruction, uint64_t address, uint64_t *target);

/* The setting of s_set_vgpr_msb for the next instruction in memory, given the one before. A branch or the end resets
 * it. */
GFXMC_API uint8_t gfxmc_vgpr_msb_after(const gfxmc_instruction *instruction, uint8_t before);

/* What an operand is. */
typedef enum gfxmc_operand_kind {
    GFXMC_SGPR, /* `value` is the hardware's number, so vcc, m0, exec and ttmp registers are SGPRs too */
    GFXMC_VGPR,
    GFXMC_AGPR,
    GFXMC_SPECIAL,   /* a source such as scc or lds_direct, or null; `value` is its operand code */
    GFXMC_CONSTANT,  /* an inline constant; `value` holds its bits */
    GFXMC_LITERAL,   /* a constant that follows the instruction */
    GFXMC_IMMEDIATE, /* a field such as a branch offset or a wait count */
    GFXMC_MODIFIER,  /* a named field such as offset or glc */
    GFXMC_ABSENT     /* a place that the text fills with `off` */
} gfxmc_operand_kind;

/* The bits of gfxmc_operand.flags. */
enum {
    GFXMC_READ = 1,
    GFXMC_WRITE = 2,
    GFXMC_IMPLICIT = 4, /* not written in the text */
    GFXMC_NEG = 8,
    GFXMC_ABS = 16,
    GFXMC_SEXT = 32,
    GFXMC_LOW_HALF = 64,  /* v0.l */
    GFXMC_HIGH_HALF = 128 /* v0.h */
};

/* One operand. */
typedef struct gfxmc_operand {
    const char *name; /* its role ("src0", "vaddr"), or the modifier's name */
    int64_t value;    /* the first register, or the number */
    uint8_t kind;     /* gfxmc_operand_kind */
    uint8_t count;    /* 32-bit registers */
    uint8_t flags;
    uint8_t role; /* a number for `name`, which changes between releases */
} gfxmc_operand;

/* Lists the operands in the order of the text, then the implicit registers. Returns how many there are. */
GFXMC_API size_t gfxmc_operands(const gfxmc_target *target, const gfxmc_instruction *instruction,
                                gfxmc_operand out[GFXMC_MAX_OPERANDS]);

/* ---- Building an instruction without text ---- */

/* A mnemonic, on any processor. It changes between releases, and 0 is none. */
typedef uint32_t gfxmc_opcode;

/* Looks up a mnemonic, or gives 0. A suffix such as _e64 narrows the choice of form, as it does in text. */
GFXMC_API gfxmc_opcode gfxmc_find_opcode(const char *mnemonic);

/* Builds an instruction from operands as gfxmc_operands lists them, in the form that the assembler would choose.
 * Implicit operands are ignored, and so are names, except a modifier's and "vaddr" on the parts of an image's address.
 * A GFXMC_CONSTANT becomes a literal if it must. `error` may be NULL; its offset is an operand's index, or `count`. */
GFXMC_API bool gfxmc_build(const gfxmc_target *target, gfxmc_opcode opcode, const gfxmc_operand *operands, size_t count,
                           gfxmc_instruction *out, gfxmc_error *error);

/* The same for `x :: y`. The first `x_count` of the `count` operands belong to `x`. */
GFXMC_API bool gfxmc_build_dual(const gfxmc_target *target, gfxmc_opcode x, gfxmc_opcode y,
                                const gfxmc_operand *operands, size_t x_count, size_t count, gfxmc_instruction *out,
                                gfxmc_error *error);

#ifdef __cplusplus
}
#endif

#endif
