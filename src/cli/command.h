/* A command of the gfxmc program. Each has a file of its own and a line in main.c. */
#ifndef GFXMC_CLI_COMMAND_H
#define GFXMC_CLI_COMMAND_H

#include "support/array.h"

typedef ARRAY(const char *) Words;

typedef struct Command Command;

/* What followed the command's name. */
typedef struct Arguments {
    const Command *command;
    char **words; /* ends with NULL */
} Arguments;

struct Command {
    const char *name;
    const char *summary;  /* one line, for the list of commands */
    const char *usage;    /* what follows the name, such as "[flags] FILE..." */
    const char *examples; /* lines, each ended by a line break */
    /* The tools that it replaces. A link with such a name selects it, even with a prefix or a version. */
    const char *tools[4];
    /* The job's reporter prints diagnostics. The exit status is 1 if the job fails or reports an error. */
    void (*run)(Job *job, const Arguments *arguments);
};

/* Ends the command unless a library call, which has reported its own errors, succeeded. */
static inline void require(Job *job, gfxmc_status status) {
    if (status != GFXMC_OK)
        job_abandon(job, status);
}

#endif
