#include <elf.h>

#include "cli/binaries.h"
#include "cli/flags.h"
#include "cli/heap.h"
#include "gfxmc/listing.h"

static gfxmc_names names_of(Words words) {
    return (gfxmc_names){words.items, words.count};
}

static void extract_bundles(Job *job, OpenBinary *binary, const OutputFile *output) {
    const gfxmc_input *input = &binary->file.input;
    Buffer heading = {0};
    if (gfxmc_identify(input) == GFXMC_FILE_HOST_ELF && input->size >= sizeof(Elf64_Ehdr) &&
        load_little((const char *)input->data + offsetof(Elf64_Ehdr, e_machine), 2) == EM_X86_64)
        buffer_format(job, &heading, "\n%s:\tfile format elf64-x86-64\n", input->name);
    buffer_flush(job, &heading, &output->writer);
    extract_code_objects(job, binary, NULL, output);
}

static void run_objdump(Job *job, const Arguments *arguments) {
    put_heap_in_huge_pages(job, (size_t)32 * HUGE_PAGE);
    gfxmc_listing_options options = {.stop_address = UINT64_MAX};
    Words sections = {0}, symbols = {0}, features = {0};
    const char *processor = NULL;
    uint64_t threads = 0;
    bool offloading = false;
    const Flag flags[] = {
        {"d disassemble", NULL, "list the code", .on = &options.code},
        {"D disassemble-all", NULL, "list every section as code", .on = &options.all_sections},
        {"disassemble-symbols", "A,B", "list only the code at these symbols", .list = &symbols},
        {"r reloc", NULL, "list relocations; with -d, under their instructions", .on = &options.relocations},
        {"R dynamic-reloc", NULL, "list the loader's relocations", .on = &options.dynamic_relocations},
        {"t syms", NULL, "list the symbol table", .on = &options.symbols},
        {"T dynamic-syms", NULL, "list the dynamic symbols", .on = &options.dynamic_symbols},
        {"h section-headers headers", NULL, "list the sections", .on = &options.section_headers},
        {"s full-contents", NULL, "list each section's bytes", .on = &options.contents},
        {"j section", "NAME", "only this section; may be repeated", .joined = true, .list = &sections},
        {"C demangle", NULL, "demangle C++ names", .on = &options.demangle},
        {"no-demangle", .off = &options.demangle},
        {"z disassemble-zeroes", NULL, "do not skip runs of zeros", .on = &options.show_zeros},
        {"mcpu", "PROCESSOR", "read a code object as this; in a fat binary, list only this", .text = &processor},
        {"mattr", "+A,-B", "turn features on or off, such as +wavefrontsize64", .list = &features},
        {"symbolize-operands", NULL, "give each branch target a label", .on = &options.label_branches},
        {"show-all-symbols", NULL, "show every symbol at an address", .on = &options.show_all_symbols},
        {"no-leading-addr no-addresses", NULL, "leave addresses out of headings", .on = &options.no_leading_address},
        {"no-show-raw-insn", NULL, "accepted; as in LLVM, it changes nothing for this target", .on = NULL},
        {"start-address", "N", "begin here", .number = &options.start_address},
        {"stop-address", "N", "end here", .number = &options.stop_address},
        {"offloading", NULL, "write each bundled code object to a file beside the input", .on = &offloading},
        {"threads", "N", "use N threads (one for each core)", .number = &threads},
        {"triple arch-name arch", .value = "NAME"},
        {"w wide print-imm-hex no-print-imm-hex show-raw-insn", .value = NULL},
        {0}};
    Words inputs = parse_flags(job, arguments, flags);
    options.only_sections = names_of(sections);
    options.only_symbols = names_of(split_at_commas(job, symbols));
    options.features = names_of(split_at_commas(job, features));
    bool lists = options.code || options.all_sections || symbols.count || options.relocations || options.symbols ||
                 options.dynamic_relocations || options.dynamic_symbols || options.section_headers || options.contents;
    if (!lists && !offloading)
        job_fail(job, NULL, "say what to list, such as -d for the code; 'gfxmc objdump --help' lists the flags");
    if (!options.stop_address)
        job_fail(job, NULL, "the stop address must be above 0");
    if (!inputs.count)
        *ARRAY_ADD(job, &inputs) = "a.out";
    OutputFile *output = open_output(job, "-", false);
    for (size_t i = 0; i < inputs.count; i++) {
        OpenBinary *binary = open_binary(job, inputs.items[i], processor, threads, output);
        options.walk = binary->walk;
        if (offloading)
            extract_bundles(job, binary, output);
        if (lists)
            go_on_after(job, gfxmc_list(&binary->file.input, &options, &output->writer, &job->reporter));
        close_binary(binary);
    }
    finish_output(output);
}

const Command objdump_command = {
    .name = "objdump",
    .summary = "list a binary's code, sections and symbols, as llvm-objdump does",
    .usage = "[flags] FILE...",
    .examples = "gfxmc objdump -d kernel.hsaco\n"
                "gfxmc objdump -dr --symbolize-operands kernel.o\n"
                "gfxmc objdump -dC --mcpu=gfx942 librocrand.so\n",
    .tools = {"llvm-objdump", "objdump"},
    .run = run_objdump,
};
