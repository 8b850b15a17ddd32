/* Chooses the command, by the program's name or by its first argument. */
#include <signal.h>

#include "cli/files.h"
#include "cli/flags.h"
#include "cli/report.h"
#include "core/message.h"

#define DECLARE(name) extern const Command name##_command;
#define ADDRESS(name) &name##_command,

/* In the order of --help. Each X(name) is the name_command of src/cli/name.c. */
#define COMMANDS(X)                \
    /* from source */              \
    X(as)                          \
    /* from binaries */            \
    X(dis)                         \
    X(info)                        \
    X(extract)                     \
    X(check)                       \
    /* about instructions */       \
    X(isa)                         \
    X(lower)                       \
    /* in place of llvm-mc */      \
    X(mc)                          \
    /* in place of llvm-objdump */ \
    X(objdump)                     \
    /* in place of ld.lld */       \
    X(link)

COMMANDS(DECLARE)
static const Command *const commands[] = {COMMANDS(ADDRESS) NULL};

static const Command *command_named(const char *name) {
    const Command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

/* True for the tool's own name, and for amdgcn-amdhsa-as or llvm-mc-22. */
static bool names_tool(const char *program, const char *tool) {
    size_t size = strlen(program), stem = size, tool_size = strlen(tool);
    while (stem && strchr("0123456789.", program[stem - 1]))
        stem--;
    size = stem && program[stem - 1] == '-' ? stem - 1 : size;
    return size >= tool_size && memcmp(program + size - tool_size, tool, tool_size) == 0 &&
           (size == tool_size || program[size - tool_size - 1] == '-');
}

static const Command *command_for_program(const char *path) {
    const char *slash = strrchr(path, '/'), *program = slash ? slash + 1 : path;
    if (strncmp(program, "gfxmc-", 6) == 0)
        return command_named(program + 6);
    for (const Command *const *command = commands; *command; command++)
        for (const char *const *tool = (*command)->tools; *tool; tool++)
            if (names_tool(program, *tool))
                return *command;
    return NULL;
}

static void list_commands(Job *job) {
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
    write_file(job, "-", text.items, text.count, false);
}

static _Noreturn void refuse_command(Job *job, const char *word) {
    Suggestions suggestions = {.word = word, .size = strlen(word)};
    for (const Command *const *command = commands; *command; command++)
        consider_name(&suggestions, (*command)->name);
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say(&message, "unknown command '%.*s'", quoted_size(suggestions.size), word);
    say_suggestions(&message, &suggestions);
    job_fail(job, NULL, "%s%s", text, suggestions.count ? "" : "; 'gfxmc --help' lists the commands");
}

static void dispatch(Job *job, void *argument) {
    char **words = argument;
    const Command *command = command_for_program(*words++);
    if (!command && !*words)
        job_fail(job, NULL, "expected a command; 'gfxmc --help' lists them");
    const char *word = command ? "" : *words++, *name = word + strspn(word, "-");
    if (command || (command = command_named(word)))
        command->run(job, &(Arguments){command, words});
    else if (strcmp(name, "version") == 0)
        show_version(job);
    else if (strcmp(name, "help") != 0 && strcmp(word, "-h") != 0)
        refuse_command(job, word);
    else if (*words && (command = command_named(*words)))
        command->run(job, &(Arguments){command, (char *[]){"--help", NULL}});
    else
        list_commands(job);
}

static void note_errors(void *had_error, const gfxmc_diagnostic *diagnostic) {
    if (diagnostic->severity == GFXMC_ERROR)
        *(_Atomic bool *)had_error = true;
    print_diagnostic(NULL, diagnostic);
}

int main(int count, char **words) {
    _Atomic bool had_error = false;
    signal(SIGPIPE, SIG_IGN); /* a closed pipe stops the writer, and the command ends in good order */
    gfxmc_reporter reporter = {note_errors, (void *)&had_error};
    gfxmc_status status = job_run(&reporter, dispatch, count ? words : (char *[]){"gfxmc", NULL});
    if (status == GFXMC_NO_MEMORY)
        note_errors(reporter.context, &(gfxmc_diagnostic){.severity = GFXMC_ERROR, .message = "out of memory"});
    return had_error || status == GFXMC_FAILED;
}
