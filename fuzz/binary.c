/* ELF files, archives and bundles, through every reader. The way through `dis` and back must keep code and data. */
#include "gfxmc/info.h"
#include "gfxmc/listing.h"
#include "round_trip.h"

static bool walk_kernel(void *context, const gfxmc_kernel *kernel) {
    gfxmc_writer *writer = context;
    gfxmc_code code = kernel->code;
    gfxmc_instruction instruction;
    while (gfxmc_next_instruction(&code, &instruction))
        ;
    REQUIRE(!code.size);
    return writer->write(writer->context, kernel->name, strlen(kernel->name)) &&
           writer->write(writer->context, kernel->descriptor, kernel->descriptor_size);
}

static bool walk_code_object(void *context, const gfxmc_code_object *object) {
    return gfxmc_each_kernel(&object->file, walk_kernel, context, NULL) != GFXMC_STOPPED;
}

static void list(Trial *trial, const gfxmc_writer *writer) {
    gfxmc_listing_options options = {.code = true, .relocations = true};
    options.section_headers = options.symbols = options.dynamic_symbols = choose(trial, 1);
    options.dynamic_relocations = options.contents = options.section_headers;
    options.all_sections = options.show_zeros = options.show_all_symbols = choose(trial, 1);
    options.label_branches = options.demangle = choose(trial, 1);
    options.walk.processor = choose(trial, 1) ? trial->target.processor->name : NULL;
    succeeded(gfxmc_list(&trial->input, &options, writer, &reporter));
}

static void describe(Trial *trial, const gfxmc_writer *writer) {
    gfxmc_info_options options = {.arguments = true, .json = choose(trial, 1)};
    options.kernel = choose(trial, 1) ? "*e*" : NULL;
    succeeded(gfxmc_info(&trial->input, &options, writer, &reporter));
}

static void disassemble(Trial *trial, const gfxmc_writer *writer) {
    gfxmc_disassemble_options options = {.portable = choose(trial, 1)};
    options.kernel = choose(trial, 1) ? "*s*" : NULL;
    options.live = options.addresses = options.bytes = choose(trial, 1);
    options.colour = choose(trial, 1);
    if (options.kernel || options.colour)
        succeeded(gfxmc_disassemble(&trial->input, &options, writer, &reporter));
    else
        require_no_silent_change(trial->input, &options);
}

void fuzz(Trial *trial) {
    enum { WALK, LIST, DESCRIBE };
    Capture text = {0};
    gfxmc_writer writer = capture_in(&text);
    unsigned way = choose(trial, 2);
    if (way == WALK)
        succeeded(gfxmc_each_code_object(&trial->input, NULL, walk_code_object, &writer, &reporter));
    else if (way == LIST)
        list(trial, &writer);
    else if (way == DESCRIBE)
        describe(trial, &writer);
    else
        disassemble(trial, &writer);
    free(text.data);
}
