/* What the commands that read binaries share: threads and the progress line. */
#ifndef GFXMC_CLI_BINARIES_H
#define GFXMC_CLI_BINARIES_H

#include "cli/command.h"
#include "cli/files.h"
#include "gfxmc/binary.h"

/* What a flag asked for; 0 stands for the cores that this process may use. */
unsigned thread_count(uint64_t wanted);

typedef struct OpenBinary {
    LoadedFile file;
    gfxmc_walk_options walk; /* its callback draws the progress line, and lets go of the pages already read */
    int shown_percent;       /* negative while there is no line */
    bool shows_progress;
} OpenBinary;

/* The line is shown if standard error is a terminal and `output`, which may be NULL, is not. */
OpenBinary *open_binary(Job *job, const char *path, const char *processor, uint64_t threads, const OutputFile *output);

/* For a command with many inputs; the end of the job does this too. */
void close_binary(OpenBinary *binary);

/* After a damaged input the command goes on to the next; anything else that went wrong ends it. */
static inline void go_on_after(Job *job, gfxmc_status status) {
    job->errors += status == GFXMC_FAILED;
    if (status != GFXMC_FAILED)
        require(job, status);
}

/* Writes each code object into the folder, and its path to `log`. With no folder, it writes the bundled ones beside
 * the input, as llvm-objdump --offloading does. */
void extract_code_objects(Job *job, OpenBinary *binary, const char *folder, const OutputFile *log);

#endif
