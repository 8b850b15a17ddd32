#include "cli/source.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/files.h"

static bool try_path(Includes *includes, const char *folder, size_t folder_size, const char *name, gfxmc_input *out) {
    Job *job = includes->job;
    Buffer path = {0};
    buffer_format(job, &path, "%.*s%s%s", (int)folder_size, folder,
                  folder_size && folder[folder_size - 1] != '/' ? "/" : "", name);
    struct stat status;
    if (stat(path.items, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    LoadedFile *file = NEW(job, LoadedFile, 1);
    int error = load_file(strcmp(path.items, "-") ? path.items : "./-", file);
    if (error) {
        job_say(job, GFXMC_ERROR, path.items, "cannot read the file: %s", strerror(error));
        return false;
    }
    job_defer(job, release_input, file);
    *ARRAY_ADD(job, &includes->opened) = path.items;
    *out = file->input;
    return true;
}

bool open_include(void *context, const char *name, const char *from, gfxmc_input *file) {
    Includes *includes = context;
    if (try_path(includes, "", 0, name, file))
        return true;
    if (*name == '/')
        return false;
    for (size_t i = 0; i < includes->folders.count; i++)
        if (try_path(includes, includes->folders.items[i], strlen(includes->folders.items[i]), name, file))
            return true;
    const char *slash = strrchr(from, '/');
    return slash && try_path(includes, from, (size_t)(slash + 1 - from), name, file);
}

static gfxmc_definition read_definition(Job *job, const char *text) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        job_fail(job, NULL, "--defsym needs NAME=NUMBER, not '%s'", text);
    bool negative = equals[1] == '-';
    const char *digits = equals + 1 + negative;
    bool binary = digits[0] == '0' && (digits[1] | 32) == 'b';
    char *end;
    errno = 0;
    uint64_t number = strtoull(binary ? digits + 2 : digits, &end, binary ? 2 : 0);
    if (*digits < '0' || *digits > '9' || *end || errno)
        job_fail(job, NULL, "--defsym needs a whole number of at most 64 bits after '=', not '%s'", equals + 1);
    return (gfxmc_definition){job_string(job, text, (size_t)(equals - text)), (int64_t)(negative ? -number : number)};
}

static bool print_message(void *context, const void *data, size_t size) {
    (void)context;
    return fwrite(data, 1, size, stdout) == size && fflush(stdout) == 0;
}

gfxmc_assemble_options source_options(Job *job, Words definitions, const char *directory) {
    gfxmc_definition *defined = NEW(job, gfxmc_definition, definitions.count);
    for (size_t i = 0; i < definitions.count; i++)
        defined[i] = read_definition(job, definitions.items[i]);
    return (gfxmc_assemble_options){.definitions = defined,
                                    .definition_count = definitions.count,
                                    .reporter = job->reporter,
                                    .padded = true,
                                    .directory = directory ? directory : getcwd(NEW(job, char, PATH_MAX), PATH_MAX),
                                    .producer = getenv("DEBUG_PRODUCER"),
                                    .messages = {print_message, NULL}};
}

void refuse_overwrite(Job *job, const char *input, const char *output) {
    struct stat read, written;
    if (strcmp(input, "-") != 0 && stat(output, &written) == 0 && S_ISREG(written.st_mode) && stat(input, &read) == 0 &&
        read.st_dev == written.st_dev && read.st_ino == written.st_ino)
        job_fail(job, output, "the output would replace this input");
}
