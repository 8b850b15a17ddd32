#include "check/findings.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>

#include "support/json.h"

/* ---- Records ---- */

enum { TEXT_FILE, TEXT_KERNEL, TEXT_MESSAGE, TEXT_NOTE, TEXT_FIX, TEXT_STEP, TEXT_CAUSE, TEXT_COUNT };

/* Its texts follow it, each with a terminator. */
typedef struct Record {
    uint64_t start, offset, cause; /* in the section: the routine, the fault and the note */
    uint32_t section, rule;
} Record;

void write_records(const Checker *checker, const bool allowed[CHECK_COUNT], Output *out) {
    const Extent *extent = checker->extent;
    const Routine *routine = &checker->routine;
    const char *file = checker->object->elf.input.name, *text = checker->text.items;
    EACH (fault, checker->faults) {
        if (allowed[fault->rule])
            continue;
        char step[GFXMC_MAX_TEXT] = "", cause[GFXMC_MAX_TEXT] = "";
        Record record = {.start = extent->start, .section = extent->section, .rule = fault->rule};
        if (fault->step == NOWHERE) {
            const ElfSymbol *descriptor = extent->kernel->descriptor_symbol;
            record.section = descriptor->section;
            record.start = record.offset = descriptor->value;
        } else {
            record.offset = extent->start + routine->sites.items[fault->step].offset;
            print_step(routine, fault->step, step);
        }
        if (fault->cause != NOWHERE) {
            record.cause = extent->start + routine->sites.items[fault->cause].offset;
            print_step(routine, fault->cause, cause);
        }
        const char *texts[TEXT_COUNT] = {
            file ? file : "", extent->name, text + fault->message, text + fault->note, text + fault->fix, step, cause};
        buffer_add(checker->job, &out->text, &record, sizeof record);
        for (int i = 0; i < TEXT_COUNT; i++)
            buffer_add(checker->job, &out->text, texts[i], strlen(texts[i]) + 1);
        output_drain(checker->job, out);
    }
}

/* ---- From a record to diagnostics ---- */

typedef struct Courier {
    Job *job;
    const gfxmc_check_options *options;
    Assembler *source;
    Record record;
    const char *texts[TEXT_COUNT];
    ARRAY(gfxmc_diagnostic) diagnostics;
    Buffer strings; /* the file and the message of each diagnostic */
    Buffer scratch, document;
    Json json;
    size_t counts[GFXMC_NOTE];
} Courier;

static void keep_diagnostic(void *context, const gfxmc_diagnostic *diagnostic) {
    Courier *courier = context;
    const char *file = diagnostic->file ? diagnostic->file : "";
    *ARRAY_ADD(courier->job, &courier->diagnostics) = *diagnostic;
    buffer_add(courier->job, &courier->strings, file, strlen(file) + 1);
    buffer_add(courier->job, &courier->strings, diagnostic->message, strlen(diagnostic->message) + 1);
}

/* In a binary, the instruction's text stands in for the line of source. */
static void say_at(Courier *courier, uint64_t offset, const char *instruction, gfxmc_severity severity,
                   const char *message) {
    Job *job = courier->job;
    if (courier->source) {
        gfxmc_reporter reporter = job->reporter;
        size_t errors = job->errors;
        job->reporter = (gfxmc_reporter){keep_diagnostic, courier};
        report_at_byte(courier->source, courier->record.section, offset, severity, message);
        job->reporter = reporter;
        job->errors = errors;
        return;
    }
    courier->scratch.count = 0;
    buffer_format(job, &courier->scratch, "%s:%s+0x%" PRIx64, courier->texts[TEXT_FILE], courier->texts[TEXT_KERNEL],
                  offset - courier->record.start);
    keep_diagnostic(courier, &(gfxmc_diagnostic){severity, message, courier->scratch.items, 0, 0,
                                                 *instruction ? instruction : NULL, strlen(instruction)});
}

/* A note at the place of the error, which need not show the line again. */
static void say_more(Courier *courier, const char *message) {
    gfxmc_diagnostic note = courier->diagnostics.items[0];
    courier->scratch.count = 0;
    buffer_add(courier->job, &courier->scratch, courier->strings.items, strlen(courier->strings.items) + 1);
    keep_diagnostic(courier,
                    &(gfxmc_diagnostic){GFXMC_NOTE, message, courier->scratch.items, note.line, note.column, NULL, 0});
}

static void say_fix(Courier *courier) {
    Buffer message = {0};
    buffer_add_text(courier->job, &message, "insert '");
    for (const char *at = courier->texts[TEXT_FIX]; *at; at++)
        buffer_add(courier->job, &message, *at == '\n' ? "' and '" : at, *at == '\n' ? strlen("' and '") : 1);
    buffer_format(courier->job, &message, "' before this instruction");
    say_more(courier, message.items);
    job_free(courier->job, message.items);
}

/* `check: allow NAME, NAME` in the line's comment; with no names it allows everything. */
static bool line_allows(Courier *courier, const gfxmc_diagnostic *diagnostic, const char *rule) {
    static const char marker[] = "check: allow", separators[] = ", \t\r";
    courier->scratch.count = 0;
    buffer_add(courier->job, &courier->scratch, diagnostic->source_line, diagnostic->source_line_size);
    buffer_fill(courier->job, &courier->scratch, 0, 1);
    char *names = strstr(courier->scratch.items, marker), *rest;
    if (!names || !strchr(separators, names[sizeof marker - 1]))
        return false;
    const char *name = strtok_r(names + sizeof marker - 1, separators, &rest);
    bool allows = !name;
    for (; name && !allows; name = strtok_r(NULL, separators, &rest))
        allows = fnmatch(name, rule, 0) == 0;
    return allows;
}

/* False if a comment silences the finding: on its line, or on that of a macro call that led there. */
static bool word_finding(Courier *courier, const gfxmc_rule *rule) {
    const char *const *texts = courier->texts;
    char message[2 * GFXMC_MAX_MESSAGE];
    courier->diagnostics.count = courier->strings.count = 0;
    snprintf(message, sizeof message, "%s [%s]", texts[TEXT_MESSAGE], rule->name);
    say_at(courier, courier->record.offset, texts[TEXT_STEP], rule->severity, message);
    EACH (diagnostic, courier->diagnostics)
        if (line_allows(courier, diagnostic, rule->name))
            return false;
    if (!courier->diagnostics.count) /* the assembler was told to drop warnings */
        return false;
    if (*texts[TEXT_CAUSE])
        say_at(courier, courier->record.cause, texts[TEXT_CAUSE], GFXMC_NOTE, texts[TEXT_NOTE]);
    else if (*texts[TEXT_NOTE])
        say_more(courier, texts[TEXT_NOTE]);
    if (*texts[TEXT_FIX])
        say_fix(courier);
    const char *strings = courier->strings.items;
    EACH (diagnostic, courier->diagnostics) {
        diagnostic->file = *strings ? strings : NULL;
        diagnostic->message = strings + strlen(strings) + 1;
        strings = diagnostic->message + strlen(diagnostic->message) + 1;
    }
    return true;
}

/* ---- Handing over ---- */

static void add_place(Json *json, const gfxmc_diagnostic *diagnostic) {
    json_text(json, "file", diagnostic->file);
    if (diagnostic->line) {
        json_unsigned(json, "line", diagnostic->line);
        json_unsigned(json, "column", diagnostic->column);
    }
    if (diagnostic->source_line)
        json_string(json, "text", diagnostic->source_line, diagnostic->source_line_size);
}

static void add_json(Courier *courier, const gfxmc_finding *finding) {
    Json *json = &courier->json;
    gfxmc_diagnostic first = finding->diagnostics[0];
    first.file = courier->source ? first.file : finding->file;
    json_open(json, NULL, '{');
    json_text(json, "rule", finding->rule);
    json_text(json, "severity", first.severity == GFXMC_ERROR ? "error" : "warning");
    json_text(json, "message", courier->texts[TEXT_MESSAGE]);
    add_place(json, &first);
    json_text(json, "kernel", finding->kernel);
    json_unsigned(json, "offset", finding->offset);
    json_text(json, "instruction", *courier->texts[TEXT_STEP] ? courier->texts[TEXT_STEP] : NULL);
    json_text(json, "fix", finding->fix);
    json_open(json, "notes", '[');
    for (size_t i = 1; i < finding->diagnostic_count; i++) {
        json_open(json, NULL, '{');
        json_text(json, "message", finding->diagnostics[i].message);
        add_place(json, &finding->diagnostics[i]);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
    if (courier->document.count >= OUTPUT_PIECE)
        buffer_flush(courier->job, &courier->document, &courier->options->json);
}

static void hand_over(Courier *courier, const gfxmc_rule *rule) {
    const gfxmc_check_options *options = courier->options;
    const char *const *texts = courier->texts;
    gfxmc_finding finding = {rule->name,
                             texts[TEXT_FILE],
                             texts[TEXT_KERNEL],
                             courier->record.offset - courier->record.start,
                             *texts[TEXT_FIX] ? texts[TEXT_FIX] : NULL,
                             courier->diagnostics.items,
                             courier->diagnostics.count};
    courier->counts[finding.diagnostics->severity]++;
    if (options->json.write)
        add_json(courier, &finding);
    if (options->visit && !options->visit(options->context, &finding))
        job_abandon(courier->job, GFXMC_STOPPED);
    if (options->visit || options->json.write)
        courier->job->errors += finding.diagnostics->severity == GFXMC_ERROR;
    else
        EACH (diagnostic, courier->diagnostics)
            job_report(courier->job, diagnostic);
}

void deliver_records(Job *job, const gfxmc_input *records, Assembler *source, const gfxmc_check_options *options) {
    Courier courier = {.job = job, .options = options, .source = source};
    Json *json = &courier.json;
    *json = (Json){.job = job, .out = &courier.document};
    json_open(json, NULL, '{');
    json_text(json, "file", records->name);
    json_open(json, "findings", '[');
    for (const char *at = records->data, *end = at + records->size; at < end;) {
        memcpy(&courier.record, at, sizeof(Record));
        at += sizeof(Record);
        for (int i = 0; i < TEXT_COUNT; at += strlen(at) + 1)
            courier.texts[i++] = at;
        gfxmc_rule rule;
        gfxmc_rule_at(courier.record.rule, &rule);
        if (word_finding(&courier, &rule))
            hand_over(&courier, &rule);
    }
    json_close(json, ']');
    json_unsigned(json, "errors", courier.counts[GFXMC_ERROR]);
    json_unsigned(json, "warnings", courier.counts[GFXMC_WARNING]);
    json_close(json, '}');
    if (options->json.write)
        buffer_flush(job, &courier.document, &options->json);
}
