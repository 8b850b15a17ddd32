#include <unistd.h>

#include "cli/binaries.h"
#include "cli/flags.h"
#include "cli/heap.h"
#include "cli/report.h"
#include "gfxmc/disassemble.h"

static bool parse_colour(Job *job, const char *when, const OutputFile *output) {
    if (!*when || strcmp(when, "always") == 0)
        return true;
    if (strcmp(when, "never") != 0 && strcmp(when, "auto") != 0)
        job_fail(job, NULL, "--color takes always, never or auto, not '%s'", when);
    return *when == 'a' && wants_colour(output->is_terminal);
}

static void run_dis(Job *job, const Arguments *arguments) {
    put_heap_in_huge_pages(job, (size_t)32 * HUGE_PAGE);
    gfxmc_disassemble_options options = {0};
    const char *path = "-", *processor = NULL, *colour = "auto";
    Words attributes = {0};
    uint64_t threads = 0, object = 0;
    bool raw = false, hex = false;
    const Flag flags[] = {
        {"o output", "FILE", "write the source to FILE", .text = &path},
        {"k kernel", "PATTERN", "only the functions that match, and what they use", .text = &options.kernel},
        {"mcpu", "GPU", "only code objects for this processor; the processor of raw code", .text = &processor},
        {"object", "N", "only the Nth of those code objects, from 1", .number = &object},
        {"mattr", "+MODE,-MODE", "modes such as +wavefrontsize64 or +real-true16", .list = &attributes},
        {"portable", NULL, "write source that llvm-mc also assembles", .on = &options.portable},
        {"a addresses", NULL, "show each instruction's address", .on = &options.addresses},
        {"b bytes", NULL, "show each instruction's words", .on = &options.bytes},
        {"live", NULL, "show how many registers are live before each instruction", .on = &options.live},
        {"graph", NULL, "write each function's control-flow graph as Graphviz DOT", .on = &options.graph},
        {"raw", NULL, "the input is raw code, whatever it looks like", .on = &raw},
        {"hex", NULL, "the input is hexadecimal text", .on = &hex},
        {"color colour", "WHEN", "always, never or auto", .optional = true, .text = &colour},
        {"j threads", "N", "use N threads; all cores by default", .joined = true, .number = &threads},
        {0},
    };
    Words inputs = parse_flags(job, arguments, flags);
    if (!inputs.count && isatty(STDIN_FILENO) && !processor)
        job_fail(job, NULL, "expected a file; 'gfxmc dis --help' has examples");
    Words features = split_at_commas(job, attributes);
    *ARRAY_ADD(job, &features) = NULL;
    OutputFile *output = open_output(job, path, false);
    OpenBinary *binary = open_binary(job, single_input(job, inputs), processor, threads, output);
    options.input = hex ? GFXMC_INPUT_HEX : raw ? GFXMC_INPUT_RAW : GFXMC_INPUT_ANY;
    options.walk = binary->walk;
    options.features = features.items;
    options.object = object;
    options.colour = parse_colour(job, colour, output);
    require(job, gfxmc_disassemble(&binary->file.input, &options, &output->writer, &job->reporter));
    finish_output(output);
}

const Command dis_command = {
    .name = "dis",
    .summary = "disassemble a binary to source that assembles back to it",
    .usage = "[flags] [FILE]",
    .examples = "gfxmc dis kernel.hsaco -o kernel.s\n"
                "gfxmc dis librocrand.so -mcpu=gfx90a --kernel '*philox*' --addresses\n"
                "gfxmc dis kernel.hsaco --graph | dot -Tsvg > kernel.svg\n"
                "echo BF810000 | gfxmc dis -mcpu=gfx942\n",
    .run = run_dis,
};
