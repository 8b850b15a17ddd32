/* Reading a command line by a table of flags. */
#ifndef GFXMC_CLI_FLAGS_H
#define GFXMC_CLI_FLAGS_H

#include "cli/command.h"

/* One flag. It is written with one dash or two, and its value follows `=` or is the next argument.
 * Set at most one destination: a flag with none is accepted and ignored. */
typedef struct Flag {
    const char *names; /* without dashes, separated by blanks: "o output" */
    const char *value; /* what --help calls the value; NULL if the flag takes none */
    const char *help;  /* NULL leaves the flag out of --help */
    bool joined;       /* the value may also touch the name: -Idir, -Wa,x */
    bool optional;     /* the value is never the next argument, and is "" when absent: --build-id[=KIND] */

    bool *on, *off;    /* set or cleared; `=false` does the opposite */
    const char **text; /* the last value; for a flag that takes none, its first name */
    Words *list;       /* every value, in order; for a flag that takes none, its first name */
    uint64_t *number;  /* decimal or 0x hexadecimal */
} Flag;

#define EACH_NAME(name, size, flag)                                              \
    for (const char *(name) = (flag)->names; ((size) = strcspn(name, " ")) != 0; \
         (name) += (size) + ((name)[size] == ' '))

/* The flag with the longest name that `text` can be, or NULL. `*value` is what follows the name, or NULL. */
const Flag *find_flag(const Flag *flags, const char *text, const char **value);

/* Stores the flags, whose table ends with {0}, and returns the other arguments. It expands @file, skips empty
 * arguments, splits -dr into -d -r, and answers --help, --version and --complete. A wrong flag ends the job. */
Words parse_flags(Job *job, const Arguments *arguments, const Flag *flags);

/* The same for flags that were passed through another, as by -Xlinker. */
Words parse_words(Job *job, const Command *command, Words words, const Flag *flags);

/* Every word's comma-separated parts, without the empty ones. */
Words split_at_commas(Job *job, Words words);

/* The only input, or "-" if there is none. */
const char *single_input(Job *job, Words inputs);

/* The target for -mcpu, which may be a target ID, and every -mattr. An unknown feature gets a warning. */
gfxmc_target target_from_flags(Job *job, const char *processor, Words attributes);

#endif
