/* On every processor, the reference lists a mnemonic exactly when the assembler accepts some line that begins with it.
 */
#include <stdio.h>
#include <stdlib.h>

#include "core/view.h"
#include "gfxmc/isa.h"
#include "sampler.h"

enum { LISTING_SIZE = 1 << 19 };

typedef struct Survey {
    gfxmc_target target;
    Random random;
    char lines[FORM_COUNT][GFXMC_MAX_TEXT]; /* a valid line for each form, on the last processor that had it */
    char listing[LISTING_SIZE];
    size_t size;
    bool is_listed[MNEMONIC_SLOTS];
} Survey;

static void note_line(void *context, unsigned form) {
    Survey *survey = context;
    gfxmc_instruction sample;
    if (sample_form(&survey->target, form, &survey->random, &sample))
        gfxmc_print(&survey->target, &sample, NULL, survey->lines[form]);
}

static bool keep_listing(void *context, const void *data, size_t size) {
    Survey *survey = context;
    if (survey->size + size >= LISTING_SIZE)
        return false;
    ((char *)memcpy(survey->listing + survey->size, data, size))[size] = 0;
    survey->size += size;
    return true;
}

static bool read_listing(Survey *survey) {
    survey->size = 0;
    memset(survey->is_listed, 0, sizeof survey->is_listed);
    if (gfxmc_isa(&(gfxmc_isa_query){.target = &survey->target}, &(gfxmc_writer){keep_listing, survey}, NULL))
        return false;
    for (char *line = strtok(survey->listing, "\n"); line; line = strtok(NULL, "\n")) {
        line[strcspn(line, " ")] = 0;
        gfxmc_opcode opcode = gfxmc_find_opcode(line);
        if (!opcode)
            return false;
        survey->is_listed[(opcode & UINT16_MAX) - 1] = true;
    }
    return true;
}

/* The sampled line for the form, with this name. A second half gets a first. */
static bool accepts(const Survey *survey, const char *name, unsigned form) {
    char line[2 * GFXMC_MAX_TEXT];
    gfxmc_instruction unused;
    if (!(isa_layouts[isa_forms[form].layout].flags & LAYOUT_SECOND)) {
        snprintf(line, sizeof line, "%s%s", name, survey->lines[form] + strcspn(survey->lines[form], " "));
        return *survey->lines[form] && gfxmc_parse(&survey->target, line, &unused, NULL);
    }
    snprintf(line, sizeof line, "v_dual_mov_b32 v0, v0 :: %s v1, v1, v2", name);
    return gfxmc_parse(&survey->target, line, &unused, NULL);
}

/* The lines of this generation are tried first, then those of all others. */
static bool is_accepted(const Survey *survey, const Mnemonic *mnemonic) {
    for (unsigned i = 0; i < GENERATION_COUNT; i++) {
        unsigned generation = (generation_of(&survey->target) + i) % GENERATION_COUNT;
        for (const uint16_t *form = candidates_of(mnemonic, generation); *form; form++)
            if (accepts(survey, isa_text + mnemonic->name, *form))
                return true;
    }
    return false;
}

static size_t compare(Survey *survey) {
    size_t failures = !read_listing(survey);
    for (const Mnemonic *each = isa_mnemonics; each < isa_mnemonics + MNEMONIC_SLOTS; each++) {
        const char *name = isa_text + each->name;
        bool is_listed = survey->is_listed[each - isa_mnemonics];
        if (each->name &&
            (is_listed != is_accepted(survey, each) || is_listed != gfxmc_isa_has(&survey->target, name)) &&
            failures++ < 3)
            printf("%s: %s is %s\n", survey->target.processor->name, name,
                   is_listed ? "listed, but refused" : "accepted, but not listed");
    }
    return failures;
}

int main(void) {
    static Survey survey;
    size_t failures = 0;
    /* The first pass only gathers lines, so that old processors meet new instructions too. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; gfxmc_processor_at(i); i++) {
            survey.target = target_named(gfxmc_processor_at(i)->name);
            each_form(&survey.target, note_line, &survey);
            failures += pass ? compare(&survey) : 0;
        }
    }
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
