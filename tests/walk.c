/* Prints sample instructions for the comparisons with LLVM, as `text<TAB>hex`: walk CONFIG SEED SAMPLES_PER_FORM */
#include <stdio.h>
#include <stdlib.h>

#include "sampler.h"

typedef struct Walk {
    gfxmc_target target;
    Random random;
    long samples;
} Walk;

static void print_samples(void *context, unsigned form) {
    Walk *walk = context;
    gfxmc_instruction instruction;
    for (long i = 0; i < walk->samples && sample_form(&walk->target, form, &walk->random, &instruction); i++) {
        char text[GFXMC_MAX_TEXT];
        uint8_t bytes[GFXMC_MAX_SIZE];
        gfxmc_print(&walk->target, &instruction, NULL, text);
        printf("%s\t", text);
        for (size_t byte = 0, size = gfxmc_encode(&instruction, bytes); byte < size; byte++)
            printf("%02x", bytes[byte]);
        putchar('\n');
    }
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: walk CONFIG SEED SAMPLES_PER_FORM\n", stderr);
        return EXIT_FAILURE;
    }
    Walk walk = {target_named(argv[1]), {strtoull(argv[2], NULL, 10)}, strtol(argv[3], NULL, 10)};
    each_form(&walk.target, print_samples, &walk);
    return EXIT_SUCCESS;
}
