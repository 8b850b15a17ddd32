/* The linker's steps, from inputs to image. */
#include "link/linker.h"

typedef struct Request {
    const gfxmc_input *inputs;
    size_t count;
    gfxmc_link_options options;
    gfxmc_bytes *out;
    const gfxmc_writer *writer; /* in place of that */
} Request;

static void sign_output(Linker *linker) {
    static const char signature[] = "Linker: gfxmc";
    InputSection *section = *ARRAY_ADD(linker->job, &linker->inputs) = NEW(linker->job, InputSection, 1);
    section->header = (ElfSection){
        ".comment",      (const uint8_t *)signature, SHF_MERGE | SHF_STRINGS, .size = sizeof signature, .alignment = 1,
        .entry_size = 1, .type = SHT_PROGBITS};
}

static void read_inputs(Linker *linker, const Request *request) {
    for (size_t i = 0; i < request->count; i++) {
        gfxmc_input input = request->inputs[i];
        input.name = input.name ? input.name : "<object>";
        add_link_input(linker, &input, linker->options.whole_archive && linker->options.whole_archive[i]);
    }
    if (!linker->objects.count)
        job_fail(linker->job, NULL, "there is no object to link%s",
                 request->count ? ": an archive gives only the members that an object needs" : "");
    merge_targets(linker);
    stop_after_errors(linker->job);
    finish_resolving(linker);
    sign_output(linker);
    EACH (section, linker->inputs) {
        split_into_pieces(linker, *section);
    }
}

static void link_objects(Job *job, void *argument) {
    const Request *request = argument;
    Linker linker = {.job = job, .options = request->options, .file_header.index = 1};
    read_inputs(&linker, request);
    mark_live_sections(&linker);
    gather_sections(&linker);
    plan_build_id(&linker);
    linker.dynamic = add_table(&linker, ".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, 8, sizeof(Elf64_Dyn), 0);
    define_at(&linker, enter_link_symbol(&linker, "_DYNAMIC"), linker.dynamic, 0, STV_HIDDEN);
    define_boundary_symbols(&linker);
    scan_relocations(&linker);
    stop_after_errors(job);

    plan_dynamic_sections(&linker);
    plan_symbol_table(&linker);
    order_sections(&linker);
    lay_out(&linker);
    Buffer rest = write_image(&linker, request->writer);
    stop_after_errors(job);
    if (request->writer)
        buffer_flush(job, &rest, request->writer);
    else
        *request->out = job_hand_over(job, rest.items, rest.count);
}

gfxmc_status gfxmc_link(const gfxmc_input *inputs, size_t count, const gfxmc_link_options *options,
                        const gfxmc_reporter *reporter, gfxmc_bytes *out) {
    *out = (gfxmc_bytes){0};
    Request request = {.inputs = inputs, .count = count, .out = out};
    request.options = options ? *options : request.options;
    return job_run(reporter, link_objects, &request);
}

gfxmc_status gfxmc_link_to(const gfxmc_input *inputs, size_t count, const gfxmc_link_options *options,
                           const gfxmc_reporter *reporter, const gfxmc_writer *out) {
    Request request = {.inputs = inputs, .count = count, .writer = out};
    request.options = options ? *options : request.options;
    return job_run(reporter, link_objects, &request);
}
