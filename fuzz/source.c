/* Whole source. Its object must be readable, and must not change by way of plain text or of `dis`. */
#include "round_trip.h"

/* "self" is the source, and "lib" its second half. */
static bool open_part(void *context, const char *name, const char *from, gfxmc_input *file) {
    const gfxmc_input *source = context;
    size_t skipped = strcmp(name, "lib") == 0 ? source->size / 2 : 0;
    *file = (gfxmc_input){skipped ? "lib" : "self", (const char *)source->data + skipped, source->size - skipped};
    return strcmp(name, file->name) == 0 && strlen(from);
}

static void require_same_through_text(gfxmc_input source, gfxmc_assemble_options options, gfxmc_input object) {
    gfxmc_assemble_options to_text = options;
    to_text.output = GFXMC_TEXT;
    gfxmc_bytes text, again = {0};
    REQUIRE(assembles(source, to_text, &text) || met_limit());
    if (text.data) {
        gfxmc_input plain = {source.name, text.data, text.size};
        REQUIRE(assembles(plain, options, &again) ? same_bytes(input_of(again), object) : met_limit());
    }
    gfxmc_bytes_free(&text);
    gfxmc_bytes_free(&again);
}

void fuzz(Trial *trial) {
    static const char *const triples[] = {"amdgcn-amd-amdhsa", NULL, "amdgcn-amd-amdpal", "amdgcn-mesa-mesa3d"};
    gfxmc_assemble_options options = {.output = choose(trial, 2), .includer = {open_part, &trial->input}};
    options.triple = triples[choose(trial, 2)];
    options.target = options.triple ? &trial->target : NULL;
    options.debug = options.show_encoding = choose(trial, 1);
    options.dwarf_version = 5 - choose(trial, 2);
    gfxmc_bytes made;
    if (!assembles(trial->input, options, &made))
        return;
    if (options.output == GFXMC_OBJECT || options.output == GFXMC_CODE_OBJECT) {
        require_readable(input_of(made));
        require_no_silent_change(input_of(made), NULL);
    }
    if (options.output == GFXMC_OBJECT && !options.debug)
        require_same_through_text(trial->input, options, input_of(made));
    gfxmc_bytes_free(&made);
}
