#include "gfxmc/isa.h"

#include "cli/files.h"
#include "cli/flags.h"

/* Operands or bytes, and so no name. */
static bool is_instruction(const char *word) {
    size_t size = strlen(word);
    return strpbrk(word, " \t,") || (size > 1 && strspn(word, "0123456789abcdefABCDEFx[]") == size);
}

static const char *join_words(Job *job, Words words) {
    Buffer text = {0};
    for (size_t i = 0; i < words.count; i++)
        buffer_format(job, &text, "%s%s", i ? " " : "", words.items[i]);
    if (!words.count) {
        gfxmc_input input = read_input(job, "-");
        return job_string(job, input.data, input.size);
    }
    return text.items;
}

static void run_isa(Job *job, const Arguments *arguments) {
    gfxmc_isa_query query = {0};
    const char *path = "-", *processor = NULL, *other = NULL;
    bool list = false, processors = false, features = false, explain = false;
    Words attributes = {0};
    const Flag flags[] = {
        {"mcpu", "GPU", "only what this processor has; alone, its instructions", .text = &processor},
        {"mattr", "+MODE,-MODE", "modes such as +wavefrontsize64 or +real-true16", .list = &attributes},
        {"not without", "GPU", "only what this processor lacks", .text = &other},
        {"l list", NULL, "one line for each instruction", .on = &list},
        {"processors", NULL, "the processors, with their features", .on = &processors},
        {"features", NULL, "the features, with their processors and instructions", .on = &features},
        {"e explain", NULL, "the bit fields of an instruction, given as text or in hexadecimal", .on = &explain},
        {"json", NULL, "write one JSON document", .on = &query.json},
        {"o output", "FILE", "write here, not to standard output", .text = &path},
        {0}};
    Words names = parse_flags(job, arguments, flags);
    for (size_t i = 0; i < names.count; i++)
        explain |= is_instruction(names.items[i]);
    if (list + processors + features + explain > 1)
        job_fail(job, NULL, "choose one of --list, --processors, --features and an instruction to explain");
    gfxmc_target target, without;
    if (processor || explain || attributes.count) {
        target = target_from_flags(job, processor, attributes);
        query.target = &target;
    }
    if (other) {
        without = target_from_flags(job, other, attributes);
        query.without = &without;
    }
    query.topic = list         ? GFXMC_ISA_LIST
                  : processors ? GFXMC_ISA_PROCESSORS
                  : features   ? GFXMC_ISA_FEATURES
                               : GFXMC_ISA_ANY;
    query.names = names.items;
    query.name_count = names.count;
    OutputFile *output = open_output(job, path, false);
    require(job, explain ? gfxmc_explain(&target, join_words(job, names), query.json, &output->writer, &job->reporter)
                         : gfxmc_isa(&query, &output->writer, &job->reporter));
    finish_output(output);
}

const Command isa_command = {
    .name = "isa",
    .summary = "look up instructions, encodings, processors and features",
    .usage = "[flags] [NAME... | INSTRUCTION | BYTES]",
    .examples = "gfxmc isa scratch_load_dwordx2\n"
                "gfxmc isa --list 'v_mfma*'\n"
                "gfxmc isa gfx942\n"
                "gfxmc isa -mcpu=gfx950 --not gfx942\n"
                "gfxmc isa -mcpu=gfx1100 'v_add_f32 v1, -v2, |v3| clamp'\n"
                "gfxmc isa -mcpu=gfx942 D1CB0001 04120702 --json\n",
    .run = run_isa,
};
