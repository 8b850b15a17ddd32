/* Times one kind of library call, for run.py:
 *
 *     gfxmc-timer WORK PROCESSOR RESULT INPUT...
 *
 * It repeats the work for a tenth of a second, prints the median of the seconds that it took, and leaves what it made
 * in the file RESULT. Work on instructions reads raw code, and is timed for one instruction. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "gfxmc/assemble.h"
#include "gfxmc/disassemble.h"
#include "gfxmc/listing.h"

enum { MOST_ROUNDS = 1000, FEWEST_ROUNDS = 3 };
static const double DURATION = 0.1;

/* One instruction as a compiler would hand it over. */
typedef struct Recipe {
    gfxmc_opcode opcodes[2]; /* the second only if it is dual */
    uint8_t first_count, count;
} Recipe;

typedef struct Bench {
    gfxmc_target target;
    gfxmc_input *inputs;
    size_t input_count;
    FILE *result; /* only in the first round, which is not timed */

    size_t instruction_count;
    gfxmc_instruction *instructions;
    Recipe *recipes;
    gfxmc_operand *operands;
    uint8_t *code;
} Bench;

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        err(1, "out of memory");
    return memory;
}

static gfxmc_input read_file(const char *path) {
    struct stat status;
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0 || fstat(descriptor, &status) < 0)
        err(1, "%s", path);
    void *data = allocate((size_t)status.st_size, 1);
    if (read(descriptor, data, (size_t)status.st_size) != status.st_size)
        err(1, "%s", path);
    close(descriptor);
    return (gfxmc_input){path, data, (size_t)status.st_size};
}

static bool keep(void *context, const void *data, size_t size) {
    const Bench *bench = context;
    return !bench->result || fwrite(data, 1, size, bench->result) == size;
}

static bool keep_bytes(Bench *bench, gfxmc_status status, gfxmc_bytes *bytes) {
    bool is_kept = status == GFXMC_OK && keep(bench, bytes->data, bytes->size);
    gfxmc_bytes_free(bytes);
    return is_kept;
}

/* ---- Whole files ---- */

static bool assemble_as(Bench *bench, gfxmc_output_kind kind) {
    gfxmc_bytes out = {0};
    gfxmc_assemble_options options = {.output = kind, .target = &bench->target};
    return keep_bytes(bench, gfxmc_assemble(bench->inputs, &options, &out), &out);
}

static bool make_object(Bench *bench) {
    return assemble_as(bench, GFXMC_OBJECT);
}

static bool make_code_object(Bench *bench) {
    return assemble_as(bench, GFXMC_CODE_OBJECT);
}

static bool link_objects(Bench *bench) {
    gfxmc_bytes out = {0};
    return keep_bytes(bench, gfxmc_link(bench->inputs, bench->input_count, NULL, NULL, &out), &out);
}

static bool list(Bench *bench) {
    return gfxmc_list(bench->inputs, NULL, &(gfxmc_writer){keep, bench}, NULL) == GFXMC_OK;
}

static bool disassemble(Bench *bench) {
    return gfxmc_disassemble(bench->inputs, NULL, &(gfxmc_writer){keep, bench}, NULL) == GFXMC_OK;
}

/* ---- Instructions. Each work's result is the code again. ---- */

static bool encode(Bench *bench) {
    uint8_t *end = bench->code;
    for (size_t i = 0; i < bench->instruction_count; i++)
        end += gfxmc_encode(&bench->instructions[i], end);
    return keep(bench, bench->code, (size_t)(end - bench->code));
}

static bool decode(Bench *bench) {
    const uint8_t *at = bench->inputs->data, *end = at + bench->inputs->size;
    gfxmc_instruction *instruction = bench->instructions;
    for (int size; at < end; at += size)
        if ((size = gfxmc_decode(&bench->target, at, (size_t)(end - at), instruction++)) < 0)
            return false;
    bench->instruction_count = (size_t)(instruction - bench->instructions);
    return !bench->result || encode(bench);
}

static bool build(Bench *bench) {
    uint8_t *end = bench->code;
    const gfxmc_operand *operands = bench->operands;
    for (const Recipe *recipe = bench->recipes; recipe < bench->recipes + bench->instruction_count; recipe++) {
        gfxmc_instruction built;
        if (recipe->opcodes[1]
                ? !gfxmc_build_dual(&bench->target, recipe->opcodes[0], recipe->opcodes[1], operands,
                                    recipe->first_count, recipe->count, &built, NULL)
                : !gfxmc_build(&bench->target, recipe->opcodes[0], operands, recipe->count, &built, NULL))
            return false;
        end += gfxmc_encode(&built, end);
        operands += recipe->count;
    }
    return keep(bench, bench->code, (size_t)(end - bench->code));
}

static void prepare_instructions(Bench *bench) {
    bench->instructions = allocate(bench->inputs->size / 4, sizeof *bench->instructions);
    bench->code = allocate(bench->inputs->size + GFXMC_MAX_SIZE, 1);
    if (!decode(bench))
        errx(1, "%s holds more than instructions", bench->inputs->name);
}

static gfxmc_opcode opcode_at(char *text) {
    text[strcspn(text, " ")] = 0;
    return gfxmc_find_opcode(text);
}

/* The text names the opcodes. A dual instruction's second half begins at its second result. */
static void prepare_recipes(Bench *bench) {
    prepare_instructions(bench);
    bench->recipes = allocate(bench->instruction_count, sizeof *bench->recipes);
    gfxmc_operand *next = bench->operands = allocate(bench->instruction_count * GFXMC_MAX_OPERANDS, sizeof *next);
    for (size_t i = 0; i < bench->instruction_count; i++) {
        Recipe *recipe = &bench->recipes[i];
        char text[GFXMC_MAX_TEXT];
        gfxmc_print(&bench->target, &bench->instructions[i], NULL, text);
        char *joint = strstr(text, " :: ");
        recipe->opcodes[0] = opcode_at(text);
        recipe->opcodes[1] = joint ? opcode_at(joint + strlen(" :: ")) : 0;
        gfxmc_operand all[GFXMC_MAX_OPERANDS];
        for (size_t j = 0, count = gfxmc_operands(&bench->target, &bench->instructions[i], all); j < count; j++) {
            if (all[j].flags & GFXMC_IMPLICIT)
                continue;
            if (all[j].flags & GFXMC_WRITE)
                recipe->first_count = recipe->count;
            next[recipe->count++] = all[j];
        }
        next += recipe->count;
    }
}

/* ---- Timing ---- */

typedef struct Work {
    const char *name;
    bool (*run)(Bench *bench);
    void (*prepare)(Bench *bench);
} Work;

static const Work *work_named(const char *name) {
    static const Work works[] = {{"object", make_object, NULL},
                                 {"code_object", make_code_object, NULL},
                                 {"link", link_objects, NULL},
                                 {"list", list, NULL},
                                 {"disassemble", disassemble, NULL},
                                 {"decode", decode, prepare_instructions},
                                 {"encode", encode, prepare_instructions},
                                 {"build", build, prepare_recipes}};
    for (size_t i = 0; i < sizeof works / sizeof *works; i++)
        if (strcmp(name, works[i].name) == 0)
            return &works[i];
    errx(1, "no work is named '%s'", name);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int compare_seconds(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_seconds(const Work *work, Bench *bench) {
    double seconds[MOST_ROUNDS], end = now() + DURATION;
    size_t rounds = 0;
    while (rounds < FEWEST_ROUNDS || (rounds < MOST_ROUNDS && now() < end)) {
        double start = now();
        work->run(bench);
        seconds[rounds++] = now() - start;
    }
    qsort(seconds, rounds, sizeof *seconds, compare_seconds);
    return seconds[rounds / 2];
}

int main(int count, char **words) {
    static Bench bench;
    if (count < 5 || !gfxmc_target_init(&bench.target, words[2], NULL))
        errx(1, "usage: gfxmc-timer WORK PROCESSOR RESULT INPUT...");
    const Work *work = work_named(words[1]);
    bench.inputs = allocate((size_t)count, sizeof *bench.inputs);
    for (int i = 4; i < count; i++)
        bench.inputs[bench.input_count++] = read_file(words[i]);
    if (work->prepare)
        work->prepare(&bench);
    if (!(bench.result = fopen(words[3], "wb")))
        err(1, "%s", words[3]);
    if (!work->run(&bench) || fclose(bench.result) != 0)
        errx(1, "%s failed on %s", work->name, bench.inputs->name);
    bench.result = NULL;
    printf("%.6e\n", median_seconds(work, &bench) / (work->prepare ? (double)bench.instruction_count : 1));
    return 0;
}
