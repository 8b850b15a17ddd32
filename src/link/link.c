/* The linker's steps, from inputs to image. */
#include <xxhash.h>

#include "link/linker.h"
#include "support/large.h"

typedef struct Request {
    const gfxmc_input *inputs;
    size_t count;
    gfxmc_link_options options;
    gfxmc_bytes *out;
} Request;

typedef struct BuildIdHeader {
    Elf64_Nhdr note;
    char owner[4];
} BuildIdHeader;

static size_t build_id_size(const gfxmc_link_options *options) {
    static const uint8_t sizes[] = {[GFXMC_BUILD_ID_FAST] = 8, [GFXMC_BUILD_ID_MD5] = 16, [GFXMC_BUILD_ID_SHA1] = 20};
    return options->build_id < GFXMC_BUILD_ID_GIVEN ? sizes[options->build_id] : options->build_id_size;
}

/* The hash covers the whole file, with zeros in its own place. */
static void write_build_id(const Linker *linker, const OutputSection *section) {
    size_t size = build_id_size(&linker->options);
    BuildIdHeader *header = contents_of(linker, section);
    *header = (BuildIdHeader){{sizeof header->owner, (uint32_t)size, NT_GNU_BUILD_ID}, "GNU"};
    XXH128_hash_t hashes[2] = {XXH3_128bits(linker->image, linker->file_size)};
    hashes[1] = XXH3_128bits(hashes, sizeof *hashes);
    memcpy(header + 1, linker->options.build_id == GFXMC_BUILD_ID_GIVEN ? linker->options.build_id_bytes : hashes,
           size);
}

static void sign_output(Linker *linker) {
    static const char signature[] = "Linker: gfxmc";
    InputSection *section = *ARRAY_ADD(linker->job, &linker->inputs) = NEW(linker->job, InputSection, 1);
    section->header = (ElfSection){
        ".comment",      (const uint8_t *)signature, SHF_MERGE | SHF_STRINGS, .size = sizeof signature, .alignment = 1,
        .entry_size = 1, .type = SHT_PROGBITS};
}

static void stop_after_errors(Job *job) {
    if (job->errors)
        job_abandon(job, GFXMC_FAILED);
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

static void write_contents(Linker *linker) {
    linker->image = memset(job_large(linker->job, linker->file_size), 0, linker->file_size);
    EACH (output, linker->outputs) {
        EACH (input, (*output)->inputs) {
            const ElfSection *header = &(*input)->header;
            if (header->data)
                memcpy((char *)contents_of(linker, *output) + (*input)->offset, header->data, header->size);
        }
    }
    EACH (section, linker->inputs) {
        if ((*section)->is_live)
            apply_relocations(linker, *section);
    }
    write_dynamic_sections(linker);
    write_symbol_table(linker);
    write_headers(linker);
}

static void link_objects(Job *job, void *argument) {
    const Request *request = argument;
    Linker linker = {.job = job, .options = request->options, .file_header.index = 1};
    read_inputs(&linker, request);
    mark_live_sections(&linker);
    gather_sections(&linker);

    size_t id_size = build_id_size(&linker.options);
    const OutputSection *build_id = NULL;
    if (id_size)
        build_id = add_table(&linker, ".note.gnu.build-id", SHT_NOTE, SHF_ALLOC, 4, 0, sizeof(BuildIdHeader) + id_size);
    linker.dynamic = add_table(&linker, ".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, 8, sizeof(Elf64_Dyn), 0);
    define_at(&linker, enter_link_symbol(&linker, "_DYNAMIC"), linker.dynamic, 0, STV_HIDDEN);
    define_boundary_symbols(&linker);
    scan_relocations(&linker);
    stop_after_errors(job);

    plan_dynamic_sections(&linker);
    plan_symbol_table(&linker);
    order_sections(&linker);
    lay_out(&linker);
    write_contents(&linker);
    stop_after_errors(job);
    if (build_id)
        write_build_id(&linker, build_id);
    *request->out = job_hand_over(job, linker.image, linker.file_size);
}

gfxmc_status gfxmc_link(const gfxmc_input *inputs, size_t count, const gfxmc_link_options *options,
                        const gfxmc_reporter *reporter, gfxmc_bytes *out) {
    *out = (gfxmc_bytes){0};
    Request request = {.inputs = inputs, .count = count, .out = out};
    request.options = options ? *options : request.options;
    return job_run(reporter, link_objects, &request);
}
