#include "gfxmc/info.h"

#include "cli/binaries.h"
#include "cli/flags.h"

static void run_info(Job *job, const Arguments *arguments) {
    gfxmc_info_options options = {0};
    const char *processor = NULL, *path = "-";
    uint64_t threads = 0;
    const Flag flags[] = {
        {"a args arguments", NULL, "list each kernel's arguments", .on = &options.arguments},
        {"json", NULL, "write one JSON document for each file", .on = &options.json},
        {"k kernel", "PATTERN", "only kernels whose name matches, such as '*gemm*'", .text = &options.kernel},
        {"mcpu", "PROCESSOR", "only code objects for this processor", .text = &processor},
        {"mangled no-demangle", NULL, "show C++ names as they are in the file", .on = &options.mangled},
        {"o output", "FILE", "write here, not to standard output", .text = &path},
        {"j threads", "N", "use N threads (one for each core)", .joined = true, .number = &threads},
        {0}};
    Words inputs = parse_flags(job, arguments, flags);
    if (!inputs.count)
        *ARRAY_ADD(job, &inputs) = "-";
    OutputFile *output = open_output(job, path, false);
    for (size_t i = 0; i < inputs.count; i++) {
        OpenBinary *binary = open_binary(job, inputs.items[i], processor, threads, output);
        options.walk = binary->walk;
        go_on_after(job, gfxmc_info(&binary->file.input, &options, &output->writer, &job->reporter));
        close_binary(binary);
    }
    finish_output(output);
}

const Command info_command = {
    .name = "info",
    .summary = "list the kernels in any binary, with their registers, memory and occupancy",
    .usage = "[flags] FILE...",
    .examples = "gfxmc info kernel.hsaco\n"
                "gfxmc info librocblas.so --mcpu gfx942 --kernel '*gemv*' --args\n"
                "gfxmc info app --json\n",
    .run = run_info,
};
