/* gfxmc mc: llvm-mc's command line. */
#include <stdlib.h>

#include "cli/files.h"
#include "cli/flags.h"
#include "cli/heap.h"
#include "cli/source.h"
#include "gfxmc/hex.h"

/* Old scripts still pass the names that early releases of LLVM gave out and withdrew. */
static bool names_processor(const char *name) {
    static const char *const empty[] = {"", "generic", "generic-hsa", "gfx800", "gfx804", "gfx901", "gfx903"};
    for (size_t i = 0; name && i < sizeof empty / sizeof *empty; i++)
        if (strcmp(name, empty[i]) == 0)
            return false;
    return name != NULL;
}

static Words with_quirks(Job *job, Words attributes) {
    Words all = {0};
    for (size_t i = 0; i <= attributes.count; i++)
        *ARRAY_ADD(job, &all) = i ? attributes.items[i - 1] : "+llvm-quirks";
    return all;
}

/* Without a processor, llvm-mc takes the oldest instructions and marks the object for no processor. */
static gfxmc_target choose_target(Job *job, const char *processor, const char *triple, Words attributes) {
    static const gfxmc_processor none = {.name = "gfx000"};
    if (names_processor(processor))
        return target_from_flags(job, processor, attributes);
    gfxmc_target target = target_from_flags(job, strstr(triple, "-amdhsa") ? "gfx700" : "gfx600", attributes);
    target.processor = &none;
    return target;
}

static gfxmc_output_kind choose_output(Job *job, const char *type) {
    if (strcmp(type, "asm") != 0 && strcmp(type, "obj") != 0 && strcmp(type, "null") != 0)
        job_fail(job, NULL, "-filetype takes asm, obj or null, not '%s'", type);
    return strcmp(type, "obj") == 0 ? GFXMC_OBJECT : GFXMC_TEXT;
}

static bool discard(void *context, const void *data, size_t size) {
    (void)context, (void)data, (void)size;
    return true;
}

static void run_mc(Job *job, const Arguments *arguments) {
    const char *triple = NULL, *architecture = NULL, *processor = NULL, *type = "asm", *path = "-", *directory = NULL,
               *main_name = NULL;
    bool disassemble = false, digits = false, show_encoding = false, debug = false, no_warnings = false,
         fatal_warnings = false;
    /* A GCC that names no version was built with an LLVM whose default was 4, and cannot link its libraries with
     * anything else. Its driver sets this variable. */
    uint64_t code_object_version = getenv("COLLECT_GCC") ? 4 : 0, dwarf_version = 0;
    Words attributes = {0}, definitions = {0};
    Includes includes = {.job = job};
    const Flag flags[] = {
        {"triple", "TRIPLE", "the target triple (amdgcn-amd-amdhsa)", .text = &triple},
        {"arch", "NAME", "amdgcn: a triple with no operating system", .text = &architecture},
        {"mcpu", "NAME", "the processor, such as gfx942", .text = &processor},
        {"mattr", "LIST", "features to turn on or off, such as +wavefrontsize64,-xnack", .list = &attributes},
        {"filetype", "TYPE", "asm for text, obj for an object, or null (asm)", .text = &type},
        {"o", "FILE", "write here (standard output)", .text = &path},
        {"show-encoding", NULL, "add each instruction's bytes to the text", .on = &show_encoding},
        {"disassemble", NULL, "read bytes such as 0x00,0x00,0x81,0xbf, and print their instructions",
         .on = &disassemble},
        {"assemble", .off = &disassemble},
        {"hex", NULL, "with --disassemble, read bytes such as 000081bf", .on = &digits},
        {"I", "DIR", "look for included files here", .joined = true, .list = &includes.folders},
        {"defsym", "NAME=NUMBER", "define a symbol", .list = &definitions},
        {"amdhsa-code-object-version", "N", "4, 5 or 6 (6, or 4 when GCC calls)", .number = &code_object_version},
        {"g", NULL, "describe the source in DWARF", .on = &debug},
        {"dwarf-version", "N", "from 2 to 5 (4)", .number = &dwarf_version},
        {"fdebug-compilation-dir", "DIR", "the folder that DWARF records (the working folder)", .text = &directory},
        {"main-file-name", "NAME", "the name of the input in messages and DWARF", .text = &main_name},
        {"W no-warn", NULL, "give no warnings", .on = &no_warnings},
        {"fatal-warnings", NULL, "treat warnings as errors", .on = &fatal_warnings},
        /* These change nothing for this target. */
        {"position-independent no-deprecated-warn print-imm-hex", .value = NULL},
        {"asm-macro-max-nesting-depth", .value = "N"},
        {0}};
    const char *input = single_input(job, parse_flags(job, arguments, flags));
    if (architecture && strcmp(architecture, "amdgcn") != 0)
        job_fail(job, NULL, "the only architecture is amdgcn, not '%s'", architecture);
    triple = triple ? triple : architecture ? architecture : "amdgcn-amd-amdhsa";
    gfxmc_target target =
        choose_target(job, processor, triple, disassemble || show_encoding ? with_quirks(job, attributes) : attributes);
    gfxmc_assemble_options options = source_options(job, definitions, directory);
    options.output = choose_output(job, type);
    options.target = &target;
    options.triple = triple;
    options.code_object_version = narrow_number(code_object_version);
    options.dwarf_version = narrow_number(dwarf_version);
    options.includer = (gfxmc_includer){open_include, &includes};
    options.show_encoding = show_encoding;
    options.debug = debug;
    options.no_warnings = no_warnings;
    options.fatal_warnings = fatal_warnings;
    if (!names_processor(processor) && (processor || options.output == GFXMC_OBJECT) && !no_warnings)
        job_say(job, GFXMC_WARNING, NULL, "no processor is named by -mcpu%s%s, so no GPU will load the result",
                processor ? "=" : "", processor ? processor : "");
    if (disassemble && options.output == GFXMC_OBJECT)
        job_fail(job, NULL, "--disassemble writes text, not an object");

    prepare_heap_for_source(job, input);
    LoadedFile *file = load_input(job, input);
    gfxmc_input source = file->input;
    options.progress = drop_pages_read;
    options.context = file;
    source.name = main_name ? main_name : source.name;
    refuse_overwrite(job, input, path);
    OutputFile *output = open_output(job, path, false);
    const gfxmc_writer *writer = strcmp(type, "null") == 0 ? &(gfxmc_writer){discard, NULL} : &output->writer;
    require(job, disassemble ? gfxmc_list_hex(&source, digits ? GFXMC_HEX_DIGITS : GFXMC_HEX_NUMBERS, &target,
                                              show_encoding, &job->reporter, writer)
                             : gfxmc_assemble_to(&source, &options, writer));
    finish_output(output);
}

const Command mc_command = {
    .name = "mc",
    .summary = "assemble or disassemble with llvm-mc's flags",
    .usage = "[flags] [FILE]",
    .examples = "gfxmc mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj kernel.s -o kernel.o\n"
                "echo 'v_add_f32 v0, v1, v2' | gfxmc mc -mcpu=gfx1100 -show-encoding\n"
                "echo 0x00,0x00,0x81,0xbf | gfxmc mc -mcpu=gfx900 -disassemble\n",
    .tools = {"llvm-mc", "as"},
    .run = run_mc,
};
