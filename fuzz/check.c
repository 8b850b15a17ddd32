/* The checker and its views, on source, on binaries and on raw code. Its findings must not depend on whether it is
 * given a function's source or its object, and each fix that it offers must assemble. */
#include "gfxmc/check.h"
#include "common.h"

typedef struct Findings {
    const gfxmc_target *target; /* if it is known */
    gfxmc_writer writer;
} Findings;

static bool note_finding(void *context, const gfxmc_finding *finding) {
    Findings *findings = context;
    REQUIRE(finding->diagnostic_count && strlen(finding->diagnostics->message));
    for (size_t i = 0; i < finding->diagnostic_count; i++)
        reporter.report(reporter.context, &finding->diagnostics[i]);
    if (finding->fix && findings->target) {
        gfxmc_assemble_options options = {.output = GFXMC_RAW_CODE, .target = findings->target};
        gfxmc_bytes code;
        REQUIRE(gfxmc_assemble(&(gfxmc_input){"fix", finding->fix, strlen(finding->fix)}, &options, &code) == GFXMC_OK);
        gfxmc_bytes_free(&code);
    }
    const gfxmc_writer *writer = &findings->writer;
    return writer->write(writer->context, finding->rule, strlen(finding->rule)) &&
           writer->write(writer->context, &finding->offset, sizeof finding->offset);
}

static void check(gfxmc_input input, const gfxmc_assemble_options *source, const gfxmc_target *target, Capture *out) {
    Findings findings = {.target = target, .writer = capture_in(out)};
    gfxmc_check_options options = {.source = source, .visit = note_finding, .context = &findings};
    succeeded(gfxmc_check(&input, &options, &reporter));
}

static bool open_code(void *code, const char *name, const char *from, gfxmc_input *file) {
    (void)name, (void)from;
    *file = *(const gfxmc_input *)code;
    return true;
}

static void check_raw_code(Trial *trial, Capture *from_source) {
    static const char text[] = ".type f, @function\nf: .incbin \"code\"\n";
    gfxmc_input source = {"source", text, sizeof text - 1};
    gfxmc_assemble_options options = {
        .output = GFXMC_OBJECT, .target = &trial->target, .includer = {open_code, &trial->input}};
    gfxmc_bytes object;
    REQUIRE(assembles(source, options, &object));
    Capture from_object = {0};
    check(source, &options, &trial->target, from_source);
    check(input_of(object), NULL, &trial->target, &from_object);
    REQUIRE(same_bytes(captured(from_source), captured(&from_object)));
    gfxmc_bytes_free(&object);
    free(from_object.data);
}

void fuzz(Trial *trial) {
    enum { RAW_CODE, FINDINGS, JSON };
    Capture text = {0};
    gfxmc_writer writer = capture_in(&text);
    gfxmc_assemble_options source = {.target = &trial->target};
    unsigned way = choose(trial, 2);
    if (way == RAW_CODE) {
        check_raw_code(trial, &text);
    } else if (way == FINDINGS) {
        check(trial->input, &source, NULL, &text);
    } else if (way == JSON) {
        gfxmc_status status =
            gfxmc_check(&trial->input, &(gfxmc_check_options){.source = &source, .json = writer}, NULL);
        REQUIRE(status != GFXMC_NO_MEMORY);
    } else {
        gfxmc_disassemble_options options = {.walk.processor = trial->target.processor->name, .live = true};
        options.graph = choose(trial, 1);
        succeeded(gfxmc_disassemble(&trial->input, &options, &writer, &reporter));
    }
    free(text.data);
}
