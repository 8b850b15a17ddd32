#include "container/amdgpu_elf.h"

#include <stdio.h>

#include "core/target.h"

static const RelocationKind relocation_kinds[RELOCATION_TYPE_COUNT] = {
    [RELOCATION_NONE] = {"R_AMDGPU_NONE", "", .size = 0},
    [RELOCATION_ABS32_LO] = {"R_AMDGPU_ABS32_LO", "abs32@lo", .size = 4},
    [RELOCATION_ABS32_HI] = {"R_AMDGPU_ABS32_HI", "abs32@hi", 4, .is_high_half = true},
    [RELOCATION_ABS64] = {"R_AMDGPU_ABS64", "abs64", .size = 8},
    [RELOCATION_REL32] = {"R_AMDGPU_REL32", "", 4, .is_relative = true},
    [RELOCATION_REL64] = {"R_AMDGPU_REL64", "rel64", 8, .is_relative = true},
    [RELOCATION_ABS32] = {"R_AMDGPU_ABS32", "", .size = 4},
    [RELOCATION_GOTPCREL] = {"R_AMDGPU_GOTPCREL", "gotpcrel", 4, .is_relative = true, .uses_got = true},
    [RELOCATION_GOTPCREL32_LO] = {"R_AMDGPU_GOTPCREL32_LO", "gotpcrel32@lo", 4, .is_relative = true, .uses_got = true},
    [RELOCATION_GOTPCREL32_HI] = {"R_AMDGPU_GOTPCREL32_HI", "gotpcrel32@hi", 4, .is_relative = true, .uses_got = true,
                                  .is_high_half = true},
    [RELOCATION_REL32_LO] = {"R_AMDGPU_REL32_LO", "rel32@lo", 4, .is_relative = true},
    [RELOCATION_REL32_HI] = {"R_AMDGPU_REL32_HI", "rel32@hi", 4, .is_relative = true, .is_high_half = true},
    [RELOCATION_RELATIVE64] = {"R_AMDGPU_RELATIVE64", "", .size = 8},
    [RELOCATION_REL16] = {"R_AMDGPU_REL16", "", 2, .is_relative = true},
};

const RelocationKind *relocation_kind(uint32_t type) {
    return type < RELOCATION_TYPE_COUNT && relocation_kinds[type].name[0] ? &relocation_kinds[type] : NULL;
}

enum { OLD_XNACK = 0x100, OLD_SRAMECC = 0x200 };

unsigned code_object_version(ElfIdentity identity) {
    return identity.os_abi == OSABI_HSA ? identity.abi_version + 2U : 0;
}

/* Before version 4, and outside HSA, a setting has one bit, and "any" counts as on. */
static bool has_one_bit_settings(ElfIdentity identity) {
    return code_object_version(identity) < 4;
}

static bool may_be_on(unsigned setting) {
    return setting == GFXMC_ANY || setting == GFXMC_ON;
}

ElfIdentity elf_identity(const gfxmc_target *target, unsigned os_abi, unsigned version) {
    ElfIdentity identity = {(uint8_t)os_abi, os_abi == OSABI_HSA ? (uint8_t)(version - 2) : 0,
                            target->processor->elf_machine};
    if (has_one_bit_settings(identity))
        identity.flags |= (may_be_on(target->xnack) ? OLD_XNACK : 0) | (may_be_on(target->sramecc) ? OLD_SRAMECC : 0);
    else
        identity.flags |= (uint32_t)target->xnack << XNACK_SHIFT | (uint32_t)target->sramecc << SRAMECC_SHIFT;
    if (code_object_version(identity) >= 6)
        identity.flags |= (uint32_t)target->processor->generic_version << GENERIC_VERSION_SHIFT;
    return identity;
}

static void apply_setting(gfxmc_target *target, Feature feature, unsigned supported, unsigned setting) {
    if (supported != GFXMC_UNSUPPORTED && (setting == GFXMC_ON || setting == GFXMC_OFF))
        target_set_feature(target, feature, setting == GFXMC_ON);
}

bool target_of_identity(ElfIdentity identity, gfxmc_target *target) {
    unsigned index = 0;
    while (index < PROCESSOR_COUNT && isa_processors[index].identity.elf_machine != (identity.flags & MACHINE_MASK))
        index++;
    if (index == PROCESSOR_COUNT)
        return false;
    target_for_processor(target, index);
    unsigned xnack = identity.flags >> XNACK_SHIFT & 3, sramecc = identity.flags >> SRAMECC_SHIFT & 3;
    if (has_one_bit_settings(identity)) {
        xnack = identity.flags & OLD_XNACK ? GFXMC_ANY : GFXMC_OFF;
        sramecc = identity.flags & OLD_SRAMECC ? GFXMC_ANY : GFXMC_OFF;
    }
    apply_setting(target, FEATURE_XNACK, target->xnack, xnack);
    apply_setting(target, FEATURE_SRAMECC, target->sramecc, sramecc);
    return true;
}

char *format_target_id(const gfxmc_target *target, char out[MAX_TARGET_ID]) {
    static const char sramecc[][10] = {[GFXMC_OFF] = ":sramecc-", [GFXMC_ON] = ":sramecc+"};
    static const char xnack[][8] = {[GFXMC_OFF] = ":xnack-", [GFXMC_ON] = ":xnack+"};
    snprintf(out, MAX_TARGET_ID, "%.15s%.9s%.7s", target->processor->name, sramecc[target->sramecc],
             xnack[target->xnack]);
    return out;
}
