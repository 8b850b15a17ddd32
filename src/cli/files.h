/* The command's input and output. The path "-" is standard input or output. */
#ifndef GFXMC_CLI_FILES_H
#define GFXMC_CLI_FILES_H

#include "support/job.h"

/* A file's read-only contents. GFXMC_PADDING zero bytes follow them. */
typedef struct LoadedFile {
    gfxmc_input input;
    size_t mapped_size; /* 0 if the contents are on the heap */
    size_t dropped;     /* by drop_pages_read */
} LoadedFile;

/* Returns 0 or an errno value. Any thread may call these two. */
int load_file(const char *path, LoadedFile *file);
void unload_file(LoadedFile *file);

/* A callback for progress, with the LoadedFile as its context. A page that is needed after all is simply read again. */
void drop_pages_read(void *context, size_t done, size_t total);

/* unload_file, for job_defer. */
void release_input(void *file);

/* Loads a file for as long as the job lasts, or ends the job with a message. */
LoadedFile *load_input(Job *job, const char *path);
gfxmc_input read_input(Job *job, const char *path);

/* A file that appears whole when it is finished, or not at all. Pipes and devices get each piece at once. */
typedef struct OutputFile {
    gfxmc_writer writer; /* does not buffer; reports its own errors, except a closed pipe */
    bool is_terminal;

    Job *job;
    const char *path, *destination;
    char *temporary; /* or NULL */
    bool replaces;
    int descriptor;
    struct OutputFile *next_unfinished;
} OutputFile;

OutputFile *open_output(Job *job, const char *path, bool executable);

/* Puts the file in its place, unless the job has had an error. */
void finish_output(OutputFile *output);

void write_file(Job *job, const char *path, const void *data, size_t size, bool executable);

#endif
