#include "info/kernel_info.h"

#include "container/descriptor.h"
#include "container/metadata.h"
#include "container/resources.h"
#include "support/demangle.h"
#include "support/each.h"

enum { LARGEST_WORKGROUP = 1024, SGPR_BLOCK = 8 };

/* Offsets in amd_kernel_code_t. */
enum { OLD_SCRATCH = 60, OLD_LDS = 64, OLD_KERNARG_SIZE = 72, OLD_SGPRS = 84, OLD_VGPRS = 86 };

/* A linked file has one note for each object that went into it. */
Survey begin_survey(Job *job, const gfxmc_input *input) {
    Survey survey = {.object = read_code_object(job, input, NULL)};
    ElfNotes notes = read_notes(job, &survey.object.elf);
    EACH (note, notes) {
        if (note->type != NOTE_METADATA || strcmp(note->owner, "AMDGPU") != 0)
            continue;
        const msgpack_object *root = unpack_metadata(job, note->data, note->size);
        if (!root)
            job_fail(job, input->name, "the metadata note is damaged: it is not MessagePack");
        msgpack_object_array kernels = metadata_items(metadata_at(root, "amdhsa.kernels"));
        for (size_t i = 0; i < kernels.size; i++) {
            msgpack_object_str symbol = metadata_string(&kernels.ptr[i], ".symbol");
            if (symbol.ptr)
                table_enter(job, &survey.metadata, symbol.ptr, symbol.size)->value = &kernels.ptr[i];
        }
    }
    return survey;
}

static const char *copy_string(Job *job, const msgpack_object *map, const char *key) {
    msgpack_object_str text = metadata_string(map, key);
    return text.ptr ? job_string(job, text.ptr, text.size) : NULL;
}

static void read_arguments(Job *job, Survey *survey, const msgpack_object *metadata) {
    msgpack_object_array arguments = metadata_items(metadata_at(metadata, ".args"));
    for (size_t i = 0; i < arguments.size; i++) {
        const msgpack_object *map = &arguments.ptr[i];
        gfxmc_argument argument = {copy_string(job, map, ".name"),       copy_string(job, map, ".type_name"),
                                   copy_string(job, map, ".value_kind"), copy_string(job, map, ".address_space"),
                                   metadata_number(map, ".offset", 0),   metadata_number(map, ".size", 0)};
        *ARRAY_ADD(job, &survey->arguments) = argument;
    }
}

static Demand read_old_descriptor(const uint8_t *bytes, gfxmc_kernel_info *info) {
    info->vgprs = load_little(bytes + OLD_VGPRS, 2);
    info->sgprs = load_little(bytes + OLD_SGPRS, 2);
    info->lds = load_little(bytes + OLD_LDS, 4);
    info->scratch = load_little(bytes + OLD_SCRATCH, 4);
    info->kernarg_size = load_little(bytes + OLD_KERNARG_SIZE, 8);
    return (Demand){.vgprs = info->vgprs, .sgprs = info->sgprs};
}

/* The hardware goes by the descriptor, so the occupancy does too. The metadata has the exact counts. */
static Demand read_descriptor(const gfxmc_target *target, const uint8_t *bytes, const msgpack_object *metadata,
                              gfxmc_kernel_info *info) {
    Descriptor descriptor = decode_descriptor(target, bytes);
    Allocation allocation = descriptor_allocation(target, &descriptor);
    info->vgprs = metadata_number(metadata, ".vgpr_count", allocation.total_vgprs);
    info->agprs = metadata_number(metadata, ".agpr_count", metadata ? 0 : allocation.ends[GFXMC_AGPR]);
    info->sgprs = metadata_number(metadata, ".sgpr_count", allocation.total_sgprs);
    info->lds = (uint64_t)descriptor.values[KD_GROUP_SEGMENT_SIZE];
    info->scratch = (uint64_t)descriptor.values[KD_PRIVATE_SEGMENT_SIZE];
    info->kernarg_size =
        metadata_number(metadata, ".kernarg_segment_size", (uint64_t)descriptor.values[KD_KERNARG_SIZE]);
    info->has_dynamic_stack = descriptor.values[KD_USES_DYNAMIC_STACK];
    bool sgprs_agree = allocation.total_sgprs - info->sgprs < SGPR_BLOCK;
    return (Demand){.vgprs = allocation.total_vgprs,
                    .sgprs = sgprs_agree ? info->sgprs : allocation.total_sgprs,
                    .workgroup_processor_mode = descriptor.values[KD_WORKGROUP_PROCESSOR_MODE]};
}

gfxmc_kernel_info survey_kernel(Job *job, Survey *survey, const Kernel *kernel, bool with_arguments) {
    static const char limits[][16] = {[LIMITED_BY_VGPRS] = "VGPRs",
                                      [LIMITED_BY_SGPRS] = "SGPRs",
                                      [LIMITED_BY_LDS] = "LDS",
                                      [LIMITED_BY_WORKGROUP_SIZE] = "work-group size"};
    const char *symbol = kernel->descriptor_symbol->name;
    const TableEntry *entry = table_find(&survey->metadata, symbol, strlen(symbol));
    const msgpack_object *metadata = entry ? entry->value : NULL;
    survey->name.count = survey->arguments.count = 0;
    add_demangled(job, &survey->name, kernel->name);
    *ARRAY_ADD(job, &survey->name) = '\0';
    if (with_arguments)
        read_arguments(job, survey, metadata);
    gfxmc_kernel_info info = {.name = kernel->name,
                              .demangled_name = survey->name.items,
                              .vgpr_spills = metadata_number(metadata, ".vgpr_spill_count", 0),
                              .sgpr_spills = metadata_number(metadata, ".sgpr_spill_count", 0),
                              .code_size = kernel->size,
                              .workgroup_size = metadata_number(metadata, ".max_flat_workgroup_size", 0),
                              .wave_size = kernel->wave_size,
                              .has_metadata = metadata,
                              .arguments = survey->arguments.items,
                              .argument_count = survey->arguments.count};
    if (!info.workgroup_size || info.workgroup_size > LARGEST_WORKGROUP)
        info.workgroup_size = LARGEST_WORKGROUP;

    const gfxmc_target *target = &survey->object.target;
    Demand demand = kernel->descriptor_size == DESCRIPTOR_SIZE
                        ? read_descriptor(target, kernel->descriptor, metadata, &info)
                        : read_old_descriptor(kernel->descriptor, &info);
    demand.lds = info.lds;
    demand.workgroup_size = info.workgroup_size;
    demand.wave_size = info.wave_size;
    Occupancy occupancy = kernel_occupancy(target, &demand);
    info.occupancy = occupancy.waves;
    info.max_occupancy = occupancy.most;
    info.limited_by = occupancy.limit == LIMITED_BY_NOTHING ? NULL : limits[occupancy.limit];
    return info;
}

typedef struct InfoVisit {
    const gfxmc_input *input;
    gfxmc_kernel_info_visitor *visit;
    void *context;
} InfoVisit;

static void visit_kernels(Job *job, void *argument) {
    const InfoVisit *visit = argument;
    Survey survey = begin_survey(job, visit->input);
    EACH (kernel, survey.object.kernels) {
        gfxmc_kernel_info info = survey_kernel(job, &survey, kernel, true);
        if (!visit->visit(visit->context, &info))
            job_abandon(job, GFXMC_STOPPED);
    }
}

gfxmc_status gfxmc_each_kernel_info(const gfxmc_input *code_object, gfxmc_kernel_info_visitor *visit, void *context,
                                    const gfxmc_reporter *reporter) {
    return job_run(reporter, visit_kernels, &(InfoVisit){code_object, visit, context});
}
