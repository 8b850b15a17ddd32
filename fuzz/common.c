#include "common.h"

#include <stdio.h>

#include "gfxmc/listing.h"

enum { HEADER_SIZE = 2, MOST_CAPTURED = 1 << 20 };

/* A large allocation fails, which msgpack-c must survive for a count that the data cannot back, and `succeeded`
 * forbids. */
const char *__asan_default_options(void) { // NOLINT(bugprone-reserved-identifier)
    return "allocator_may_return_null=1:max_allocation_size_mb=256";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < HEADER_SIZE || !gfxmc_processor_at(data[0]))
        return -1;
    Trial trial = {.input = {"input", data + HEADER_SIZE, size - HEADER_SIZE}, .options = data[1]};
    REQUIRE(gfxmc_target_init(&trial.target, gfxmc_processor_at(data[0])->name, NULL));
    fuzz(&trial);
    return 0;
}

unsigned choose(Trial *trial, unsigned bits) {
    unsigned choice = trial->options & ((1U << bits) - 1);
    trial->options >>= bits;
    return choice;
}

void choose_modes(Trial *trial) {
    static const char *const modes[] = {"wavefrontsize64", "real-true16", "fill-unused-sources"};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (choose(trial, 1) && trial->target.processor->major >= 10)
            REQUIRE(gfxmc_target_set(&trial->target, modes[i], !gfxmc_target_has(&trial->target, modes[i])));
}

/* ---- Diagnostics ---- */

typedef struct Log {
    size_t counts[GFXMC_NOTE + 1];
    bool met_limit;
    char first_error[GFXMC_MAX_MESSAGE];
} Log;

static Log current, last;

static void log_diagnostic(void *context, const gfxmc_diagnostic *diagnostic) {
    (void)context;
    REQUIRE(strlen(diagnostic->message) && (!diagnostic->file || strlen(diagnostic->file) < MOST_CAPTURED));
    if (diagnostic->source_line) {
        REQUIRE(diagnostic->column <= diagnostic->source_line_size + 1);
        REQUIRE(!memchr(diagnostic->source_line, '\n', diagnostic->source_line_size));
    }
    if (!current.counts[diagnostic->severity]++ && diagnostic->severity == GFXMC_ERROR)
        snprintf(current.first_error, sizeof current.first_error, "line %zu: %s", diagnostic->line,
                 diagnostic->message);
    current.met_limit |= strstr(diagnostic->message, "the limit is") != NULL;
}

const gfxmc_reporter reporter = {log_diagnostic, NULL};

bool succeeded(gfxmc_status status) {
    last = current;
    current = (Log){0};
    REQUIRE(status != GFXMC_NO_MEMORY);
    REQUIRE(status == GFXMC_STOPPED || (status == GFXMC_FAILED) == (last.counts[GFXMC_ERROR] > 0));
    last.met_limit |= status == GFXMC_STOPPED;
    return status == GFXMC_OK;
}

bool warned(void) {
    return last.counts[GFXMC_WARNING];
}

bool met_limit(void) {
    return last.met_limit;
}

void property_fails(const char *file, int line, const char *property) {
    fprintf(stderr, "%s:%d: this does not hold: %s\n%s\n", file, line, property, last.first_error);
    abort();
}

/* ---- Output ---- */

static bool capture_more(void *context, const void *data, size_t size) {
    Capture *capture = context;
    if (capture->size + size > MOST_CAPTURED)
        return false;
    if (capture->size + size >= capture->capacity) {
        capture->capacity = capture->size * 2 + size + 1;
        char *grown = realloc(capture->data, capture->capacity);
        REQUIRE(grown);
        capture->data = grown;
    }
    memcpy(capture->data + capture->size, data, size);
    capture->data[capture->size += size] = '\0';
    return true;
}

gfxmc_writer capture_in(Capture *capture) {
    capture->size = 0;
    return (gfxmc_writer){capture_more, capture};
}

gfxmc_input captured(const Capture *capture) {
    return (gfxmc_input){"made", capture->size ? capture->data : "", capture->size};
}

/* ---- Properties ---- */

bool assembles(gfxmc_input source, gfxmc_assemble_options options, gfxmc_bytes *out) {
    options.reporter = reporter;
    bool is_made = succeeded(gfxmc_assemble(&source, &options, out));
    REQUIRE(is_made || !out->data);
    return is_made;
}

void require_exact_text(const gfxmc_target *target, const gfxmc_instruction *instruction) {
    char text[GFXMC_MAX_TEXT];
    size_t size = gfxmc_print(target, instruction, &(gfxmc_print_options){.exact = true}, text);
    REQUIRE(size == strlen(text));
    if (strncmp(text, ".long ", 6) == 0)
        return;
    gfxmc_instruction parsed;
    REQUIRE(gfxmc_parse(target, text, &parsed, NULL));
    REQUIRE(parsed.size == instruction->size && memcmp(parsed.words, instruction->words, parsed.size) == 0);
}

void require_readable(gfxmc_input object) {
    Capture text = {0};
    gfxmc_writer writer = capture_in(&text);
    gfxmc_listing_options tables = {.section_headers = true, .symbols = true, .relocations = true};
    REQUIRE(succeeded(gfxmc_list(&object, &tables, &writer, &reporter)) || met_limit());
    free(text.data);
}
