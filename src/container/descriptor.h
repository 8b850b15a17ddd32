/* The kernel descriptor: the 64 bytes that tell the hardware how to start a kernel. */
#ifndef GFXMC_CONTAINER_DESCRIPTOR_H
#define GFXMC_CONTAINER_DESCRIPTOR_H

#include "core/target.h"
#include "support/array.h"

enum { DESCRIPTOR_SIZE = 64, DESCRIPTOR_ENTRY_OFFSET = 16 };

/* One for each .amdhsa_ directive, in the order that compilers write them. */
typedef enum DescriptorField {
    KD_GROUP_SEGMENT_SIZE,
    KD_PRIVATE_SEGMENT_SIZE,
    KD_KERNARG_SIZE,
    KD_USER_SGPR_COUNT,
    KD_SGPR_SEGMENT_BUFFER,
    KD_SGPR_DISPATCH_PTR,
    KD_SGPR_QUEUE_PTR,
    KD_SGPR_KERNARG_PTR,
    KD_SGPR_DISPATCH_ID,
    KD_SGPR_FLAT_SCRATCH_INIT,
    KD_PRELOAD_LENGTH,
    KD_PRELOAD_OFFSET,
    KD_SGPR_SEGMENT_SIZE,
    KD_WAVEFRONT_SIZE32,
    KD_USES_DYNAMIC_STACK,
    KD_SGPR_WAVEFRONT_OFFSET,
    KD_ENABLE_PRIVATE_SEGMENT,
    KD_WORKGROUP_ID_X,
    KD_WORKGROUP_ID_Y,
    KD_WORKGROUP_ID_Z,
    KD_WORKGROUP_INFO,
    KD_WORKITEM_ID,
    KD_NEXT_FREE_VGPR,
    KD_NEXT_FREE_SGPR,
    KD_ACCUM_OFFSET,
    KD_NAMED_BARRIER_COUNT,
    KD_RESERVE_VCC,
    KD_RESERVE_FLAT_SCRATCH,
    KD_RESERVE_XNACK_MASK,
    KD_ROUND_MODE_32,
    KD_ROUND_MODE_16_64,
    KD_DENORM_MODE_32,
    KD_DENORM_MODE_16_64,
    KD_DX10_CLAMP,
    KD_IEEE_MODE,
    KD_FP16_OVERFLOW,
    KD_TG_SPLIT,
    KD_WORKGROUP_PROCESSOR_MODE,
    KD_MEMORY_ORDERED,
    KD_FORWARD_PROGRESS,
    KD_SHARED_VGPR_COUNT,
    KD_INST_PREF_SIZE,
    KD_ROUND_ROBIN_SCHEDULING,
    KD_EXCEPTION_INVALID_OP,
    KD_EXCEPTION_DENORM_SRC,
    KD_EXCEPTION_DIV_ZERO,
    KD_EXCEPTION_OVERFLOW,
    KD_EXCEPTION_UNDERFLOW,
    KD_EXCEPTION_INEXACT,
    KD_EXCEPTION_INT_DIV_ZERO,
    KD_FIELD_COUNT
} DescriptorField;

typedef struct DescriptorFieldInfo {
    char name[56];
    uint16_t bit; /* 0, with a width of 1, for a switch that only enters the count of SGPRs */
    uint8_t width;
    uint8_t since, before;     /* generations; `before` is 0 if the field is still there */
    uint8_t wider_from, wider; /* a generation, and the width from then on */
    int16_t feature;           /* NEEDS or BARRED_BY a feature, or 0 */
    uint8_t initial;
    uint8_t user_sgprs; /* that each unit of the value takes */
    bool is_count;      /* required, and scaled before it is stored */
    bool may_be_late;   /* may name symbols that are defined further on */
} DescriptorFieldInfo;

extern const DescriptorFieldInfo descriptor_fields[KD_FIELD_COUNT];

bool descriptor_has(const gfxmc_target *target, DescriptorField field);

/* The values of the directives. A field that the target lacks is 0, or as the hardware fixes it. */
typedef struct Descriptor {
    int64_t values[KD_FIELD_COUNT];
    bool given[KD_FIELD_COUNT];
} Descriptor;

/* What an empty .amdhsa_kernel block means, in the target's modes. */
Descriptor default_descriptor(const gfxmc_target *target);

/* Any bytes can be decoded. Register counts come out as the most that give the same allocation. */
Descriptor decode_descriptor(const gfxmc_target *target, const uint8_t bytes[DESCRIPTOR_SIZE]);

typedef struct DescriptorProblem {
    DescriptorField field;
    char message[GFXMC_MAX_MESSAGE];
} DescriptorProblem;

/* Leaves the entry offset 0. False if the hardware could not honour the values. */
bool encode_descriptor(const gfxmc_target *target, const Descriptor *descriptor, uint8_t bytes[DESCRIPTOR_SIZE],
                       DescriptorProblem *problem);

/* Up to 64 bits anywhere in a little-endian record. */
uint64_t load_bits(const uint8_t *bytes, unsigned bit, unsigned width);
void store_bits(uint8_t *bytes, unsigned bit, unsigned width, uint64_t value);

/* What a descriptor gives each wave. */
typedef struct Allocation {
    unsigned ends[3];     /* one past the last register that code may name, by gfxmc_operand_kind */
    unsigned total_vgprs; /* with the AGPRs */
    unsigned total_sgprs; /* with the extra ones */
    unsigned wave_size;
} Allocation;

Allocation descriptor_allocation(const gfxmc_target *target, const Descriptor *descriptor);

/* Adds the lines between .amdhsa_kernel and .end_amdhsa_kernel, which assemble to the same bytes but for the entry
 * offset. Returns false if that took .gfxmc_bits, which LLVM does not know. */
bool print_descriptor(Job *job, Buffer *out, const gfxmc_target *target, const uint8_t bytes[DESCRIPTOR_SIZE],
                      const char *indent);

#endif
