/* The kernels of a binary as tables or as JSON. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#include "container/walk.h"
#include "info/kernel_info.h"
#include "support/demangle.h"
#include "support/each.h"
#include "support/json.h"

typedef struct Report {
    const gfxmc_input *binary;
    gfxmc_info_options options;
    const gfxmc_writer *writer;
    atomic_bool has_match;
} Report;

/* ---- Tables ---- */

/* Names come from the file, and must not break the line or reach the terminal as control characters. */
static void add_visible(Job *job, Buffer *out, const char *text) {
    while (text && *text) {
        size_t size = 0;
        while ((uint8_t)text[size] >= ' ' && text[size] != 0x7f)
            size++;
        buffer_add(job, out, text, size);
        text += size;
        if (*text)
            buffer_format(job, out, "\\x%02x", *text++);
    }
}

static void add_heading(Job *job, Buffer *out, const gfxmc_code_object *found, const CodeObject *object) {
    char id[MAX_TARGET_ID];
    unsigned version = code_object_version(object->elf.identity);
    add_visible(job, out, found->file.name);
    buffer_format(job, out, ": %s, ", format_target_id(&object->target, id));
    if (version)
        buffer_format(job, out, "code object version %u, ", version);
    buffer_format(job, out, "%zu kernel%s\n", object->kernels.count, object->kernels.count == 1 ? "" : "s");
    if (object->kernels.count)
        buffer_add_text(job, out,
                        "  VGPRs AGPRs SGPRs    LDS Scratch  Spills Wave    Code Occupancy Limit           Kernel\n");
}

static void add_argument(Job *job, Buffer *out, const gfxmc_argument *argument) {
    buffer_format(job, out, "%10" PRIu64 " %5" PRIu64 "  ", argument->offset, argument->size);
    add_visible(job, out, argument->kind);
    const char *parts[] = {argument->address_space, argument->type, argument->name};
    for (size_t i = 0, count = 0; i < sizeof parts / sizeof *parts; i++)
        if (parts[i]) {
            buffer_add_text(job, out, count++ ? " " : ": ");
            add_visible(job, out, parts[i]);
        }
    buffer_add_text(job, out, "\n");
}

static void add_row(Job *job, Buffer *out, const gfxmc_kernel_info *info, bool mangled) {
    char spills[48] = "-";
    if (info->has_metadata)
        snprintf(spills, sizeof spills, "%" PRIu64 "/%" PRIu64, info->vgpr_spills, info->sgpr_spills);
    buffer_format(job, out,
                  "%7" PRIu64 " %5" PRIu64 " %5" PRIu64 " %6" PRIu64 " %7" PRIu64 "%c%7s %4u %7" PRIu64
                  " %6u/%-2u %-15s ",
                  info->vgprs, info->agprs, info->sgprs, info->lds, info->scratch, info->has_dynamic_stack ? '+' : ' ',
                  spills, info->wave_size, info->code_size, info->occupancy, info->max_occupancy,
                  info->limited_by ? info->limited_by : "-");
    add_visible(job, out, mangled ? info->name : info->demangled_name);
    buffer_add_text(job, out, info->argument_count ? "\n    Offset  Size  Argument\n" : "\n");
    for (size_t i = 0; i < info->argument_count; i++)
        add_argument(job, out, &info->arguments[i]);
}

/* ---- JSON ---- */

static void open_code_object(Json *json, const gfxmc_code_object *found, const CodeObject *object) {
    char id[MAX_TARGET_ID];
    json_open(json, NULL, '{');
    json_text(json, "name", found->file.name);
    json_text(json, "target", format_target_id(&object->target, id));
    json_text(json, "processor", object->target.processor->name);
    json_unsigned(json, "version", code_object_version(object->elf.identity));
    json_unsigned(json, "size", found->file.size);
    json_open(json, "kernels", '[');
}

static void add_arguments(Json *json, const gfxmc_kernel_info *info) {
    json_open(json, "arguments", '[');
    for (size_t i = 0; i < info->argument_count; i++) {
        const gfxmc_argument *argument = &info->arguments[i];
        json_open(json, NULL, '{');
        json_unsigned(json, "offset", argument->offset);
        json_unsigned(json, "size", argument->size);
        json_text(json, "kind", argument->kind);
        json_text(json, "address_space", argument->address_space);
        json_text(json, "type", argument->type);
        json_text(json, "name", argument->name);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_kernel(Json *json, const gfxmc_kernel_info *info, bool with_arguments) {
    json_open(json, NULL, '{');
    json_text(json, "name", info->name);
    json_text(json, "demangled_name", info->demangled_name);
    json_unsigned(json, "vgprs", info->vgprs);
    json_unsigned(json, "agprs", info->agprs);
    json_unsigned(json, "sgprs", info->sgprs);
    json_unsigned(json, "lds", info->lds);
    json_unsigned(json, "scratch", info->scratch);
    json_bool(json, "has_dynamic_stack", info->has_dynamic_stack);
    json_bool(json, "has_metadata", info->has_metadata);
    json_unsigned(json, "vgpr_spills", info->vgpr_spills);
    json_unsigned(json, "sgpr_spills", info->sgpr_spills);
    json_unsigned(json, "wave_size", info->wave_size);
    json_unsigned(json, "workgroup_size", info->workgroup_size);
    json_unsigned(json, "code_size", info->code_size);
    json_unsigned(json, "kernarg_size", info->kernarg_size);
    json_unsigned(json, "occupancy", info->occupancy);
    json_unsigned(json, "max_occupancy", info->max_occupancy);
    json_text(json, "limited_by", info->limited_by);
    if (with_arguments)
        add_arguments(json, info);
    json_close(json, '}');
}

/* ---- The walk ---- */

/* The first code object opens the document, so that a file without one gives no output at all. */
static void report_code_object(Job *job, void *context, const gfxmc_code_object *found, Output *out) {
    Report *report = context;
    const gfxmc_info_options *options = &report->options;
    Survey survey = begin_survey(job, &found->file);
    Json json = {job, &out->text, .depth = found->index ? 2 : 0, .follows_value = found->index};
    if (options->json && !found->index) {
        json_open(&json, NULL, '{');
        json_text(&json, "file", report->binary->name);
        json_open(&json, "code_objects", '[');
    }
    bool has_heading = options->json || !options->kernel;
    if (has_heading)
        options->json ? open_code_object(&json, found, &survey.object)
                      : add_heading(job, &out->text, found, &survey.object);
    EACH (kernel, survey.object.kernels) {
        if (options->kernel && !name_matches(job, &survey.name, options->kernel, kernel->name))
            continue;
        gfxmc_kernel_info info = survey_kernel(job, &survey, kernel, options->arguments);
        if (!has_heading)
            add_heading(job, &out->text, found, &survey.object);
        report->has_match = has_heading = true;
        if (options->json)
            add_kernel(&json, &info, options->arguments);
        else
            add_row(job, &out->text, &info, options->mangled);
        output_drain(job, out);
    }
    if (options->json) {
        json_close(&json, ']');
        json_close(&json, '}');
    }
}

static void report_binary(Job *job, void *argument) {
    Report *report = argument;
    walk_binary(job, report->binary, &report->options.walk, report->writer, report_code_object, report);
    if (report->options.json && !job->errors) {
        Buffer end = {0};
        Json json = {job, &end, .depth = 2, .follows_value = true};
        json_close(&json, ']');
        json_close(&json, '}');
        buffer_flush(job, &end, report->writer);
    }
    if (report->options.kernel && !report->has_match && !job->errors)
        job_fail(job, report->binary->name,
                 "no kernel matches '%s'; a pattern such as '*gemm*' must match a whole name", report->options.kernel);
}

gfxmc_status gfxmc_info(const gfxmc_input *binary, const gfxmc_info_options *options, const gfxmc_writer *writer,
                        const gfxmc_reporter *reporter) {
    Report report = {.binary = binary, .writer = writer};
    report.options = options ? *options : report.options;
    return job_run(reporter, report_binary, &report);
}
