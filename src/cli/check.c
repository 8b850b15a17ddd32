#include "gfxmc/check.h"

#include <unistd.h>

#include "cli/binaries.h"
#include "cli/flags.h"
#include "cli/source.h"
#include "support/each.h"

static void list_rules(Job *job, OutputFile *output) {
    Buffer text = {0};
    gfxmc_rule rule;
    for (size_t i = 0; gfxmc_rule_at(i, &rule); i++)
        buffer_format(job, &text, "%-20s %-8s %s\n", rule.name, rule.severity == GFXMC_ERROR ? "error" : "warning",
                      rule.meaning);
    buffer_flush(job, &text, &output->writer);
    finish_output(output);
}

static const char *const *null_ended(Job *job, Words lists) {
    Words words = split_at_commas(job, lists);
    *ARRAY_ADD(job, &words) = NULL;
    return words.items;
}

static void run_check(Job *job, const Arguments *arguments) {
    gfxmc_check_options options = {0};
    const char *processor = NULL, *triple = NULL;
    Words attributes = {0}, definitions = {0}, allowed = {0};
    Includes includes = {.job = job};
    uint64_t threads = 0, version = 0;
    bool json = false, lists_rules = false, wave64 = false;
    const Flag flags[] = {
        {"mcpu offload-arch", "GPU", "the processor of source; in a binary, only code for this one",
         .text = &processor},
        {"mattr", "LIST", "features of source to turn on or off, such as -xnack", .list = &attributes},
        {"mwavefrontsize64", NULL, "the source is for waves of 64 lanes", .on = &wave64},
        {"triple target", "TRIPLE", "the triple of source (amdgcn-amd-amdhsa)", .text = &triple},
        {"mcode-object-version amdhsa-code-object-version", "N", "4, 5 or 6", .number = &version},
        {"I", "DIR", "look for included files here", .joined = true, .list = &includes.folders},
        {"defsym", "NAME=NUMBER", "define a symbol", .list = &definitions},
        {"k kernel", "PATTERN", "only the functions that match, such as '*gemm*'", .text = &options.kernel},
        {"allow", "RULES", "silence these rules, given by names or patterns", .list = &allowed},
        {"Wno-", "RULE", "the same", .joined = true, .list = &allowed},
        {"rules list-rules", NULL, "list the rules", .on = &lists_rules},
        {"json", NULL, "write one JSON document for each file to standard output", .on = &json},
        {"j threads", "N", "use N threads; all cores by default", .joined = true, .number = &threads},
        {0},
    };
    Words inputs = parse_flags(job, arguments, flags);
    OutputFile *output = open_output(job, "-", false);
    if (lists_rules) {
        list_rules(job, output);
        return;
    }
    if (!inputs.count && isatty(STDIN_FILENO))
        job_fail(job, NULL, "expected a file; 'gfxmc check --help' has examples");
    if (!inputs.count)
        *ARRAY_ADD(job, &inputs) = "-";
    if (wave64)
        *ARRAY_ADD(job, &attributes) = "+wavefrontsize64";

    gfxmc_assemble_options source = source_options(job, definitions, NULL);
    gfxmc_target target = processor ? target_from_flags(job, processor, (Words){0}) : (gfxmc_target){0};
    source.target = processor ? &target : NULL;
    source.features = null_ended(job, attributes);
    source.triple = triple;
    source.code_object_version = narrow_number(version);
    source.includer = (gfxmc_includer){open_include, &includes};
    source.messages = json ? (gfxmc_writer){0} : source.messages;
    options.source = &source;
    options.allowed = null_ended(job, allowed);
    options.json = json ? output->writer : options.json;
    EACH (path, inputs) {
        OpenBinary *binary = open_binary(job, *path, processor, threads, json ? output : NULL);
        options.walk = binary->walk;
        go_on_after(job, gfxmc_check(&binary->file.input, &options, &job->reporter));
        close_binary(binary);
    }
    finish_output(output);
}

const Command check_command = {
    .name = "check",
    .summary = "find missing waits, hazards and register overruns in source or any binary",
    .usage = "[flags] FILE...",
    .examples = "gfxmc check kernel.s\n"
                "gfxmc check -mcpu=gfx90a:xnack- -I include conv.s --allow 'mfma-*'\n"
                "gfxmc check librocblas.so --kernel '*gemv*' --json\n",
    .run = run_check,
};
