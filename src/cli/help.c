#include "cli/help.h"

#include <ctype.h>

#include "cli/files.h"
#include "gfxmc/version.h"

enum { HELP_COLUMN = 32 };

static _Noreturn void answer(Job *job, const Buffer *text) {
    write_file(job, "-", text->count ? text->items : "", text->count, false);
    job_abandon(job, GFXMC_OK);
}

/* ---- For people ---- */

/* As compilers write them: -o, -MD, -Xlinker, --json. */
static const char *dashes(const Flag *flag, const char *name, size_t size) {
    return size <= 2 || flag->joined || isupper((unsigned char)*name) ? "-" : "--";
}

static void describe_flag(Job *job, Buffer *text, const Flag *flag) {
    size_t start = text->count, size;
    EACH_NAME (name, size, flag)
        buffer_format(job, text, "%s%s%.*s", name == flag->names ? "  " : ", ", dashes(flag, name, size), (int)size,
                      name);
    if (flag->value)
        buffer_format(job, text,
                      flag->optional                        ? "[=%s]"
                      : text->items[text->count - 1] == ',' ? "%s"
                                                            : " %s",
                      flag->value);
    size_t width = text->count - start;
    bool fits = width + 2 <= HELP_COLUMN;
    buffer_format(job, text, "%s%*s%s\n", fits ? "" : "\n", (int)(HELP_COLUMN - (fits ? width : 0)), "", flag->help);
}

void show_help(Job *job, const Command *command, const Flag *flags) {
    Buffer text = {0};
    buffer_format(job, &text, "gfxmc %s: %s\n\nUsage: gfxmc %s %s\n\nFlags, with one dash or two:\n", command->name,
                  command->summary, command->name, command->usage);
    for (const Flag *flag = flags; flag->names; flag++)
        if (flag->help)
            describe_flag(job, &text, flag);
    buffer_format(job, &text, "  %-*sread more arguments from FILE\n\nExamples:\n", HELP_COLUMN - 2, "@FILE");
    for (const char *line = command->examples, *end; (end = strchr(line, '\n')); line = end + 1)
        buffer_format(job, &text, "  %.*s\n", (int)(end - line), line);
    answer(job, &text);
}

void show_version(Job *job) {
    Buffer text = {0};
    buffer_add_text(job, &text, "gfxmc " GFXMC_VERSION "\n");
    answer(job, &text);
}

void show_commands(Job *job, const Command *const *commands) {
    Buffer text = {0};
    buffer_add_text(job, &text,
                    "gfxmc: an assembler, disassembler and linker for AMD GPUs\n\n"
                    "Usage: gfxmc COMMAND [flags] [files]\n\nCommands:\n");
    for (const Command *const *command = commands; *command; command++)
        buffer_format(job, &text, "  %-9s%s\n", (*command)->name, (*command)->summary);
    buffer_add_text(job, &text, "\nExamples:\n");
    for (const Command *const *command = commands; *command; command++)
        buffer_format(job, &text, "  %.*s\n", (int)strcspn((*command)->examples, "\n"), (*command)->examples);
    buffer_add_text(job, &text, "\n'gfxmc COMMAND --help' lists a command's flags.\n");
    answer(job, &text);
}

/* ---- For shells ---- */

static const char completion_flag[] = "--complete=";

typedef struct Completion {
    Job *job;
    const char *previous, *current;
    Buffer lines;
} Completion;

static bool begins_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool asks_for_completion(const char *word) {
    return begins_with(word, completion_flag);
}

static Completion read_request(Job *job, const char *request) {
    const char *previous = request + strlen(completion_flag), *end = strchr(previous, '\n');
    if (!end)
        return (Completion){.job = job, .previous = "", .current = previous};
    return (Completion){
        .job = job, .previous = job_string(job, previous, (size_t)(end - previous)), .current = end + 1};
}

/* Offers the first `kept` bytes of the current word and then `name`, if the whole of that word leads there. */
static void offer(Completion *completion, size_t kept, const char *name, const char *description) {
    if (begins_with(name, completion->current + kept))
        buffer_format(completion->job, &completion->lines, "%.*s%s\t%s\n", (int)kept, completion->current, name,
                      description);
}

void complete_command(Job *job, const Command *const *commands, const char *request) {
    Completion completion = read_request(job, request);
    for (const Command *const *command = commands; *command; command++)
        offer(&completion, 0, (*command)->name, (*command)->summary);
    if (*completion.current) {
        offer(&completion, 0, "--help", "list the commands");
        offer(&completion, 0, "--version", "show the version");
    }
    answer(job, &completion.lines);
}

static void offer_values(Completion *completion, size_t kept, const Flag *flag) {
    const gfxmc_processor *processor;
    for (size_t i = 0; begins_with(flag->names, "mcpu") && (processor = gfxmc_processor_at(i)); i++)
        offer(completion, kept, processor->name, "");
}

/* They keep the dashes that were typed. A lone dash gets them as --help shows them. */
static void offer_flags(Completion *completion, const Flag *flags) {
    size_t typed = strspn(completion->current, "-"), size;
    bool is_lone_dash = strcmp(completion->current, "-") == 0;
    for (const Flag *flag = flags; flag->names; flag++)
        EACH_NAME (name, size, flag) {
            bool has_two = strlen(dashes(flag, name, size)) == 2;
            Buffer spelling = {0};
            buffer_format(completion->job, &spelling, "%s%.*s", is_lone_dash && has_two ? "-" : "", (int)size, name);
            if (flag->help && (has_two || typed == 1))
                offer(completion, typed, spelling.items, flag->help);
        }
    offer(completion, typed, is_lone_dash ? "-help" : "help", "list the flags");
}

void complete_flag(Job *job, const Flag *flags, const char *request) {
    Completion completion = read_request(job, request);
    const char *previous = completion.previous, *current = completion.current, *value;
    const Flag *flag = find_flag(flags, previous + strspn(previous, "-"), &value);
    if (*previous == '-' && flag && flag->value && !flag->optional && !value)
        offer_values(&completion, 0, flag);
    else if (*current == '-' && (flag = find_flag(flags, current + strspn(current, "-"), &value)) && value)
        offer_values(&completion, (size_t)(value - current), flag);
    else if (*current == '-')
        offer_flags(&completion, flags);
    answer(job, &completion.lines);
}
