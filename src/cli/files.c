#define _GNU_SOURCE
#include "cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gfxmc/assemble.h"
#include "support/array.h"

enum { FIRST_READ = 16 << 10, DROP_STEP = 4 << 20 };

/* Mapping and unmapping a smaller file takes longer than reading it. */
enum { WORTH_MAPPING = 256 << 10 };

/* ---- Input ---- */

/* The file lies over a slightly longer run of zero pages, which supplies the padding. */
static int map_contents(int descriptor, size_t size, LoadedFile *file) {
    void *start = mmap(NULL, size + GFXMC_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return errno;
    file->input.data = start;
    file->input.size = size;
    file->mapped_size = size + GFXMC_PADDING;
    return mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED ? errno : 0;
}

static int read_contents(int descriptor, size_t first_read, LoadedFile *file) {
    char *data = NULL;
    for (size_t capacity = 0, *size = &file->input.size;;) {
        if (*size == capacity) {
            capacity = capacity ? capacity * 2 : first_read;
            if (!(data = realloc(data, capacity + GFXMC_PADDING)))
                return ENOMEM;
            file->input.data = data;
        }
        ssize_t count = read(descriptor, data + *size, capacity - *size);
        if (count < 0)
            return errno;
        if (count == 0) {
            memset(data + *size, 0, GFXMC_PADDING);
            return 0;
        }
        *size += (size_t)count;
    }
}

int load_file(const char *path, LoadedFile *file) {
    bool is_standard = strcmp(path, "-") == 0;
    *file = (LoadedFile){.input.name = is_standard ? "<stdin>" : path};
    int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0)
        return errno;
    size_t size = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    int error = size >= WORTH_MAPPING && (!is_standard || lseek(descriptor, 0, SEEK_CUR) == 0)
                    ? map_contents(descriptor, size, file)
                    : read_contents(descriptor, size ? size + 1 : FIRST_READ, file);
    if (!is_standard)
        close(descriptor);
    if (error)
        unload_file(file);
    return error;
}

void unload_file(LoadedFile *file) {
    if (file->mapped_size)
        munmap((void *)file->input.data, file->mapped_size);
    else
        free((void *)file->input.data);
    *file = (LoadedFile){.input.name = file->input.name};
}

void drop_pages_read(void *context, size_t done, size_t total) {
    (void)total;
    LoadedFile *file = context;
    size_t finished = done - done % DROP_STEP;
    if (file->mapped_size && finished > file->dropped) {
        madvise((char *)file->input.data + file->dropped, finished - file->dropped, MADV_DONTNEED);
        file->dropped = finished;
    }
}

void release_input(void *file) {
    unload_file(file);
}

LoadedFile *load_input(Job *job, const char *path) {
    LoadedFile *file = NEW(job, LoadedFile, 1);
    int error = load_file(path, file);
    if (error)
        job_fail(job, file->input.name, "cannot read the file: %s", strerror(error));
    job_defer(job, release_input, file);
    return file;
}

gfxmc_input read_input(Job *job, const char *path) {
    return load_input(job, path)->input;
}

/* ---- Output ---- */

/* For a larger write the file cache takes larger blocks of memory, which a virtual machine's host may have taken back.
 */
enum { LARGEST_WRITE = 128 << 10 };

/* The outputs that have a temporary file, for the signal handler. */
static OutputFile *volatile unfinished;

static void remove_unfinished_and_die(int signal_number) {
    for (const OutputFile *output = unfinished; output; output = output->next_unfinished)
        unlink(output->temporary);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void watch_for_signals(void) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (signal(fatal[i], remove_unfinished_and_die) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static void forget_temporary(OutputFile *output) {
    OutputFile *volatile *link = &unfinished;
    while (*link != output)
        link = &(*link)->next_unfinished;
    *link = output->next_unfinished;
    output->temporary = NULL;
}

static void discard_output(void *argument) {
    OutputFile *output = argument;
    if (output->descriptor > STDERR_FILENO)
        close(output->descriptor);
    if (output->temporary) {
        unlink(output->temporary);
        forget_temporary(output);
    }
}

static void report_write_error(const OutputFile *output) {
    job_say(output->job, GFXMC_ERROR, output->path, "cannot write the file: %s", strerror(errno));
}

static bool write_output(void *context, const void *data, size_t size) {
    const OutputFile *output = context;
    for (const char *at = data; size;) {
        ssize_t count = write(output->descriptor, at, size < LARGEST_WRITE ? size : LARGEST_WRITE);
        if (count < 0) {
            if (errno != EPIPE)
                report_write_error(output);
            return false;
        }
        at += count;
        size -= (size_t)count;
    }
    return true;
}

static void create_temporary(OutputFile *output, mode_t mode) {
    const char *slash = strrchr(output->destination, '/');
    int folder_size = slash ? (int)(slash + 1 - output->destination) : 0;
    Buffer name = {0};
    watch_for_signals();
    for (unsigned attempt = 0; output->descriptor < 0 && (!attempt || errno == EEXIST); attempt++) {
        name.count = 0;
        buffer_format(output->job, &name, "%.*s.gfxmc-%d-%u", folder_size, output->destination, getpid(), attempt);
        output->descriptor = open(name.items, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    if (output->descriptor >= 0) {
        output->temporary = name.items;
        output->next_unfinished = unfinished;
        unfinished = output;
    }
}

static bool is_standard_output(const struct stat *file) {
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev && standard.st_ino == file->st_ino;
}

static void open_path(OutputFile *output, bool executable) {
    struct stat status;
    bool exists = lstat(output->path, &status) == 0;
    if (exists && S_ISLNK(status.st_mode) && (exists = stat(output->path, &status) == 0)) {
        if (is_standard_output(&status)) {
            output->descriptor = STDOUT_FILENO;
            return;
        }
        /* The link stays, and the file that it names is replaced. */
        const char *resolved = realpath(output->path, NEW(output->job, char, PATH_MAX));
        output->destination = resolved ? resolved : output->path;
    }
    output->replaces = exists;
    if (exists && !S_ISREG(status.st_mode))
        output->descriptor = open(output->path, O_WRONLY | O_CLOEXEC);
    else
        create_temporary(output, executable ? 0777 : 0666);
}

OutputFile *open_output(Job *job, const char *path, bool executable) {
    OutputFile *output = NEW(job, OutputFile, 1);
    *output = (OutputFile){{write_output, output}, .job = job, .path = path, .destination = path, .descriptor = -1};
    job_defer(job, discard_output, output);
    if (strcmp(path, "-") == 0) {
        output->path = "<stdout>";
        output->descriptor = STDOUT_FILENO;
    } else {
        open_path(output, executable);
    }
    if (output->descriptor < 0) {
        report_write_error(output);
        job_abandon(job, GFXMC_FAILED);
    }
    output->is_terminal = !output->temporary && isatty(output->descriptor);
    return output;
}

/* Renaming over a file makes ext4 write the new one to disk first, which takes longer than making it did. */
static bool put_in_place(const OutputFile *output) {
    if (output->replaces &&
        renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->destination, RENAME_EXCHANGE) == 0) {
        unlink(output->temporary);
        return true;
    }
    return rename(output->temporary, output->destination) == 0;
}

void finish_output(OutputFile *output) {
    if (!output->job->errors && output->temporary) {
        int descriptor = output->descriptor;
        output->descriptor = -1;
        if (close(descriptor) == 0 && put_in_place(output))
            forget_temporary(output);
        else
            report_write_error(output);
    }
    if (output->job->errors)
        job_abandon(output->job, GFXMC_FAILED);
}

void write_file(Job *job, const char *path, const void *data, size_t size, bool executable) {
    OutputFile *output = open_output(job, path, executable);
    if (!write_output(output, data, size))
        job_abandon(job, GFXMC_STOPPED);
    finish_output(output);
}
