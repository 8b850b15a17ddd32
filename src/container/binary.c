/* The public calls that walk a binary. */
#include "gfxmc/binary.h"

#include "container/kernels.h"
#include "container/walk.h"

typedef struct Visit {
    const gfxmc_input *input;
    gfxmc_walk_options options;
    gfxmc_code_object_visitor *visit_object;
    gfxmc_kernel_visitor *visit_kernel;
    void *context;
} Visit;

static void visit_code_object(Job *job, void *context, const gfxmc_code_object *object, Output *out) {
    (void)out;
    const Visit *visit = context;
    ElfFile file = read_elf(job, &object->file);
    gfxmc_target target;
    char id[MAX_TARGET_ID];
    gfxmc_code_object described = *object;
    described.target_id = find_target(job, &file, &target) ? format_target_id(&target, id) : "unknown";
    described.is_linked = file.type != ET_REL;
    if (!visit->visit_object(visit->context, &described))
        job_abandon(job, GFXMC_STOPPED);
}

static void visit_code_objects(Job *job, void *argument) {
    Visit *visit = argument;
    visit->options.threads = 1;
    walk_binary(job, visit->input, &visit->options, NULL, visit_code_object, visit);
}

gfxmc_status gfxmc_each_code_object(const gfxmc_input *binary, const gfxmc_walk_options *options,
                                    gfxmc_code_object_visitor *visit, void *context, const gfxmc_reporter *reporter) {
    Visit work = {.input = binary, .visit_object = visit, .context = context};
    work.options = options ? *options : work.options;
    return job_run(reporter, visit_code_objects, &work);
}

static void visit_kernels(Job *job, void *argument) {
    const Visit *visit = argument;
    CodeObject object = read_code_object(job, visit->input, NULL);
    for (size_t i = 0; i < object.kernels.count; i++) {
        const Kernel *kernel = &object.kernels.items[i];
        const ElfSection *section = &object.elf.sections[kernel->section];
        gfxmc_code code = {.target = target_in_wave_size(&object.target, kernel->wave_size),
                           .bytes = kernel->section ? section->data + (kernel->address - section->address) : NULL,
                           .size = kernel->size,
                           .address = kernel->address};
        gfxmc_kernel found = {kernel->name, code, kernel->descriptor, kernel->descriptor_size};
        if (!visit->visit_kernel(visit->context, &found))
            job_abandon(job, GFXMC_STOPPED);
    }
}

gfxmc_status gfxmc_each_kernel(const gfxmc_input *code_object, gfxmc_kernel_visitor *visit, void *context,
                               const gfxmc_reporter *reporter) {
    return job_run(reporter, visit_kernels, &(Visit){.input = code_object, .visit_kernel = visit, .context = context});
}
