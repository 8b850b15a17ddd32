/* A kernel's registers and metadata against its descriptor. */
#include <inttypes.h>

#include "check/checker.h"
#include "container/descriptor.h"
#include "container/metadata.h"
#include "container/resources.h"

/* The highest register of a file that the code names. */
typedef struct Highest {
    unsigned end;
    uint32_t step;
} Highest;

static const unsigned file_starts[] = {
    [GFXMC_SGPR] = REGISTER_SGPR, [GFXMC_VGPR] = REGISTER_VGPR, [GFXMC_AGPR] = REGISTER_AGPR};

typedef struct Usage {
    Highest highest[3];
    bool names_vcc, names_flat_scratch, reaches_scratch;
} Usage;

static void note_access(Usage *usage, const Access *access, uint32_t step, unsigned addressable) {
    unsigned file = (access->first >= REGISTER_VGPR) + (access->first >= REGISTER_AGPR);
    unsigned end = access->first + access->count - file_starts[file];
    if (file == GFXMC_SGPR && access->first >= addressable) {
        usage->names_vcc |= !!(isa_places[access->first] & PLACE_VCC);
        usage->names_flat_scratch |= access->first < REGISTER_VCC;
    } else if (end > usage->highest[file].end) {
        usage->highest[file] = (Highest){end, step};
    }
}

static Usage find_usage(const Routine *routine) {
    unsigned addressable = target_property(&routine->code.target, PROPERTY_ADDRESSABLE_SGPRS);
    Usage usage = {0};
    EACH (block, routine->blocks) {
        for (uint32_t i = block->first; i < block->end && block->is_certain; i++) {
            usage.reaches_scratch |= in_group(&routine->steps.items[i], GROUP_SCRATCH);
            EACH_ACCESS (access, &routine->steps.items[i])
                note_access(&usage, access, i, addressable);
        }
    }
    return usage;
}

static unsigned granted_sgprs(const gfxmc_target *target, const Allocation *allocation) {
    unsigned granule = target_property(target, PROPERTY_SGPR_GRANULE);
    return (unsigned)divide_up(allocation->total_sgprs, granule) * granule;
}

/* The descriptor does not say which SGPRs it keeps for special uses, so that goes by what the code names. */
static void check_registers(Checker *checker, Allocation *allocation) {
    static const char names[][5] = {"SGPR", "VGPR", "AGPR"};
    const gfxmc_target *target = &checker->routine.code.target;
    Usage usage = find_usage(&checker->routine);
    const Highest *highest = usage.highest;
    allocation->ends[GFXMC_SGPR] =
        allocation->total_sgprs - extra_sgprs(target, usage.names_vcc,
                                              usage.names_flat_scratch && usage.reaches_scratch,
                                              target->xnack == GFXMC_ON);
    for (unsigned file = 0; file < 3; file++) {
        unsigned end = highest[file].end, limit = allocation->ends[file];
        if (end <= limit)
            continue;
        RegisterName name = name_registers(file_starts[file] + end - 1, 1);
        Fault fault = {.step = highest[file].step, NOWHERE, CHECK_REGISTER_RANGE};
        if (file == GFXMC_VGPR && end <= allocation->total_vgprs) {
            fault.rule = CHECK_SPARE_REGISTER;
            fault.message = add_text(checker, "%s is the same register as a%u", name.text, end - 1 - limit);
            fault.note = add_text(checker, "raise .amdhsa_accum_offset from %u to %u to keep them apart", limit,
                                  (end + 3) & ~3U);
        } else {
            if (file == GFXMC_SGPR && end <= limit + granted_sgprs(target, allocation) - allocation->total_sgprs)
                fault.rule = CHECK_SPARE_REGISTER;
            limit = file == GFXMC_VGPR && allocation->total_vgprs > limit ? allocation->total_vgprs : limit;
            fault.message = add_text(checker, "%s lies outside the %u %ss that the descriptor gives the kernel",
                                     name.text, limit, names[file]);
            fault.note = add_text(checker, "raise .amdhsa_next_free_%s to %u", file == GFXMC_SGPR ? "sgpr" : "vgpr",
                                  end + (file == GFXMC_AGPR ? allocation->total_vgprs - limit : 0));
        }
        add_fault(checker, fault);
    }
}

/* With `may_be_less`, the descriptor may give more than the metadata counts. */
static void compare(Checker *checker, const msgpack_object *metadata, const char *key, uint64_t described,
                    bool may_be_less) {
    uint64_t stated = metadata_number(metadata, key, described);
    if (stated > described || (stated < described && !may_be_less))
        add_fault(checker, (Fault){NOWHERE, NOWHERE, CHECK_METADATA,
                                   .message = add_text(
                                       checker, "the metadata's %s is %" PRIu64 ", but the descriptor gives %" PRIu64,
                                       key, stated, described)});
}

static void check_metadata(Checker *checker, const msgpack_object *metadata, const Descriptor *descriptor,
                           const Allocation *allocation) {
    const int64_t *values = descriptor->values;
    compare(checker, metadata, ".group_segment_fixed_size", (uint64_t)values[KD_GROUP_SEGMENT_SIZE], false);
    compare(checker, metadata, ".private_segment_fixed_size", (uint64_t)values[KD_PRIVATE_SEGMENT_SIZE], false);
    if (values[KD_KERNARG_SIZE]) /* 0 leaves it open */
        compare(checker, metadata, ".kernarg_segment_size", (uint64_t)values[KD_KERNARG_SIZE], false);
    compare(checker, metadata, ".wavefront_size", checker->extent->kernel->wave_size, false);
    compare(checker, metadata, ".vgpr_count", allocation->total_vgprs, true);
    compare(checker, metadata, ".sgpr_count", granted_sgprs(&checker->routine.code.target, allocation), true);
}

/* An amd_kernel_code_t holds the same words of settings as a descriptor, in the same place. */
void check_allocation(Checker *checker, const msgpack_object *metadata) {
    const gfxmc_target *target = &checker->routine.code.target;
    const Kernel *kernel = checker->extent->kernel;
    Descriptor descriptor = decode_descriptor(target, kernel->descriptor);
    Allocation allocation = descriptor_allocation(target, &descriptor);
    check_registers(checker, &allocation);
    if (metadata && kernel->descriptor_size == DESCRIPTOR_SIZE)
        check_metadata(checker, metadata, &descriptor, &allocation);
}
