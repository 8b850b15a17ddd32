#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

#include "cli/binaries.h"
#include "cli/flags.h"

enum { MAX_NAME_PART = 80 };

typedef struct Extraction {
    const char *folder; /* NULL to write beside the input, with llvm-objdump's names */
    const char *input;
    const OutputFile *log;
    const gfxmc_code_object *object;
    gfxmc_reporter reporter;
    gfxmc_status status;
} Extraction;

/* Text from the input keeps only harmless characters, so it cannot name another folder or a hidden file. */
static void add_name_part(Job *job, Buffer *path, const char *text, const char *also_kept) {
    for (size_t i = 0; text[i] && i < MAX_NAME_PART; i++)
        *ARRAY_ADD(job, path) =
            (char)(isalnum((unsigned char)text[i]) || (i && strchr(also_kept, text[i])) ? text[i] : '_');
}

static const char *last_component(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *choose_path(Job *job, const Extraction *extraction) {
    const gfxmc_code_object *object = extraction->object;
    Buffer path = {0};
    if (extraction->folder) {
        buffer_format(job, &path, "%s/", extraction->folder);
        add_name_part(job, &path, last_component(object->member ? object->member : extraction->input), ".+-");
        buffer_format(job, &path, ".%zu.", object->index);
        add_name_part(job, &path, object->target_id, "+-");
        buffer_add_text(job, &path, object->is_linked ? ".co" : ".o");
    } else {
        buffer_format(job, &path, "%s.%zu.", extraction->input, object->bundle);
        add_name_part(job, &path, object->bundle_id, ":+-");
    }
    *ARRAY_ADD(job, &path) = '\0';
    return path.items;
}

static void write_code_object(Job *job, void *argument) {
    const Extraction *extraction = argument;
    const char *path = choose_path(job, extraction);
    write_file(job, path, extraction->object->file.data, extraction->object->file.size, false);
    Buffer line = {0};
    buffer_format(job, &line, "%s%s\n", extraction->folder ? "" : "Extracting offload bundle: ", path);
    extraction->log->writer.write(extraction->log->writer.context, line.items, line.count);
}

/* In a job of its own, since a failure must not unwind through the library. */
static bool extract_one(void *context, const gfxmc_code_object *object) {
    Extraction *extraction = context;
    extraction->object = object;
    if (extraction->folder || object->bundle_id)
        extraction->status = job_run(&extraction->reporter, write_code_object, extraction);
    return extraction->status == GFXMC_OK;
}

static bool accept_any(void *context, const gfxmc_code_object *object) {
    (void)context, (void)object;
    return true;
}

static void make_folder(Job *job, const char *folder) {
    char *path = job_string(job, folder, strlen(folder));
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777); /* if this fails, so does the last step */
    }
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        job_fail(job, folder, "cannot make the folder: %s", strerror(errno));
}

void extract_code_objects(Job *job, OpenBinary *binary, const char *folder, const OutputFile *log) {
    const gfxmc_input *input = &binary->file.input;
    /* A first pass finds any damage before a file is written. */
    require(job, gfxmc_each_code_object(input, &binary->walk, accept_any, NULL, &job->reporter));
    binary->file.dropped = 0;
    if (folder)
        make_folder(job, folder);
    Extraction extraction = {folder, strcmp(input->name, "<stdin>") ? input->name : "stdin", log,
                             .reporter = job->reporter};
    gfxmc_status status = gfxmc_each_code_object(input, &binary->walk, extract_one, &extraction, NULL);
    require(job, status == GFXMC_STOPPED ? extraction.status : status);
}

static void run_extract(Job *job, const Arguments *arguments) {
    const char *folder = ".", *processor = NULL;
    const Flag flags[] = {{"o output", "DIR", "write into this folder, which is made if need be (.)", .text = &folder},
                          {"mcpu", "PROCESSOR", "only code objects for this processor", .text = &processor},
                          {0}};
    const char *input = single_input(job, parse_flags(job, arguments, flags));
    OutputFile *log = open_output(job, "-", false);
    extract_code_objects(job, open_binary(job, input, processor, 1, log), folder, log);
    finish_output(log);
}

const Command extract_command = {
    .name = "extract",
    .summary = "write each code object of a fat binary, bundle or archive to a file",
    .usage = "[flags] FILE",
    .examples = "gfxmc extract librocrand.so -o objects\n"
                "gfxmc extract app --mcpu gfx90a:xnack- -o objects\n",
    .run = run_extract,
};
