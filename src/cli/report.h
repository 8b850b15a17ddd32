/* Diagnostics on standard error. */
#ifndef GFXMC_CLI_REPORT_H
#define GFXMC_CLI_REPORT_H

#include "gfxmc/common.h"

/* A gfxmc_reporter's callback. It needs no context, and any thread may call it. */
void print_diagnostic(void *context, const gfxmc_diagnostic *diagnostic);

/* Whether the user wants colour, given whether the text goes to a terminal. */
bool wants_colour(bool is_terminal);

#endif
