/* ld.lld's flags, which `as` also takes through -Xlinker and -Wl. */
#ifndef GFXMC_CLI_LINK_H
#define GFXMC_CLI_LINK_H

#include "cli/command.h"
#include "gfxmc/link.h"

typedef struct LinkFlags {
    gfxmc_link_options options;
    const char *output;
    Words inputs;              /* paths, with each -l looked up */
    const bool *whole_archive; /* for each of them; options.whole_archive is left NULL */
} LinkFlags;

LinkFlags parse_link_flags(Job *job, Words words);

#endif
