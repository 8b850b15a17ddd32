/* gfxmc_build makes every sampled instruction again from its operands, and refuses what the assembler refuses. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sampler.h"

typedef struct Trial {
    gfxmc_target target;
    Random random;
    size_t built, failures;
} Trial;

static gfxmc_opcode first_word(const char *text) {
    char word[64] = {0};
    return gfxmc_find_opcode(memcpy(word, text, strcspn(text, " ")));
}

static size_t second_destination(const gfxmc_operand *operands, size_t count) {
    size_t index = 1;
    while (index < count && strcmp(operands[index].name, "dst") != 0)
        index++;
    return index;
}

static bool rebuild(const gfxmc_target *target, const gfxmc_instruction *sample, const char *text,
                    gfxmc_instruction *out, gfxmc_error *error) {
    gfxmc_operand operands[GFXMC_MAX_OPERANDS];
    size_t count = gfxmc_operands(target, sample, operands);
    const char *second = strstr(text, ":: ");
    return second ? gfxmc_build_dual(target, first_word(text), first_word(second + 3), operands,
                                     second_destination(operands, count), count, out, error)
                  : gfxmc_build(target, first_word(text), operands, count, out, error);
}

/* A small 64-bit integer has the same value in a literal of either size, and the builder takes the shorter. */
static bool only_narrows_literal(const gfxmc_instruction *sample, const gfxmc_instruction *built) {
    size_t last = built->size / 4U - 1;
    return built->form == sample->form && built->size + 4 == sample->size && !sample->words[last + 1] &&
           built->words[last] == sample->words[last];
}

static void try_form(void *context, unsigned form) {
    Trial *trial = context;
    gfxmc_instruction sample, built;
    for (int i = 0; i < 4 && sample_form(&trial->target, form, &trial->random, &sample); i++, trial->built++) {
        char text[GFXMC_MAX_TEXT], again[GFXMC_MAX_TEXT] = "";
        gfxmc_error error;
        gfxmc_print(&trial->target, &sample, NULL, text);
        bool ok = rebuild(&trial->target, &sample, text, &built, &error);
        if (ok && ((built.size == sample.size && memcmp(built.words, sample.words, built.size) == 0) ||
                   only_narrows_literal(&sample, &built)))
            continue;
        if (ok)
            gfxmc_print(&trial->target, &built, NULL, again);
        if (trial->failures++ < 6)
            printf("%s: %s\n    %s%s\n", trial->target.processor->name, text, again, error.message);
    }
}

static bool is_refused(const char *mnemonic, const gfxmc_operand *operands, size_t count, size_t offset,
                       const char *words) {
    gfxmc_target target = target_named("gfx90a");
    gfxmc_instruction unused;
    gfxmc_error error;
    bool as_expected = !gfxmc_build(&target, gfxmc_find_opcode(mnemonic), operands, count, &unused, &error) &&
                       error.offset == offset && strstr(error.message, words);
    if (!as_expected)
        printf("%s: wanted '%s' at %zu, got '%s' at %zu\n", mnemonic, words, offset, error.message, error.offset);
    return as_expected;
}

static size_t check_refusals(void) {
    const gfxmc_operand v1 = {.value = 1, .kind = GFXMC_VGPR, .count = 1},
                        s1 = {.value = 1, .kind = GFXMC_SGPR, .count = 1},
                        s2 = {.value = 2, .kind = GFXMC_SGPR, .count = 1},
                        odd = {.value = 1, .kind = GFXMC_VGPR, .count = 2},
                        v300 = {.value = 300, .kind = GFXMC_VGPR, .count = 1},
                        glc = {.name = "glc", .value = 1, .kind = GFXMC_MODIFIER, .count = 0};
    return !is_refused("v_add_f32", (gfxmc_operand[]){v1, s1, s2}, 3, 2, "constant bus") +
           !is_refused("v_add_f32", (gfxmc_operand[]){v1, v1}, 2, 2, "too few operands") +
           !is_refused("v_add_f32", (gfxmc_operand[]){v1, v1, v1, glc}, 4, 3, "takes no glc") +
           !is_refused("v_mov_b32", (gfxmc_operand[]){v1, v300}, 2, 1, "0 to 255") +
           !is_refused("v_sqrt_f64", (gfxmc_operand[]){odd, odd}, 2, 0, "aligned") +
           !is_refused("global_load_b32", NULL, 0, 0, "write global_load_dword") +
           !is_refused("s_mov_b32_e64", (gfxmc_operand[]){s1, s2}, 2, 2, "no _e64 form") +
           !is_refused("v_nonsense", NULL, 0, 0, "no opcode") + 0U;
}

int main(void) {
    static const char *const configs[] = {"gfx600",
                                          "gfx803",
                                          "gfx90a",
                                          "gfx950",
                                          "gfx1030",
                                          "gfx1100",
                                          "gfx1201,+wavefrontsize64",
                                          "gfx1250,+real-true16"};
    size_t failures = check_refusals();
    for (size_t i = 0; i < sizeof configs / sizeof *configs; i++) {
        Trial trial = {target_named(configs[i]), .random = {i + 1}};
        each_form(&trial.target, try_form, &trial);
        printf("%s: %zu of %zu built again\n", configs[i], trial.built - trial.failures, trial.built);
        failures += trial.failures + (trial.built < 1000);
    }
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
