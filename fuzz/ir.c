/* IR and requests for gfxmc_lower. What it writes must assemble, and must have the wait states that it needs. */
#define _GNU_SOURCE
#include "common.h"
#include "gfxmc/check.h"
#include "gfxmc/lower.h"

void fuzz(Trial *trial) {
    gfxmc_lower_options options = {.requests = choose(trial, 1)};
    options.show_encoding = choose(trial, 1);
    Capture text = {0};
    gfxmc_writer writer = capture_in(&text);
    bool has_inline_asm = memmem(trial->input.data, trial->input.size, "asm", 3);
    if (succeeded(gfxmc_lower(&trial->input, &trial->target, &options, &writer, &reporter)) && !has_inline_asm) {
        static const char *const allowed[] = {"runs-off-end", NULL};
        gfxmc_check_options check = {.source = &(gfxmc_assemble_options){.target = &trial->target}, .allowed = allowed};
        gfxmc_input source = captured(&text);
        REQUIRE(succeeded(gfxmc_check(&source, &check, &reporter)));
    }
    free(text.data);
}
