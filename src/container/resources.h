/* The arithmetic of registers and occupancy. */
#ifndef GFXMC_CONTAINER_RESOURCES_H
#define GFXMC_CONTAINER_RESOURCES_H

#include "core/target.h"

static inline uint64_t divide_up(uint64_t value, uint64_t unit) {
    return value / unit + (value % unit != 0);
}

/* VGPRs in one unit of the descriptor's count. */
unsigned vgpr_block(const gfxmc_target *target, unsigned wave_size);

/* The SGPRs that are allocated after a kernel's own. */
unsigned extra_sgprs(const gfxmc_target *target, bool vcc, bool flat_scratch, bool xnack);

/* What VGPRs and AGPRs together take from the allocation. */
uint64_t total_vgprs(const gfxmc_target *target, uint64_t vgprs, uint64_t agprs);

/* Waves in a SIMD of `most` waves, as far as one register file decides. */
uint64_t waves_by_sgprs(uint64_t sgprs, Generation generation, uint64_t most);
uint64_t waves_by_vgprs(uint64_t vgprs, uint64_t granule, uint64_t file, uint64_t most);

/* What a kernel takes. */
typedef struct Demand {
    uint64_t vgprs; /* with the AGPRs: see total_vgprs */
    uint64_t sgprs; /* with the extra ones */
    uint64_t lds, workgroup_size;
    unsigned wave_size;
    bool workgroup_processor_mode; /* a work-group may span a pair of compute units */
} Demand;

typedef enum OccupancyLimit {
    LIMITED_BY_NOTHING,
    LIMITED_BY_VGPRS,
    LIMITED_BY_SGPRS,
    LIMITED_BY_LDS,
    LIMITED_BY_WORKGROUP_SIZE
} OccupancyLimit;

typedef struct Occupancy {
    unsigned waves, most; /* in each SIMD */
    OccupancyLimit limit;
} Occupancy;

/* A workgroup_size of 0 means the largest, 1024. */
Occupancy kernel_occupancy(const gfxmc_target *target, const Demand *demand);

#endif
