#include "container/resources.h"

enum { LARGEST_WORKGROUP = 1024 };

static uint64_t clamp_waves(uint64_t waves, uint64_t most) {
    waves = waves ? waves : 1;
    return waves < most ? waves : most;
}

static unsigned vgpr_figure(const gfxmc_target *target, Property property, unsigned wave_size) {
    return target_property(target, property) * (wave_size == 32 ? 2 : 1);
}

unsigned vgpr_block(const gfxmc_target *target, unsigned wave_size) {
    return vgpr_figure(target, PROPERTY_VGPR_BLOCK, wave_size);
}

/* They lie in a fixed order, so using one takes those before it too. */
unsigned extra_sgprs(const gfxmc_target *target, bool vcc, bool flat_scratch, bool xnack) {
    bool has_xnack_mask = generation_of(target) >= GFX8;
    if (generation_of(target) < GFX10) {
        if (flat_scratch || has_feature(target, FEATURE_ARCHITECTED_FLAT_SCRATCH))
            return has_xnack_mask ? 6 : 4;
        if (xnack && has_xnack_mask)
            return 4;
    }
    return vcc ? 2 : 0;
}

uint64_t total_vgprs(const gfxmc_target *target, uint64_t vgprs, uint64_t agprs) {
    if (agprs && has_feature(target, FEATURE_UNIFIED_VGPR_FILE))
        return divide_up(vgprs, 4) * 4 + agprs;
    return vgprs > agprs ? vgprs : agprs;
}

/* These are the compiler's steps, which are a little finer than the size of the file alone would give. */
uint64_t waves_by_sgprs(uint64_t sgprs, Generation generation, uint64_t most) {
    static const uint8_t early_steps[] = {48, 56, 64, 72, 80, 0}, later_steps[] = {80, 88, 100, 0};
    if (generation >= GFX10)
        return most;
    uint64_t waves = 10;
    for (const uint8_t *step = generation < GFX8 ? early_steps : later_steps; *step && sgprs > *step; step++)
        waves--;
    return waves;
}

uint64_t waves_by_vgprs(uint64_t vgprs, uint64_t granule, uint64_t file, uint64_t most) {
    if (vgprs < granule || !granule)
        return most;
    return clamp_waves(file / granule / divide_up(vgprs, granule), most);
}

static void limit_to(Occupancy *occupancy, uint64_t waves, OccupancyLimit limit) {
    waves = clamp_waves(waves, occupancy->most);
    if (waves < occupancy->waves)
        *occupancy = (Occupancy){(unsigned)waves, occupancy->most, limit};
}

Occupancy kernel_occupancy(const gfxmc_target *target, const Demand *demand) {
    unsigned most = target_property(target, PROPERTY_WAVES_PER_SIMD);
    Occupancy occupancy = {most, most, LIMITED_BY_NOTHING};

    uint64_t units = demand->workgroup_processor_mode ? 2 : 1;
    uint64_t simds = units * target_property(target, PROPERTY_SIMDS_PER_CU);
    uint64_t group_waves =
        divide_up(demand->workgroup_size ? demand->workgroup_size : LARGEST_WORKGROUP, demand->wave_size);
    uint64_t groups = most * simds / group_waves, slots = units * target_property(target, PROPERTY_WORKGROUPS_PER_CU);
    if (group_waves > 1 && groups > slots)
        groups = slots;
    limit_to(&occupancy, divide_up(groups * group_waves, simds), LIMITED_BY_WORKGROUP_SIZE);

    limit_to(&occupancy,
             waves_by_vgprs(demand->vgprs, vgpr_figure(target, PROPERTY_VGPR_GRANULE, demand->wave_size),
                            vgpr_figure(target, PROPERTY_VGPR_FILE, demand->wave_size), most),
             LIMITED_BY_VGPRS);
    limit_to(&occupancy, waves_by_sgprs(demand->sgprs, generation_of(target), most), LIMITED_BY_SGPRS);
    if (demand->lds) {
        uint64_t granule = target_property(target, PROPERTY_LDS_GRANULE);
        groups = units * target_property(target, PROPERTY_LDS_PER_CU) / granule / divide_up(demand->lds, granule);
        limit_to(&occupancy, divide_up(groups * group_waves, simds), LIMITED_BY_LDS);
    }
    return occupancy;
}
