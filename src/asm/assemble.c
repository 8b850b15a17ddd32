/* The assembler's public calls, and the order of its steps. */
#include "asm/amdgpu.h"
#include "asm/directives.h"
#include "asm/dwarf.h"
#include "asm/finish.h"
#include "asm/input.h"
#include "asm/names.h"
#include "asm/source_map.h"
#include "asm/target.h"
#include "support/bytes.h"

enum {
    DEFAULT_CODE_OBJECT_VERSION = 6,
    DEFAULT_DWARF_VERSION = 4,
    MAX_COLLECTED = INT32_MAX,
    MEMORY_PER_SOURCE_BYTE = 16
};

enum { LARGE_SOURCE = 64 << 10, SOURCE_PER_CODE_BYTE = 7 };

static const gfxmc_assemble_options default_options;

static void begin(Assembler *as, File *source) {
    const gfxmc_assemble_options *options = as->options;
    as->epoch = 1;
    as->work_left = MAX_WORK;
    as->memory_left = MAX_MEMORY;
    as->code_object_version = options->code_object_version ? options->code_object_version : DEFAULT_CODE_OBJECT_VERSION;
    as->dwarf_version = options->dwarf_version ? options->dwarf_version : DEFAULT_DWARF_VERSION;
    if (as->code_object_version < 4 || as->code_object_version > 6)
        job_fail(as->job, NULL, "the code object version must be 4, 5 or 6, not %u", as->code_object_version);
    if (as->dwarf_version < 2 || as->dwarf_version > 5)
        job_fail(as->job, NULL, "the DWARF version must be from 2 to 5, not %u", as->dwarf_version);
    set_triple(as, span_of(options->triple ? options->triple : "amdgcn-amd-amdhsa"));

    begin_names(as, source->input.size);
    as->nameless = intern_name(as, SPAN(".L0 "));
    register_directives(as);
    switch_section(as, standard_section(as, ".text"));
    if (source->input.size > LARGE_SOURCE && !as->prints) /* spares the copies of growing, and costs nothing unused */
        (void)ARRAY_ROOM(as->job, &as->section->data, source->input.size / SOURCE_PER_CODE_BYTE);
    add_alignment(as, 4, (Gap){.pattern_size = 1, .nops = true});
    if (options->target)
        set_target(as, options->target);
    for (size_t i = 0; i < options->definition_count; i++) {
        const gfxmc_definition *definition = &options->definitions[i];
        assign_symbol(as, intern_name(as, span_of(definition->name)), constant(definition->value), NULL);
        if (as->prints)
            buffer_format(as->job, &as->text, "\t.set\t%s, %lld\n", definition->name, (long long)definition->value);
    }
    amdgpu_begin(as);
    enter_file(as, source);
    if (options->debug)
        begin_source_description(as);
}

static void finish_sections(Assembler *as) {
    as->row_pending = false;
    as->statement = as->at = NULL;
    job_free(as->job, as->recent_lines);
    as->recent_lines = NULL;
    begin_region(as, NULL);
    amdgpu_end(as);
    emit_call_counts(as);
    size_gaps(as);
    if (!as->job->errors && (as->lines || as->call_frames)) {
        emit_call_frames(as);
        emit_source_description(as);
        emit_line_table(as);
        size_gaps(as);
    }
    if (as->job->errors)
        return;
    bind_aliases(as);
    apply_patches(as);
    amdgpu_check(as);
    job_free(as->job, as->names.slots); /* no name is looked up from here on */
    job_free(as->job, as->regions.items);
    flatten_sections(as);
}

typedef struct Request {
    const gfxmc_input *source;
    const gfxmc_assemble_options *options;
    const gfxmc_writer *writer; /* or NULL, for `bytes` */
    gfxmc_bytes *bytes;
} Request;

typedef struct Collector {
    Job *job;
    Buffer bytes;
} Collector;

static bool collect(void *context, const void *data, size_t size) {
    Collector *collector = context;
    if (collector->bytes.count + size > MAX_COLLECTED)
        job_fail(collector->job, NULL, "the output is too large to hold in memory");
    buffer_add(collector->job, &collector->bytes, data, size);
    return true;
}

static void link_alone(Job *job, const Request *request, const Buffer *object) {
    gfxmc_input input = {request->source->name, object->items, object->count};
    gfxmc_bytes *linked = request->bytes ? request->bytes : job_bytes(job);
    gfxmc_status status = gfxmc_link(&input, 1, request->options->link, &job->reporter, linked);
    if (status != GFXMC_OK)
        job_abandon(job, status);
    if (request->writer)
        write_bytes(job, request->writer, linked->data, linked->size);
}

/* `as` has its job, options and writer. */
static void assemble(Assembler *as, const gfxmc_input *input) {
    Job *job = as->job;
    File *source = NEW(job, File, 1);
    source->input = *input;
    as->prints = as->options->output == GFXMC_TEXT;
    begin(as, source);
    read_statements(as);
    if (as->prints)
        buffer_flush(job, &as->text, &as->writer);
    else if (!job->errors)
        finish_sections(as);
    if (!job->errors && !as->prints)
        (as->options->output == GFXMC_RAW_CODE ? write_raw_code : write_object)(as, &as->writer);
}

Assembler *assemble_mapped(Job *job, const gfxmc_input *source, const gfxmc_assemble_options *options,
                           gfxmc_input *object, gfxmc_target *target) {
    Collector collector = {.job = job};
    gfxmc_assemble_options *own = NEW(job, gfxmc_assemble_options, 1);
    *own = options ? *options : default_options;
    own->output = GFXMC_OBJECT;
    Assembler *as = NEW(job, Assembler, 1);
    *as = (Assembler){.job = job, .options = own, .writer = {collect, &collector}, .maps_source = true};
    assemble(as, source);
    as->writer = (gfxmc_writer){0};
    if (job->errors)
        return NULL;
    *object = (gfxmc_input){source->name, collector.bytes.items, collector.bytes.count};
    *target = *require_target(as);
    return as;
}

static void run(Job *job, void *argument) {
    const Request *request = argument;
    gfxmc_output_kind kind = request->options->output;
    Collector collector = {.job = job};
    if (!request->options->padded) /* the command pads, and has its own heap */
        job_expect(job, MEMORY_PER_SOURCE_BYTE * request->source->size);
    Assembler *as = NEW(job, Assembler, 1);
    as->job = job;
    as->options = request->options;
    as->writer = request->writer && kind != GFXMC_CODE_OBJECT ? *request->writer : (gfxmc_writer){collect, &collector};
    assemble(as, request->source);
    if (job->errors)
        return;
    if (kind == GFXMC_CODE_OBJECT)
        link_alone(job, request, &collector.bytes);
    else if (request->bytes)
        *request->bytes = job_hand_over(job, collector.bytes.items, collector.bytes.count);
}

gfxmc_status gfxmc_assemble(const gfxmc_input *source, const gfxmc_assemble_options *options, gfxmc_bytes *out) {
    options = options ? options : &default_options;
    *out = (gfxmc_bytes){0};
    return job_run(&options->reporter, run, &(Request){source, options, NULL, out});
}

gfxmc_status gfxmc_assemble_to(const gfxmc_input *source, const gfxmc_assemble_options *options,
                               const gfxmc_writer *out) {
    options = options ? options : &default_options;
    return job_run(&options->reporter, run, &(Request){source, options, out, NULL});
}
