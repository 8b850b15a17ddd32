/* gfxmc_check from memory to memory. */
#include <stdio.h>
#include <string.h>

#include "expect.h"
#include "gfxmc/check.h"

static const char text[] = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n"
                           ".type first,@function\n"
                           "first: ds_read_b32 v1, v0\n"
                           "v_exp_f32 v2, v1\n"
                           "v_mov_b32 v3, v2\n"
                           "s_endpgm\n";

typedef struct Log {
    char text[512];
    bool goes_on;
} Log;

static bool note_finding(void *context, const gfxmc_finding *finding) {
    Log *log = context;
    size_t size = strlen(log->text);
    snprintf(log->text + size, sizeof log->text - size, "%s %s+%u line %zu of %zu: %s\n", finding->rule,
             finding->kernel, (unsigned)finding->offset, finding->diagnostics->line, finding->diagnostic_count,
             finding->fix);
    return log->goes_on;
}

static void count_error(void *count, const gfxmc_diagnostic *diagnostic) {
    *(int *)count += diagnostic->severity == GFXMC_ERROR;
}

int main(void) {
    gfxmc_input source = {"k.s", text, sizeof text - 1};
    Log log = {.goes_on = true};
    gfxmc_check_options options = {.visit = note_finding, .context = &log};
    EXPECT(gfxmc_check(&source, &options, NULL) == GFXMC_FAILED);
    EXPECT(strcmp(log.text, "missing-wait first+8 line 4 of 3: s_waitcnt lgkmcnt(0)\n"
                            "forwarding first+12 line 5 of 3: s_nop 0\n") == 0);

    gfxmc_bytes object;
    EXPECT(gfxmc_assemble(&source, NULL, &object) == GFXMC_OK);
    gfxmc_input binary = {NULL, object.data, object.size};
    log = (Log){.goes_on = false};
    EXPECT(gfxmc_check(&binary, &options, NULL) == GFXMC_STOPPED);
    EXPECT(strcmp(log.text, "missing-wait first+8 line 0 of 3: s_waitcnt lgkmcnt(0)\n") == 0);

    int errors = 0;
    EXPECT(gfxmc_check(&binary, NULL, &(gfxmc_reporter){count_error, &errors}) == GFXMC_FAILED && errors == 2);
    options = (gfxmc_check_options){.allowed = (const char *[]){"missing-wait", "forw*", NULL}};
    EXPECT(gfxmc_check(&binary, &options, NULL) == GFXMC_OK);
    gfxmc_bytes_free(&object);
    return 0;
}
