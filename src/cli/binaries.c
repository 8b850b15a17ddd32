#define _GNU_SOURCE
#include "cli/binaries.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/parallel.h"

unsigned thread_count(uint64_t wanted) {
    cpu_set_t cores;
    if (!wanted)
        wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
    return wanted < MAX_THREADS ? (unsigned)wanted : MAX_THREADS;
}

/* The cursor goes back to the start of the line, so that a diagnostic takes its place. */
static void draw_progress(OpenBinary *binary, size_t done, size_t total) {
    int percent = done < total ? (int)(100.0 * (double)done / (double)total) : -1;
    if (percent == binary->shown_percent)
        return;
    if (percent < 0)
        dprintf(STDERR_FILENO, "\33[K");
    else
        dprintf(STDERR_FILENO, "\33[K%d%% of %.0f MB\r", percent, (double)total / 1e6);
    binary->shown_percent = percent;
}

static void note_progress(void *context, size_t done, size_t total) {
    OpenBinary *binary = context;
    drop_pages_read(&binary->file, done, total);
    if (binary->shows_progress)
        draw_progress(binary, done, total);
}

void close_binary(OpenBinary *binary) {
    draw_progress(binary, 0, 0);
    unload_file(&binary->file);
}

static void release_binary(void *binary) {
    close_binary(binary);
}

OpenBinary *open_binary(Job *job, const char *path, const char *processor, uint64_t threads, const OutputFile *output) {
    OpenBinary *binary = NEW(job, OpenBinary, 1);
    *binary = (OpenBinary){.walk = {processor, thread_count(threads), note_progress, binary},
                           .shown_percent = -1,
                           .shows_progress = !(output && output->is_terminal) && isatty(STDERR_FILENO)};
    job_defer(job, release_binary, binary);
    int error = load_file(path, &binary->file);
    if (error)
        job_fail(job, binary->file.input.name, "cannot read the file: %s", strerror(error));
    return binary;
}
