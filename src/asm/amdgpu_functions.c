/* The functions with which compilers work out a kernel's resources from those of the functions that it calls. */
#include "asm/amdgpu.h"
#include "container/resources.h"

static bool compute_max(const Assembler *as, const int64_t *arguments, size_t count, int64_t *out) {
    (void)as;
    *out = INT64_MIN;
    for (size_t i = 0; i < count; i++)
        *out = arguments[i] > *out ? arguments[i] : *out;
    return true;
}

static bool compute_or(const Assembler *as, const int64_t *arguments, size_t count, int64_t *out) {
    (void)as;
    *out = 0;
    for (size_t i = 0; i < count; i++)
        *out |= arguments[i];
    return true;
}

static bool compute_alignto(const Assembler *as, const int64_t *arguments, size_t count, int64_t *out) {
    (void)as, (void)count;
    uint64_t unit = (uint64_t)arguments[1];
    if (unit)
        *out = (int64_t)(divide_up((uint64_t)arguments[0], unit) * unit);
    return unit != 0;
}

/* extrasgprs(uses vcc, uses flat scratch, uses xnack) */
static bool compute_extra_sgprs(const Assembler *as, const int64_t *arguments, size_t count, int64_t *out) {
    (void)count;
    *out = extra_sgprs(&as->target, arguments[0], arguments[1], arguments[2]);
    return as->target.processor != NULL;
}

/* totalnumvgprs(AGPRs, VGPRs) */
static bool compute_total_vgprs(const Assembler *as, const int64_t *arguments, size_t count, int64_t *out) {
    (void)count;
    *out = (int64_t)total_vgprs(&as->target, (uint64_t)arguments[1], (uint64_t)arguments[0]);
    return as->target.processor != NULL;
}

static bool compute_occupancy(const Assembler *as, const int64_t *arguments, size_t count, int64_t *out) {
    enum { MOST_WAVES, VGPR_GRANULE, VGPR_FILE, GENERATION, LIMIT_SO_FAR, SGPRS, VGPRS };
    enum { LLVM_GFX8 = 7, LLVM_GFX10 = 9 }; /* how the compiler numbers generations */
    (void)as, (void)count;
    const uint64_t *given = (const uint64_t *)arguments;
    Generation generation = given[GENERATION] >= LLVM_GFX10 ? GFX10 : given[GENERATION] >= LLVM_GFX8 ? GFX8 : GFX6;
    uint64_t waves = given[LIMIT_SO_FAR], by_sgprs = waves_by_sgprs(given[SGPRS], generation, given[MOST_WAVES]);
    uint64_t by_vgprs = waves_by_vgprs(given[VGPRS], given[VGPR_GRANULE], given[VGPR_FILE], given[MOST_WAVES]);
    waves = given[SGPRS] && by_sgprs < waves ? by_sgprs : waves;
    *out = (int64_t)(given[VGPRS] && by_vgprs < waves ? by_vgprs : waves);
    return true;
}

const Function *amdgpu_function(Span name) {
    static const Function functions[] = {
        {"max", 0, compute_max},
        {"or", 0, compute_or},
        {"alignto", 2, compute_alignto},
        {"extrasgprs", 3, compute_extra_sgprs},
        {"totalnumvgprs", 2, compute_total_vgprs},
        {"occupancy", 7, compute_occupancy},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (*name.text == *functions[i].name && span_is(name, functions[i].name))
            return &functions[i];
    return NULL;
}
