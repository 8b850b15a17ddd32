/* What `as` and `mc` share: finding included files, and the flags that mean the same to both. */
#ifndef GFXMC_CLI_SOURCE_H
#define GFXMC_CLI_SOURCE_H

#include "cli/command.h"
#include "gfxmc/assemble.h"

/* The context of open_include. */
typedef struct Includes {
    Job *job;
    Words folders;
    Words opened; /* the paths, for a dependency file */
} Includes;

/* Looks in the working folder, then in `folders`, then beside the file that asks. */
bool open_include(void *includes, const char *name, const char *from, gfxmc_input *file);

/* Options with `definitions`, each NAME=NUMBER, and with what the command's environment decides. */
gfxmc_assemble_options source_options(Job *job, Words definitions, const char *directory);

/* Ends the job if writing `output` would destroy `input`. */
void refuse_overwrite(Job *job, const char *input, const char *output);

/* A version number for the options. One too large for them stays too large to be valid. */
static inline unsigned narrow_number(uint64_t number) {
    return number < UINT32_MAX ? (unsigned)number : UINT32_MAX;
}

#endif
