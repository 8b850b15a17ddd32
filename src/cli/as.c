/* gfxmc as: clang's command line, for assembly source. */
#include "cli/binaries.h"
#include "cli/files.h"
#include "cli/flags.h"
#include "cli/heap.h"
#include "cli/link.h"
#include "cli/make_rule.h"
#include "cli/source.h"
#include "support/bytes.h"
#include "support/parallel.h"
#include "support/table.h"

extern const Command as_command;

/* One input, and what became of it. */
typedef struct Unit {
    const char *path;
    LoadedFile file;
    bool is_source;
    gfxmc_bytes output;
    gfxmc_bytes includes; /* their paths, each with its terminator */
} Unit;

typedef struct Build {
    gfxmc_assemble_options options;
    gfxmc_target target;
    Words folders;
    LinkFlags link;
    Unit *units;
    size_t count;

    const char *output, *dependency_file;
    Words dependency_targets;
    bool writes_dependencies, phony_targets;
    uint64_t threads;
} Build;

/* ---- Flags ---- */

/* What -Wa, -Xassembler and -Xclangas pass on, and clang's own flags for the same things. */
typedef struct Settings {
    const char *processor, *triple, *directory, *file_type;
    Words features, definitions;
    uint64_t code_object_version, dwarf_version;
} Settings;

static void parse_passed_flags(Job *job, Words words, Settings *settings, Build *build) {
    const Flag flags[] = {{"defsym", "NAME=NUMBER", .list = &settings->definitions},
                          {"target-feature mattr", "FEATURE", .list = &settings->features},
                          {"I", "DIR", .joined = true, .list = &build->folders},
                          {"W no-warn", .on = &build->options.no_warnings},
                          {"fatal-warnings", .on = &build->options.fatal_warnings},
                          {"amdhsa-code-object-version", "N", .number = &settings->code_object_version},
                          {"g", .on = &build->options.debug},
                          {"noexecstack", .value = NULL},
                          {0}};
    Words left = parse_words(job, &as_command, words, flags);
    if (left.count)
        job_fail(job, NULL, "'%s' is not a flag of the assembler", left.items[0]);
}

/* -mno-xnack is -xnack. A feature that is given as a switch arrives under the switch's name. */
static const char *const *feature_list(Job *job, Words given) {
    Words list = split_at_commas(job, given);
    for (size_t i = 0; i < list.count; i++) {
        const char *word = list.items[i];
        if (*word == '+' || *word == '-')
            continue;
        bool off = strncmp(word, "mno-", 4) == 0;
        const char *name = word + (off ? 4 : *word == 'm');
        Buffer feature = {0};
        buffer_format(job, &feature, "%c%s", off ? '-' : '+', strcmp(name, "sram-ecc") == 0 ? "sramecc" : name);
        list.items[i] = feature.items;
    }
    *ARRAY_ADD(job, &list) = NULL;
    return list.items;
}

static void append(Job *job, Words *list, Words more) {
    for (size_t i = 0; i < more.count; i++)
        *ARRAY_ADD(job, list) = more.items[i];
}

static void apply_settings(Job *job, const Settings *settings, Build *build) {
    gfxmc_assemble_options given = build->options, *options = &build->options;
    *options = source_options(job, settings->definitions, settings->directory);
    options->output = given.output;
    options->debug = given.debug;
    options->no_warnings = given.no_warnings;
    options->fatal_warnings = given.fatal_warnings;
    options->triple = settings->triple;
    options->features = feature_list(job, settings->features);
    options->code_object_version = narrow_number(settings->code_object_version);
    options->dwarf_version = narrow_number(settings->dwarf_version);
    if (settings->processor) {
        build->target = target_from_flags(job, settings->processor, (Words){0});
        options->target = &build->target;
    }
}

static void check_language(Job *job, const char *language, Words inputs) {
    if (language && strcmp(language, "assembler") != 0 && strcmp(language, "none") != 0)
        job_fail(job, NULL, "the only language is 'assembler', not '%s'%s", language,
                 strcmp(language, "assembler-with-cpp") ? "" : "; run cpp on the source first");
    if (!inputs.count)
        job_fail(job, NULL, "no input file; '-' means standard input");
}

static Words parse_command_line(Job *job, const Arguments *arguments, Build *build) {
    Settings settings = {.dwarf_version = 5};
    const char *language = NULL, *debug = NULL;
    bool object = false, text = false, raw = false;
    Words for_assembler = {0}, comma_assembler = {0}, for_linker = {0}, comma_linker = {0};
    Words *features = &settings.features;
    const Flag flags[] = {
        {"o", "FILE", "write here (a.out, or with -c or -S the input's name with .o or -)", .text = &build->output},
        {"c", NULL, "make a relocatable object, and do not link", .on = &object},
        {"S", NULL, "write the source as text, with macros, conditionals and includes worked out", .on = &text},
        {"raw", NULL, "write the code alone, with no ELF file around it", .on = &raw},
        {"mcpu offload-arch", "NAME", "the processor or target ID (the source's .amdgcn_target)",
         .text = &settings.processor},
        {"target triple", "TRIPLE", "the target triple (amdgcn-amd-amdhsa)", .text = &settings.triple},
        {"mcode-object-version amdhsa-code-object-version", "N", "4, 5 or 6 (6)",
         .number = &settings.code_object_version},
        {"mattr", "LIST", "features to turn on or off, such as +real-true16,-xnack", .list = features},
        {"mwavefrontsize64", NULL, "waves of 64 lanes; this and the next three have -mno- forms", .list = features},
        {"mcumode", NULL, "keep a work-group on one compute unit", .list = features},
        {"mtgsplit", NULL, "let a work-group split across compute units", .list = features},
        {"mxnack", NULL, "as :xnack+ in the target ID", .list = features},
        {"mno-wavefrontsize64", .list = features},
        {"mno-cumode", .list = features},
        {"mno-tgsplit", .list = features},
        {"mno-xnack", .list = features},
        {"msram-ecc", .list = features},
        {"mno-sram-ecc", .list = features},
        {"I", "DIR", "look for included files here", .joined = true, .list = &build->folders},
        {"defsym", "NAME=NUMBER", "define a symbol", .list = &settings.definitions},
        {"g gline-tables-only g1 g2 g3", NULL, "describe the source in DWARF 5; -gdwarf-N chooses the version",
         .on = &build->options.debug},
        {"g0", .off = &build->options.debug},
        {"gdwarf-", "N", .joined = true, .text = &debug},
        {"fdebug-compilation-dir", "DIR", .text = &settings.directory},
        {"w", NULL, "give no warnings", .on = &build->options.no_warnings},
        {"Werror", NULL, "treat warnings as errors", .on = &build->options.fatal_warnings},
        {"j", "N", "assemble this many files at once (one for each core)", .joined = true, .number = &build->threads},
        {"MD MMD", NULL, "write the included files as a rule for make or ninja", .on = &build->writes_dependencies},
        {"MF", "FILE", "write that rule here (the output's name with .d)", .joined = true,
         .text = &build->dependency_file},
        {"MT MQ", "NAME", "the target of that rule (the output)", .joined = true, .list = &build->dependency_targets},
        {"MP", NULL, "add an empty rule for each included file", .on = &build->phony_targets},
        {"Wa,", "FLAGS", "for the assembler: -defsym, -I, --fatal-warnings", .joined = true, .list = &comma_assembler},
        {"Xclangas Xassembler Xclang mllvm", "FLAG", "the same, and -target-feature", .list = &for_assembler},
        {"Wl,", "FLAGS", "for the linker: see 'gfxmc link --help'", .joined = true, .list = &comma_linker},
        {"Xlinker", "FLAG", "the same", .list = &for_linker},
        {"x", "LANGUAGE", "assembler", .joined = true, .text = &language},
        {"filetype", "TYPE", .text = &settings.file_type},
        /* These mean nothing to an assembler, but build systems pass them to every step. */
        {"O W", "LEVEL", .joined = true, .optional = true},
        {"D U", "NAME", .joined = true},
        {"fuse-ld rocm-path", .value = "PATH"},
        {"v pipe shared fPIC fpic nogpulib nostdlib fintegrated-as integrated-as Qunused-arguments", .value = NULL},
        {0}};
    Words inputs = parse_flags(job, arguments, flags);
    check_language(job, language, inputs);
    object |= settings.file_type && strcmp(settings.file_type, "obj") == 0;
    if (object + text + raw > 1)
        job_fail(job, NULL, "-c, -S and --raw exclude one another");
    build->options.output = object ? GFXMC_OBJECT : text ? GFXMC_TEXT : raw ? GFXMC_RAW_CODE : GFXMC_CODE_OBJECT;
    if (debug) {
        build->options.debug = true;
        if (*debug < '2' || *debug > '5' || debug[1])
            job_fail(job, NULL, "-gdwarf- takes a version from 2 to 5, not '%s'", debug);
        settings.dwarf_version = (uint64_t)(*debug - '0');
    }
    append(job, &for_assembler, split_at_commas(job, comma_assembler));
    parse_passed_flags(job, for_assembler, &settings, build);
    apply_settings(job, &settings, build);

    Words link_words = {0};
    *ARRAY_ADD(job, &link_words) = "--no-undefined";
    append(job, &link_words, for_linker);
    append(job, &link_words, split_at_commas(job, comma_linker));
    build->link = parse_link_flags(job, link_words);
    return inputs;
}

/* ---- Assembling ---- */

/* Such a source is linked by the assembler, whose messages then have lines. */
static bool has_one_input(const Build *build) {
    return build->count == 1 && !build->link.inputs.count;
}

static void assemble_unit(Job *job, void *context, size_t index, Output *out) {
    (void)out;
    const Build *build = context;
    Unit *unit = &build->units[index];
    const gfxmc_input *input = &unit->file.input;
    int error = load_file(unit->path, &unit->file);
    if (error)
        job_fail(job, input->name, "cannot read the file: %s", strerror(error));
    gfxmc_assemble_options options = build->options;
    bool links = options.output == GFXMC_CODE_OBJECT;
    if (links && gfxmc_identify(input) != GFXMC_FILE_OTHER)
        return;

    Includes includes = {.job = job, .folders = build->folders};
    options.output = links && !has_one_input(build) ? GFXMC_OBJECT : options.output;
    options.link = &build->link.options;
    options.includer = (gfxmc_includer){open_include, &includes};
    options.reporter = job->reporter;
    options.progress = drop_pages_read;
    options.context = &unit->file;
    unit->is_source = true;
    require(job, gfxmc_assemble(input, &options, &unit->output));
    unload_file(&unit->file);
    Buffer paths = {0};
    for (size_t i = 0; i < includes.opened.count; i++)
        buffer_add(job, &paths, includes.opened.items[i], strlen(includes.opened.items[i]) + 1);
    unit->includes = job_hand_over(job, paths.items, paths.count);
}

static void release_units(void *context) {
    const Build *build = context;
    for (Unit *unit = build->units; unit < build->units + build->count; unit++) {
        unload_file(&unit->file);
        gfxmc_bytes_free(&unit->output);
        gfxmc_bytes_free(&unit->includes);
    }
}

/* ---- Writing ---- */

static const char *with_extension(Job *job, const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    Buffer name = {0};
    buffer_format(job, &name, "%.*s%s", (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path)), path,
                  extension);
    return name.items;
}

static Buffer dependency_rule(Job *job, const Build *build, const Unit *units, size_t count, const char *output) {
    MakeRule rule = {.targets = build->dependency_targets, .output = output, .phony_includes = build->phony_targets};
    for (const Unit *unit = units; unit < units + count; unit++) {
        if (strcmp(unit->path, "-") != 0)
            *ARRAY_ADD(job, &rule.sources) = unit->path;
        const char *paths = (const char *)unit->includes.data;
        for (size_t at = 0; at < unit->includes.size; at += strlen(paths + at) + 1)
            *ARRAY_ADD(job, &rule.includes) = paths + at;
    }
    return print_make_rule(job, &rule);
}

/* Neither file appears unless both could be written. */
static void write_result(Job *job, const Build *build, const Unit *units, size_t count, const char *path,
                         gfxmc_bytes bytes) {
    OutputFile *output = open_output(job, path, build->options.output == GFXMC_CODE_OBJECT);
    write_bytes(job, &output->writer, bytes.data, bytes.size);
    if (build->writes_dependencies || build->dependency_file) {
        Buffer rule = dependency_rule(job, build, units, count, path);
        write_file(job, build->dependency_file ? build->dependency_file : with_extension(job, path, ".d"), rule.items,
                   rule.count, false);
    }
    finish_output(output);
}

static void link_units(Job *job, Build *build) {
    size_t count = build->count + build->link.inputs.count;
    gfxmc_input *inputs = NEW(job, gfxmc_input, count);
    bool *whole_archive = NEW(job, bool, count);
    for (size_t i = 0; i < build->count; i++) {
        const Unit *unit = &build->units[i];
        inputs[i] = unit->is_source ? (gfxmc_input){unit->file.input.name, unit->output.data, unit->output.size}
                                    : unit->file.input;
    }
    for (size_t i = build->count; i < count; i++) {
        inputs[i] = read_input(job, build->link.inputs.items[i - build->count]);
        whole_archive[i] = build->link.whole_archive[i - build->count];
    }
    build->link.options.whole_archive = whole_archive;
    gfxmc_bytes *linked = job_bytes(job);
    require(job, gfxmc_link(inputs, count, &build->link.options, &job->reporter, linked));
    write_result(job, build, build->units, build->count, build->output ? build->output : build->link.output, *linked);
}

static const char *output_for(Job *job, const Build *build, const Unit *unit) {
    gfxmc_output_kind kind = build->options.output;
    const char *slash = strrchr(unit->path, '/');
    if (build->output || kind == GFXMC_TEXT)
        return build->output ? build->output : "-";
    if (kind == GFXMC_CODE_OBJECT)
        return build->link.output;
    return with_extension(job, slash ? slash + 1 : unit->path, kind == GFXMC_OBJECT ? ".o" : ".bin");
}

static void check_outputs(Job *job, const Build *build) {
    Table writers = {0};
    for (const Unit *unit = build->units; unit < build->units + build->count; unit++) {
        const char *path = output_for(job, build, unit);
        TableEntry *entry = table_enter(job, &writers, path, strlen(path));
        if (entry->value && build->options.output != GFXMC_CODE_OBJECT)
            job_fail(job, NULL, "'%s' and '%s' would both be written to '%s'", (const char *)entry->value, unit->path,
                     path);
        entry->value = (void *)unit->path;
        refuse_overwrite(job, unit->path, path);
    }
}

static void run_as(Job *job, const Arguments *arguments) {
    Build *build = NEW(job, Build, 1);
    Words inputs = parse_command_line(job, arguments, build);
    prepare_heap_for_source(job, inputs.count ? inputs.items[0] : "");
    build->units = NEW(job, Unit, inputs.count);
    build->count = inputs.count;
    for (size_t i = 0; i < inputs.count; i++)
        build->units[i].path = inputs.items[i];
    job_defer(job, release_units, build);
    check_outputs(job, build);

    Output messages = {.threads = inputs.count == 1 ? 1 : thread_count(build->threads)};
    run_in_order(job, &messages, build->count, assemble_unit, build);
    require(job, job->errors ? GFXMC_FAILED : GFXMC_OK);
    if (build->options.output == GFXMC_CODE_OBJECT && !(has_one_input(build) && build->units->is_source))
        link_units(job, build);
    else
        for (const Unit *unit = build->units; unit < build->units + build->count; unit++)
            write_result(job, build, unit, 1, output_for(job, build, unit), unit->output);
}

const Command as_command = {
    .name = "as",
    .summary = "assemble and link source into a loadable code object, with clang's flags",
    .usage = "[flags] FILE...",
    .examples = "gfxmc as kernel.s -o kernel.hsaco\n"
                "gfxmc as -mcpu=gfx90a:xnack- -I include --defsym tile=64 -c -MD conv.s\n"
                "gfxmc as -j 8 kernels/*.s library.a -Wl,--build-id -o kernels.co\n",
    .tools = {"clang", "amdclang", "amdclang++", NULL},
    .run = run_as,
};
