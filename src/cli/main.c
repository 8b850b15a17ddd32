/* Chooses the command, by the program's name or by its first argument. */
#include <signal.h>

#include "cli/help.h"
#include "cli/report.h"
#include "core/message.h"

extern const Command as_command, dis_command, info_command, extract_command, check_command, isa_command, lower_command,
    mc_command, objdump_command, link_command;

/* In the order of --help. */
static const Command *const commands[] = {&as_command,  &dis_command,   &info_command, &extract_command, &check_command,
                                          &isa_command, &lower_command, &mc_command,   &objdump_command, &link_command,
                                          NULL};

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

static _Noreturn void refuse_command(Job *job, const char *word) {
    Suggestions suggestions = {.word = word, .size = strlen(word)};
    for (const Command *const *command = commands; *command; command++)
        consider_name(&suggestions, (*command)->name);
    consider_name(&suggestions, "--help");
    consider_name(&suggestions, "--version");
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say(&message, "unknown command '%.*s'", quoted_size(suggestions.size), word);
    say_suggestions(&message, &suggestions);
    job_fail(job, NULL, "%s%s", text, suggestions.count ? "" : "; 'gfxmc --help' lists the commands");
}

/* `topic` is what follows "help", or NULL. */
static void help_with(Job *job, const char *topic) {
    const Command *command = topic ? command_named(topic) : NULL;
    if (command)
        command->run(job, &(Arguments){command, (char *[]){"--help", NULL}});
    else if (topic && asks_for_completion(topic))
        complete_command(job, commands, topic);
    else if (topic && *topic != '-')
        refuse_command(job, topic);
    else
        show_commands(job, commands);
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
    else if (strcmp(name, "help") == 0 || strcmp(word, "-h") == 0)
        help_with(job, *words);
    else if (asks_for_completion(word))
        complete_command(job, commands, word);
    else
        refuse_command(job, word);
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
