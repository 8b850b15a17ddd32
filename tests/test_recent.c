/* Whatever fits the pattern of a recent instruction has the text that the decoder and the printer give it. */
#include <stdio.h>
#include <stdlib.h>

#include "dis/recent.h"
#include "sampler.h"

enum { VARIANTS = 12, FAILURES_SHOWN = 20 };

typedef struct Trial {
    gfxmc_target target;
    Recent *recent;
    Random random;
    long rounds, tried, recalled, failed;
} Trial;

static size_t print_in_style(const Trial *trial, const gfxmc_instruction *instruction, char *text) {
    gfxmc_print_options options = {.exact = trial->recent->style == RECENT_EXACT};
    return gfxmc_print(&trial->target, instruction, &options, text);
}

/* As the disassemblers do, but a pattern's text is checked. */
static void try_bytes(Trial *trial, const uint8_t *bytes) {
    char text[GFXMC_MAX_TEXT] = "nothing", recalled[GFXMC_MAX_TEXT];
    gfxmc_instruction instruction;
    int size = gfxmc_decode(&trial->target, bytes, GFXMC_MAX_SIZE, &instruction);
    size_t length = size > 0 ? print_in_style(trial, &instruction, text) : 0;
    Known known = recall(trial->recent, bytes, bytes + GFXMC_MAX_SIZE);
    trial->tried++;
    if (!known.pattern || (known.pattern->rules && !keeps_rules(trial->recent, known.pattern, bytes))) {
        if (size > 0)
            remember(trial->recent, &instruction, text, length);
        return;
    }
    trial->recalled++;
    *emit_pattern(recalled, trial->recent, known.pattern, bytes) = 0;
    if ((size != (int)known.size || strcmp(text, recalled) != 0) && trial->failed++ < FAILURES_SHOWN)
        printf("%s: a pattern gives '%s' for '%s'\n", trial->target.processor->name, recalled, text);
}

/* Flips a bit, or fills a run of bits with zeros, ones or noise. */
static void vary(Random *random, uint8_t *bytes, unsigned size) {
    unsigned first = random_below(random, size * 8ULL), way = random_below(random, 6);
    unsigned end = first + 1 + (way < 3 ? random_below(random, 12) : 0);
    for (unsigned at = first; at < end && at < 8 * GFXMC_MAX_SIZE; at++) {
        unsigned old = bytes[at / 8] >> at % 8 & 1, bit = way < 2 ? way : way == 2 ? random_below(random, 2) : !old;
        bytes[at / 8] ^= (old ^ bit) << at % 8;
    }
}

static void try_form(void *context, unsigned form) {
    Trial *trial = context;
    gfxmc_instruction sample;
    for (long round = 0; round < trial->rounds && sample_form(&trial->target, form, &trial->random, &sample); round++) {
        uint8_t bytes[GFXMC_MAX_SIZE];
        for (unsigned i = 0; i < VARIANTS; i++) {
            if (i % 3 == 0)
                gfxmc_encode(&sample, bytes);
            if (i)
                vary(&trial->random, bytes, sample.size);
            try_bytes(trial, bytes);
        }
    }
}

static void try_targets(Job *job, void *context) {
    static const char *const configs[] = {
        "gfx700",  "gfx803,+llvm-quirks",  "gfx908",  "gfx950,+llvm-quirks", "gfx1030,+wavefrontsize64",
        "gfx1100", "gfx1201,+real-true16", "gfx1250", "gfx1251,+llvm-quirks"};
    Trial *trial = context;
    for (RecentStyle style = RECENT_PLAIN; style <= RECENT_EXACT; style++) {
        Recents *recents = make_recents(job, 1, style);
        for (size_t i = 0; i < sizeof configs / sizeof *configs; i++) {
            trial->target = target_named(configs[i]);
            trial->recent = recent_for(recents, 0, &trial->target);
            each_form(&trial->target, try_form, trial);
        }
    }
}

/* An argument asks for more samples of each form. */
int main(int count, char **words) {
    Trial trial = {.random = {2027}, .rounds = count > 1 ? strtol(words[1], NULL, 10) : 1};
    bool is_used = job_run(NULL, try_targets, &trial) == GFXMC_OK && trial.recalled > trial.tried / 10;
    printf("%ld passed, %ld failed\n", trial.recalled - trial.failed + is_used, trial.failed + !is_used);
    return trial.failed || !is_used ? EXIT_FAILURE : EXIT_SUCCESS;
}
