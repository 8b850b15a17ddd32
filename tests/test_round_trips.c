/* Parsing, encoding, decoding and printing agree with each other: on every form of every processor, on those
 * encodings with bits flipped, and on random words. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sampler.h"

enum { SAMPLES_PER_FORM = 2, RANDOM_WORDS = 20000, FAILURES_SHOWN = 40 };

typedef struct Run {
    const char *config;
    gfxmc_target target;
    Random random;
    unsigned long checked, failed, decoded, as_words;
} Run;

static void expect(Run *run, bool holds, const char *what, const gfxmc_instruction *instruction, const char *text) {
    run->checked++;
    if (holds || run->failed++ >= FAILURES_SHOWN)
        return;
    printf("%s: %s: %s:", run->config, what, text);
    for (unsigned i = 0; i < instruction->size / 4U; i++)
        printf(" %08x", instruction->words[i]);
    putchar('\n');
}

static bool assembles_to(const Run *run, const char *text, const gfxmc_instruction *wanted) {
    gfxmc_instruction parsed;
    uint8_t ours[GFXMC_MAX_SIZE], theirs[GFXMC_MAX_SIZE];
    return gfxmc_parse(&run->target, text, &parsed, NULL) &&
           gfxmc_encode(&parsed, ours) == gfxmc_encode(wanted, theirs) && memcmp(ours, theirs, wanted->size) == 0;
}

/* Whatever decodes prints as text that assembles to the same bits, and is too short if it loses a byte. */
static void check_words(Run *run, const uint32_t *words) {
    gfxmc_instruction instruction, shorter;
    int size = gfxmc_decode_lenient(&run->target, words, GFXMC_MAX_SIZE, &instruction);
    if (size < 0)
        return;
    char text[GFXMC_MAX_TEXT];
    gfxmc_print(&run->target, &instruction, &(gfxmc_print_options){.exact = true}, text);
    bool is_words = strncmp(text, ".long ", 6) == 0;
    run->decoded++;
    run->as_words += is_words;
    expect(run, memcmp(instruction.words, words, (size_t)size) == 0, "decoding changed the bits", &instruction, text);
    expect(run, is_words || assembles_to(run, text, &instruction), "exact text gives other bits", &instruction, text);
    expect(run, gfxmc_decode_lenient(&run->target, words, (size_t)size - 1, &shorter) < size, "decodes past the end",
           &instruction, text);
    gfxmc_operand operands[GFXMC_MAX_OPERANDS];
    expect(run, gfxmc_operands(&run->target, &instruction, operands) < GFXMC_MAX_OPERANDS, "too many operands",
           &instruction, text);
}

static void check_form(void *context, unsigned form) {
    Run *run = context;
    for (int i = 0; i < SAMPLES_PER_FORM; i++) {
        gfxmc_instruction instruction = {.form = (uint16_t)form};
        char text[GFXMC_MAX_TEXT];
        if (!sample_form(&run->target, form, &run->random, &instruction)) {
            expect(run, false, "no valid instruction in a form of", &instruction,
                   gfxmc_mnemonic(&(gfxmc_instruction){.form = (uint16_t)form}));
            return;
        }
        gfxmc_print(&run->target, &instruction, NULL, text);
        expect(run, assembles_to(run, text, &instruction), "text gives other bits", &instruction, text);
        for (int flips = 0; flips < 2; flips++) {
            unsigned bit = random_below(&run->random, instruction.size * 8UL);
            instruction.words[bit / 32] ^= 1U << bit % 32;
            check_words(run, instruction.words);
        }
    }
}

static void check_target(Run *run, const char *processor, const char *modes) {
    char config[128];
    snprintf(config, sizeof config, "%s%s", processor, modes);
    run->config = config;
    run->target = target_named(config);
    each_form(&run->target, check_form, run);
    for (int i = 0; i < RANDOM_WORDS; i++) {
        uint32_t words[GFXMC_MAX_SIZE / 4];
        for (size_t word = 0; word < sizeof words / sizeof *words; word++)
            words[word] = random_below(&run->random, 1ULL << 32);
        check_words(run, words);
    }
    run->config = NULL;
}

/* Every operand is misaligned and extended, and every modifier is given. */
static void check_longest_text(Run *run) {
    enum { OVERSHOOT = 64 }; /* the printer copies more than it keeps */
    static const char line[] =
        "v_wmma_scale16_f32_16x16x128_f8f6f4 v[201:208], v[201:216], v[201:216], v[201:208], v[201:202], v[201:202] "
        "matrix_a_fmt:MATRIX_FMT_BF8 matrix_b_fmt:MATRIX_FMT_BF8 matrix_a_scale:MATRIX_SCALE_ROW1 "
        "matrix_b_scale:MATRIX_SCALE_ROW1 matrix_a_scale_fmt:MATRIX_SCALE_FMT_E4M3 "
        "matrix_b_scale_fmt:MATRIX_SCALE_FMT_E5M3 matrix_a_reuse matrix_b_reuse neg_lo:[0,0,1] neg_hi:[0,0,1] "
        "unchecked";
    run->config = "gfx1250,+llvm-quirks";
    run->target = target_named(run->config);
    gfxmc_instruction parsed = {0}, decoded;
    char text[2 * GFXMC_MAX_TEXT] = "";
    bool fits = gfxmc_parse(&run->target, line, &parsed, NULL) &&
                gfxmc_decode(&run->target, parsed.words, parsed.size, &decoded) > 0 &&
                gfxmc_print(&run->target, &decoded, &(gfxmc_print_options){.vgpr_msb = 0xff}, text) + OVERSHOOT <=
                    GFXMC_MAX_TEXT;
    expect(run, fits, "no room for", &parsed, text);
}

int main(void) {
    Run run = {.random = {2027}};
    check_longest_text(&run);
    const gfxmc_processor *processor;
    for (size_t i = 0; (processor = gfxmc_processor_at(i)); i++) {
        /* Neighbours differ in few forms, so they take turns at the modes. */
        static const char *const modes[] = {",+real-true16", ",-real-true16,+wavefrontsize64",
                                            ",-real-true16,+fill-unused-sources", ",+real-true16,+wavefrontsize64"};
        bool has_modes = processor->major >= 10, has_wave64 = processor->major < 12 || processor->minor < 5;
        check_target(&run, processor->name, has_modes ? modes[has_wave64 ? i % 4 : i % 2 * 2] : "");
    }
    printf("%lu words decoded, of which %lu have no text\n", run.decoded, run.as_words);
    bool mostly_text = run.as_words * 100 < run.decoded;
    printf("%lu passed, %lu failed\n", run.checked - run.failed + mostly_text, run.failed + !mostly_text);
    return run.failed || !mostly_text ? EXIT_FAILURE : EXIT_SUCCESS;
}
