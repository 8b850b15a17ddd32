/* gfxmc_check: from source or a binary to its routines, side by side, and then to the findings in order. */
#define _GNU_SOURCE
#include <fnmatch.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "check/findings.h"
#include "container/walk.h"
#include "core/message.h"
#include "info/kernel_info.h"
#include "support/limits.h"

enum { BATCH_BYTES = 256 << 10 };

typedef struct Request {
    const gfxmc_input *input;
    gfxmc_check_options options;
    bool allowed[CHECK_COUNT];
    atomic_bool has_match;

    /* The records. Any thread may write them, so they cannot be in a job. */
    FILE *stream;
    char *records;
    size_t size, written;
    bool is_full;
} Request;

/* One code object. */
typedef struct Work {
    const Request *request;
    Survey survey;
    Extents extents;
    ARRAY(size_t) batches; /* the first extent of each task, and then their count */
} Work;

static void check_batch(Job *job, void *context, size_t index, Output *out) {
    const Work *work = context;
    Checker checker = {.job = job, .object = &work->survey.object};
    for (size_t i = work->batches.items[index]; i < work->batches.items[index + 1]; i++) {
        const Extent *extent = &work->extents.items[i];
        const char *symbol = extent->kernel ? extent->kernel->descriptor_symbol->name : "";
        const TableEntry *metadata = table_find(&work->survey.metadata, symbol, strlen(symbol));
        check_extent(&checker, extent, metadata ? metadata->value : NULL);
        write_records(&checker, work->request->allowed, out);
    }
}

static void check_survey(Job *job, Request *request, Survey survey, Output *out) {
    Work work = {.request = request, .survey = survey};
    work.extents = find_extents(job, &work.survey.object, request->options.kernel);
    uint64_t bytes = BATCH_BYTES;
    for (size_t i = 0; i < work.extents.count; i++) {
        if (bytes >= BATCH_BYTES) {
            *ARRAY_ADD(job, &work.batches) = i;
            bytes = 0;
        }
        bytes += work.extents.items[i].end - work.extents.items[i].start;
    }
    *ARRAY_ADD(job, &work.batches) = work.extents.count;
    if (!work.extents.count)
        return;
    request->has_match = true;
    run_in_order(job, out, work.batches.count - 1, check_batch, &work);
}

static void check_code_object(Job *job, void *request, const gfxmc_code_object *found, Output *out) {
    check_survey(job, request, begin_survey(job, &found->file), out);
}

/* Outside HSA a compiler names the target only on the last line, which is too late for the assembler. */
static void adopt_isa_name(Job *job, const gfxmc_input *input, gfxmc_assemble_options *options) {
    static const char directive[] = "\t.amd_amdgpu_isa \"";
    const char *start = input->size ? memmem(input->data, input->size, directive, strlen(directive)) : NULL;
    if (!start || options->triple)
        return;
    start += strlen(directive);
    const char *quote = memchr(start, '"', input->size - (size_t)(start - (const char *)input->data));
    char *triple = job_string(job, start, quote ? (size_t)(quote - start) : 0), *dash = strstr(triple, "-gfx");
    gfxmc_target *target = NEW(job, gfxmc_target, 1);
    if (!dash || !gfxmc_target_init(target, dash + 1, NULL))
        return;
    dash[dash > triple && dash[-1] == '-' ? -1 : 0] = 0; /* an empty environment is no part of the triple */
    options->triple = triple;
    options->target = options->target ? options->target : target;
}

/* The object's header cannot tell the modes that the source has chosen. */
static Assembler *check_source(Job *job, Request *request, const gfxmc_writer *writer) {
    gfxmc_input object;
    gfxmc_target target;
    gfxmc_assemble_options options = request->options.source ? *request->options.source : (gfxmc_assemble_options){0};
    adopt_isa_name(job, request->input, &options);
    Assembler *source = assemble_mapped(job, request->input, &options, &object, &target);
    if (!source)
        job_abandon(job, GFXMC_FAILED);
    Survey survey = begin_survey(job, &object);
    survey.object.target = target;
    if (!survey.object.kernels.count)
        survey.object.wave_size_outside_kernels = target.wave_size;
    check_survey(job, request, survey, &(Output){.writer = *writer, .threads = request->options.walk.threads});
    return source;
}

static void allow_rules(Job *job, Request *request, const char *pattern) {
    Suggestions suggestions = {.word = pattern, .size = strlen(pattern)};
    bool is_known = false;
    gfxmc_rule rule;
    for (size_t i = 0; gfxmc_rule_at(i, &rule); i++) {
        consider_name(&suggestions, rule.name);
        if (fnmatch(pattern, rule.name, 0) == 0)
            is_known = request->allowed[i] = true;
    }
    if (is_known)
        return;
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say_suggestions(&message, &suggestions);
    job_fail(job, NULL, "no rule is named '%.80s'%s", pattern, text);
}

static bool keep_records(void *context, const void *data, size_t size) {
    Request *request = context;
    request->is_full = (request->written += size) <= MAX_RECORDS && fwrite(data, 1, size, request->stream) != size;
    return request->written <= MAX_RECORDS && !request->is_full;
}

static void release_records(void *context) {
    Request *request = context;
    if (request->stream)
        fclose(request->stream);
    free(request->records);
}

static void check(Job *job, void *argument) {
    Request *request = argument;
    const gfxmc_check_options *options = &request->options;
    for (const char *const *pattern = options->allowed; pattern && *pattern; pattern++)
        allow_rules(job, request, *pattern);
    job_defer(job, release_records, request);
    if (!(request->stream = open_memstream(&request->records, &request->size)))
        job_abandon(job, GFXMC_NO_MEMORY);
    gfxmc_writer writer = {keep_records, request};
    Assembler *source = NULL;
    if (is_binary(request->input))
        walk_binary(job, request->input, &options->walk, &writer, check_code_object, request);
    else
        source = check_source(job, request, &writer);
    if (options->kernel && !request->has_match && !job->errors)
        job_fail(job, request->input->name, "no kernel or function matches '%s'", options->kernel);
    if (fflush(request->stream) != 0)
        job_abandon(job, GFXMC_NO_MEMORY);
    deliver_records(job, &(gfxmc_input){request->input->name, request->records, request->size}, source, options);
}

static void refuse_findings(Job *job, void *argument) {
    const Request *request = argument;
    job_fail(job, request->input->name, "there are too many findings: the limit is %d MiB of them", MAX_RECORDS >> 20);
}

gfxmc_status gfxmc_check(const gfxmc_input *input, const gfxmc_check_options *options, const gfxmc_reporter *reporter) {
    Request request = {.input = input};
    request.options = options ? *options : request.options;
    gfxmc_status status = job_run(reporter, check, &request);
    if (request.written > MAX_RECORDS)
        return job_run(reporter, refuse_findings, &request);
    return request.is_full ? GFXMC_NO_MEMORY : status;
}
