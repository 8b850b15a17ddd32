#define _GNU_SOURCE
#include "cli/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gfxmc/text.h"

bool wants_colour(bool is_terminal) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return is_terminal && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* A terminal gets each message at once; a file or a pipe gets them in large pieces. */
static bool prepare_stream(void) {
    static char buffer[64 << 10];
    static bool prepared, is_terminal;
    if (!prepared) {
        prepared = true;
        is_terminal = isatty(STDERR_FILENO);
        setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    }
    return is_terminal;
}

void print_diagnostic(void *context, const gfxmc_diagnostic *diagnostic) {
    (void)context;
    char text[GFXMC_MAX_DIAGNOSTIC];
    flockfile(stderr);
    bool is_terminal = prepare_stream();
    fwrite_unlocked(text, 1, gfxmc_format_diagnostic(diagnostic, is_terminal && wants_colour(true), text), stderr);
    if (is_terminal)
        fflush(stderr);
    funlockfile(stderr);
}
