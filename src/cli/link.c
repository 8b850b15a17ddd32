#include "cli/link.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/flags.h"
#include "cli/heap.h"
#include "support/bytes.h"

enum { MANY_INPUTS = 32, HEAP_STRETCH = 64 << 20 };

extern const Command link_command;

static void read_build_id_bytes(Job *job, const char *digits, gfxmc_link_options *options) {
    size_t size = strlen(digits) / 2;
    if (!size || strspn(digits, "0123456789abcdefABCDEF") != 2 * size || digits[2 * size])
        job_fail(job, NULL, "--build-id needs whole bytes after 0x, not '%s'", digits);
    uint8_t *bytes = NEW(job, uint8_t, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    options->build_id = GFXMC_BUILD_ID_GIVEN;
    options->build_id_bytes = bytes;
    options->build_id_size = size;
}

static void choose_build_id(Job *job, const char *kind, gfxmc_link_options *options) {
    static const struct {
        char name[8];
        gfxmc_build_id kind;
    } kinds[] = {{"", GFXMC_BUILD_ID_SHA1},    {"sha1", GFXMC_BUILD_ID_SHA1}, {"tree", GFXMC_BUILD_ID_SHA1},
                 {"md5", GFXMC_BUILD_ID_MD5},  {"uuid", GFXMC_BUILD_ID_MD5},  {"fast", GFXMC_BUILD_ID_FAST},
                 {"none", GFXMC_BUILD_ID_NONE}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(kind, kinds[i].name) == 0) {
            options->build_id = kinds[i].kind;
            return;
        }
    if (kind[0] != '0' || tolower((unsigned char)kind[1]) != 'x')
        job_fail(job, NULL, "--build-id takes sha1, md5, fast, none or 0xBYTES, not '%s'", kind);
    read_build_id_bytes(job, kind + 2, options);
}

static void apply_keywords(Job *job, Words keywords, gfxmc_link_options *options) {
    for (size_t i = 0; i < keywords.count; i++) {
        const char *word = keywords.items[i];
        if (strcmp(word, "defs") == 0 || strcmp(word, "undefs") == 0)
            options->no_undefined = word[0] == 'd';
        else if (strcmp(word, "relro") != 0 && strcmp(word, "noexecstack") != 0 && strcmp(word, "text") != 0)
            job_say(job, GFXMC_WARNING, NULL, "ignoring '-z %s'", word);
    }
}

static const char *find_library(Job *job, const char *name, Words folders) {
    for (size_t i = 0; i < folders.count; i++) {
        Buffer path = {0};
        buffer_format(job, &path, *name == ':' ? "%s/%s" : "%s/lib%s.a", folders.items[i], name + (*name == ':'));
        if (access(path.items, F_OK) == 0)
            return path.items;
    }
    job_fail(job, NULL, "no folder given with -L holds the library '%s'", name);
}

static bool is_whole_archive_flag(const char *word) {
    const char *name = word + strspn(word, "-");
    return name != word && (strcmp(name, "whole-archive") == 0 || strcmp(name, "no-whole-archive") == 0);
}

LinkFlags parse_link_flags(Job *job, Words words) {
    LinkFlags result = {.output = "a.out"};
    gfxmc_link_options *options = &result.options;
    const char *build_id = "none";
    bool whole_archive = false;
    Words keywords = {0}, folders = {0}, libraries = {0};
    const Flag flags[] = {
        {"o output", "FILE", "write the code object here (a.out)", .text = &result.output},
        {"shared Bshareable", NULL, "make a loadable code object; this is the only kind of output", .on = NULL},
        {"no-undefined", NULL, "refuse a symbol that no input defines", .on = &options->no_undefined},
        {"build-id", "KIND", "add a hash of the output: sha1, md5, fast, none or 0xBYTES", .optional = true,
         .text = &build_id},
        {"Bsymbolic", NULL, "bind references to global symbols now", .on = &options->symbolic},
        {"gc-sections", NULL, "drop sections that no exported symbol reaches", .on = &options->gc_sections},
        {"no-gc-sections", .off = &options->gc_sections},
        {"S strip-debug", NULL, "leave out debug sections", .on = &options->strip_debug},
        {"s strip-all", NULL, "leave out the symbol table too", .on = &options->strip_all},
        {"whole-archive", NULL, "link every member of the archives that follow", .on = &whole_archive},
        {"no-whole-archive", NULL, "link only the members that are needed", .off = &whole_archive},
        {"l library", "NAME", "link libNAME.a", .joined = true, .list = &libraries},
        {"L library-path", "DIR", "look for libraries here", .joined = true, .list = &folders},
        {"soname", "NAME", "record a name for the code object", .text = &options->soname},
        {"z", "WORD", "defs: as --no-undefined", .joined = true, .list = &keywords},
        /* These change nothing here. Compiler drivers pass them. */
        {"m flavor plugin-opt mllvm threads error-limit", .value = "VALUE"},
        {"start-group end-group ( ) O0 O1 lto-O0 lto-O1 lto-O2 lto-O3 no-demangle as-needed no-as-needed Bstatic "
         "Bdynamic allow-shlib-undefined no-allow-shlib-undefined E export-dynamic",
         .value = NULL},
        {0}};

    /* After "--" words only have their @files expanded. Then each stretch in one archive mode is read by itself. */
    Words quoted = {0};
    *ARRAY_ADD(job, &quoted) = "--";
    for (size_t i = 0; i < words.count; i++)
        *ARRAY_ADD(job, &quoted) = words.items[i];
    words = parse_words(job, &link_command, quoted, flags);
    bool *is_whole = NEW(job, bool, words.count), *is_library = NEW(job, bool, words.count);
    for (size_t start = 0, end; start < words.count; start = end) {
        for (end = start + 1; end < words.count && !is_whole_archive_flag(words.items[end]);)
            end++;
        libraries.count = 0;
        Words paths = parse_words(job, &link_command, (Words){words.items + start, end - start, 0}, flags);
        for (size_t i = 0; i < paths.count + libraries.count; i++) {
            is_whole[result.inputs.count] = whole_archive;
            is_library[result.inputs.count] = i >= paths.count;
            *ARRAY_ADD(job, &result.inputs) = i < paths.count ? paths.items[i] : libraries.items[i - paths.count];
        }
    }
    for (size_t i = 0; i < result.inputs.count; i++)
        if (is_library[i])
            result.inputs.items[i] = find_library(job, result.inputs.items[i], folders);
    result.whole_archive = is_whole;
    choose_build_id(job, build_id, options);
    apply_keywords(job, keywords, options);
    return result;
}

static void run_link(Job *job, const Arguments *arguments) {
    Words words = {.items = (const char **)arguments->words};
    while (words.items[words.count])
        words.count++;
    LinkFlags flags = parse_link_flags(job, words);
    gfxmc_input *inputs = NEW(job, gfxmc_input, flags.inputs.count);
    if (flags.inputs.count >= MANY_INPUTS)
        put_heap_in_huge_pages(job, HEAP_STRETCH);
    for (size_t i = 0; i < flags.inputs.count; i++)
        inputs[i] = read_input(job, flags.inputs.items[i]);
    flags.options.whole_archive = flags.whole_archive;
    OutputFile *output = open_output(job, flags.output, true);
    require(job, gfxmc_link_to(inputs, flags.inputs.count, &flags.options, &job->reporter, &output->writer));
    finish_output(output);
}

const Command link_command = {
    .name = "link",
    .summary = "link objects and archives into a loadable code object, as ld.lld does",
    .usage = "[flags] FILE...",
    .examples = "gfxmc link -shared a.o b.o -o kernels.hsaco\n"
                "gfxmc link -shared --no-undefined --build-id @objects.txt libdevice.a -o kernels.hsaco\n",
    .tools = {"ld.lld", "lld", "ld"},
    .run = run_link,
};
