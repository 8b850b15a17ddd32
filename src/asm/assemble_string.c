/* A JIT's common case, as one call over the public API. */
#include <string.h>

#include "gfxmc/assemble.h"

static gfxmc_status assemble_for(const char *source, const char *name, gfxmc_reporter reporter, gfxmc_bytes *out) {
    gfxmc_target target;
    gfxmc_error error;
    if (name && !gfxmc_target_init(&target, name, &error)) {
        if (reporter.report)
            reporter.report(reporter.context, &(gfxmc_diagnostic){.severity = GFXMC_ERROR, .message = error.message});
        return GFXMC_FAILED;
    }
    gfxmc_assemble_options options = {
        .target = name ? &target : NULL, .reporter = reporter, .link = &(gfxmc_link_options){.no_undefined = true}};
    return gfxmc_assemble(&(gfxmc_input){"<source>", source, strlen(source)}, &options, out);
}

gfxmc_status gfxmc_assemble_string(const char *source, const char *target, gfxmc_bytes *out, gfxmc_text *messages) {
    static const char no_memory[] = "gfxmc: error: out of memory\n";
    *out = (gfxmc_bytes){0};
    if (!messages)
        return assemble_for(source, target, (gfxmc_reporter){0}, out);
    *messages = (gfxmc_text){0};
    gfxmc_status status = assemble_for(source, target, gfxmc_text_reporter(messages), out);
    if (status != GFXMC_NO_MEMORY && !messages->out_of_memory)
        return status;
    gfxmc_bytes_free(out);
    gfxmc_text_free(messages);
    *messages = (gfxmc_text){.data = no_memory, .size = sizeof no_memory - 1};
    return GFXMC_NO_MEMORY;
}
