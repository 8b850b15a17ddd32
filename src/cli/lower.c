#include "gfxmc/lower.h"

#include "cli/files.h"
#include "cli/flags.h"
#include "cli/source.h"

static void run_lower(Job *job, const Arguments *arguments) {
    gfxmc_lower_options options = {0};
    const char *path = "-", *processor = NULL, *triple = "amdgcn", *type = "asm";
    Words attributes = {0}, requests = {0};
    const Flag flags[] = {
        {"mcpu", "GPU", "the processor, such as gfx942", .text = &processor},
        {"mtriple march", "TRIPLE", "amdgcn, with any vendor and system", .text = &triple},
        {"mattr", "+MODE,-MODE", "features to turn on or off", .list = &attributes},
        {"e", "REQUEST", "lower 'setreg hwreg(...), VALUE' or 'getreg SGPR, hwreg(...)'; may be repeated",
         .list = &requests},
        {"show-mc-encoding show-encoding", NULL, "add each instruction's bytes", .on = &options.show_encoding},
        {"o output", "FILE", "write here, not to standard output", .text = &path},
        {"filetype", "TYPE", .text = &type},
        /* These change nothing here. */
        {"verify-machineinstrs global-isel O0 O1 O2 O3", .value = NULL},
        {0}};
    Words inputs = parse_flags(job, arguments, flags);
    if (strncmp(triple, "amdgcn", 6) != 0 || (triple[6] && triple[6] != '-'))
        job_fail(job, NULL, "the only architecture is amdgcn, not '%s'", triple);
    if (strcmp(type, "asm") != 0)
        job_fail(job, NULL, "lower writes only assembly; 'gfxmc mc -filetype=obj' makes an object of it");
    if (requests.count && inputs.count)
        job_fail(job, NULL, "give a file or -e, not both");
    gfxmc_target target = target_from_flags(job, processor, attributes);
    Buffer lines = {0};
    for (size_t i = 0; i < requests.count; i++)
        buffer_format(job, &lines, "%s\n", requests.items[i]);
    options.requests = requests.count;
    gfxmc_input input = {"<request>", lines.items, lines.count};
    if (!requests.count) {
        input = read_input(job, single_input(job, inputs));
        refuse_overwrite(job, single_input(job, inputs), path);
    }
    OutputFile *output = open_output(job, path, false);
    require(job, gfxmc_lower(&input, &target, &options, &output->writer, &job->reporter));
    finish_output(output);
}

const Command lower_command = {
    .name = "lower",
    .summary = "turn reads and writes of hardware registers into the cheapest instructions",
    .usage = "[flags] [FILE.ll]",
    .examples = "gfxmc lower -mcpu=gfx1100 -e 'setreg hwreg(HW_REG_MODE, 0, 8), 0x55'\n"
                "gfxmc lower -mtriple=amdgcn -mcpu=gfx900 -show-mc-encoding modes.ll -o modes.s\n",
    .run = run_lower,
};
