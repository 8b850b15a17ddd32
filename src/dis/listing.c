/* A listing of each code object in a binary. */
#include "dis/listing.h"

#include "container/walk.h"
#include "support/demangle.h"

typedef struct Request {
    const gfxmc_input *binary;
    gfxmc_listing_options options;
    const gfxmc_writer *writer;
    Choice sections, symbols;
    Recents *recents;
    gfxmc_target given_target; /* unless it has no processor */
} Request;

bool is_chosen(const Choice *choice, const char *name) {
    bool is_named = false;
    for (size_t i = 0; i < choice->names.count; i++)
        if (strcmp(choice->names.items[i], name) == 0)
            choice->was_found[i] = is_named = true;
    return is_named || !choice->names.count;
}

void add_symbol_name(Job *job, const Listing *listing, Buffer *out, const char *name) {
    (listing->options->demangle ? add_demangled : buffer_add_text)(job, out, name);
}

static void list_code_object(Job *job, void *context, const gfxmc_code_object *found, Output *out) {
    const Request *request = context;
    const gfxmc_listing_options *options = &request->options;
    Listing listing = {options, &request->sections, &request->symbols, .recents = request->recents};
    gfxmc_target target = request->given_target;
    if (!options->code) /* tables can be listed even for a processor that we do not know */
        gfxmc_target_init(&target, gfxmc_processor_at(0)->name, NULL);
    listing.object = read_code_object(job, &found->file, target.processor ? &target : NULL);
    gfxmc_target_set(&listing.object.target, "llvm-quirks", true);
    for (size_t i = 0; i < options->features.count; i++)
        gfxmc_target_apply(&listing.object.target, options->features.items[i], NULL);
    for (size_t i = 0; i < listing.object.elf.section_count; i++)
        is_chosen(listing.sections, listing.object.elf.sections[i].name);

    buffer_format(job, &out->text, "\n%s:\tfile format elf64-amdgpu\n", found->file.name ? found->file.name : "");
    list_tables(job, &listing, out);
    if (options->code)
        list_code(job, &listing, out);
}

static void warn_of_missing(Job *job, const Request *request, const Choice *choice, const char *problem) {
    for (size_t i = 0; i < choice->names.count; i++)
        if (!choice->was_found[i])
            job_say(job, GFXMC_WARNING, request->binary->name, "%s '%s'", problem, choice->names.items[i]);
}

static void list_binary(Job *job, void *argument) {
    Request *request = argument;
    gfxmc_listing_options *options = &request->options;
    options->code |= options->all_sections || options->only_symbols.count;
    options->stop_address = options->stop_address ? options->stop_address : UINT64_MAX;
    if (options->start_address >= options->stop_address)
        job_fail(job, NULL, "the start address must be below the stop address");
    request->sections = (Choice){options->only_sections, NEW(job, atomic_bool, options->only_sections.count)};
    request->symbols = (Choice){options->only_symbols, NEW(job, atomic_bool, options->only_symbols.count)};

    gfxmc_target any;
    gfxmc_target_init(&any, gfxmc_processor_at(0)->name, NULL);
    gfxmc_error error;
    for (size_t i = 0; i < options->features.count; i++)
        if (!gfxmc_target_apply(&any, options->features.items[i], &error))
            job_say(job, GFXMC_WARNING, NULL, "ignoring %s", error.message);
    if (options->walk.processor && is_gpu_elf(request->binary)) {
        if (!gfxmc_target_init(&request->given_target, options->walk.processor, &error))
            job_fail(job, NULL, "%s", error.message);
        options->walk.processor = NULL;
    }
    request->recents = make_recents(job, options->walk.threads, RECENT_PLAIN);
    walk_binary(job, request->binary, &options->walk, request->writer, list_code_object, request);
    warn_of_missing(job, request, &request->sections, "there is no section named");
    warn_of_missing(job, request, &request->symbols, "the listed code has no symbol named");
}

gfxmc_status gfxmc_list(const gfxmc_input *binary, const gfxmc_listing_options *options, const gfxmc_writer *writer,
                        const gfxmc_reporter *reporter) {
    Request request = {.binary = binary, .options = {.code = true}, .writer = writer};
    request.options = options ? *options : request.options;
    return job_run(reporter, list_binary, &request);
}
